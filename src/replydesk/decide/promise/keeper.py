"""Rules on each claim: may it be sent, and is it drawn for an audit?"""

from datetime import datetime
from typing import NamedTuple

from replydesk.decide.promise.audit import Audit, Claim, Terms
from replydesk.decide.promise.ledger import Ledger
from replydesk.decide.promise.tally import CONFIRMATIONS, Tally
from replydesk.decide.promise.traffic import Traffic
from replydesk.records import digest

_RAISED_AUDIT_RATE = 0.3


class Standing(NamedTuple):
    threshold: float | None
    """The lowest score that may be sent, or None while nothing is proved."""
    right: int
    wrong: int
    open: int
    overdue: int
    """How many of the open audits count as wrong."""
    alarms: int


class Ruling(NamedTuple):
    threshold: float | None
    lacking: dict[str, int]
    """How many more right verdicts each unconfirmed subject needs."""
    sendable: bool
    audit: Audit | None

    @property
    def sends(self) -> bool:
        return self.sendable and not self.audit


class Promise:
    def __init__(self, terms: Terms, seed: int) -> None:
        self.terms, self._seed = terms, seed
        self._ledger, self._traffic = Ledger(terms), Traffic()
        self._audit_numbers: dict[str, int] = {}
        self._audited_marks: set[str] = set()

    def rule(self, key: str, claim: Claim, now: datetime) -> Ruling:
        """Changes nothing: `record` makes the ruling count."""
        tally = self._ledger.tally(now)
        threshold = tally.threshold
        credits = {subject: tally.credit.get(subject, 0) for subject in claim.subjects}
        lacking = {subject: CONFIRMATIONS - credit for subject, credit in credits.items() if credit < CONFIRMATIONS}
        sendable = threshold is not None and claim.score >= threshold and not lacking
        if self._is_open(key):  # The same message again: it stays with the person who has it.
            return Ruling(threshold, lacking, sendable, self._ledger.audits[self._audit_numbers[key]])

        # The fault is taken to lie with what is unconfirmed, so a bad answer cannot spoil a language's record.
        subjects = tuple(lacking or credits) if claim.score >= (threshold or tally.usual_threshold) else ()
        pooled = not lacking and claim.score >= tally.thresholds[-1]
        first = not claim.already_learned and self._audited_marks.isdisjoint(claim.marks)
        probability = self._audit_rate(tally, credits) if sendable else float(first and (pooled or bool(subjects)))
        if self._draw(key) >= probability:
            return Ruling(threshold, lacking, sendable, None)
        audit = Audit(
            score=claim.score,
            marks=claim.marks,
            subjects=subjects,
            pooled=pooled,
            sendable=sendable,
            first_of_its_group=first,
            probability=probability,
            least_probability=self.terms.audit_rate if threshold else 1.0,
            due=now + self.terms.audit_time,
        )
        return Ruling(threshold, lacking, sendable, audit)

    def record(self, key: str, subjects: tuple[str, ...], audit: Audit | None) -> None:
        self._traffic.add(subjects)
        if audit and not self._is_open(key):
            self._audit_numbers[key] = self._ledger.add(audit)
            self._audited_marks.update(audit.marks)

    def was_audited(self, key: str) -> bool:
        return key in self._audit_numbers

    def resolve(self, key: str, right: bool) -> None:
        self._ledger.resolve(self._audit_numbers[key], right)

    def standing(self, now: datetime) -> Standing:
        tally, verdicts = self._ledger.tally(now), self._ledger.verdicts
        right, unresolved = sum(verdicts.values()), len(self._ledger.audits) - len(verdicts)
        return Standing(
            tally.threshold, right, len(verdicts) - right, unresolved, self._ledger.overdue(now), tally.alarms
        )

    def _is_open(self, key: str) -> bool:
        return self.was_audited(key) and self._audit_numbers[key] not in self._ledger.verdicts

    def _audit_rate(self, tally: Tally, credits: dict[str, int]) -> float:
        new = min(credits.values()) < 2 * CONFIRMATIONS
        wary = new or tally.uneasy or any(map(self._traffic.is_surging, credits))
        return max(self.terms.audit_rate, _RAISED_AUDIT_RATE * wary)

    def _draw(self, key: str) -> float:
        """Uniform on [0, 1), and beyond a sender's reach without the seed."""
        return int(digest(str(self._seed), str(self._traffic.total), key)[:12], 16) / 16**12
