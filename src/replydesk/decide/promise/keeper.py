"""Rules on each claim: may it be sent, and is it drawn for an audit?"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import cycle, islice
from typing import NamedTuple

from replydesk.decide.promise.audit import Audit, Claim, Terms
from replydesk.decide.promise.estimate import Check
from replydesk.decide.promise.ledger import Ledger
from replydesk.decide.promise.recalibration import LATEST, Recalibration
from replydesk.decide.promise.tally import CONFIRMATIONS, Tally
from replydesk.decide.promise.traffic import Traffic
from replydesk.records import digest

_RAISED_AUDIT_RATE, _PROVING_AUDIT_RATE = 0.3, 0.5
_ERRORS_PER_STATED_WINDOW = 5
_FARTHEST_OUTLOOK = 2000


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
    is_repeat: bool
    """One of its thread or its near-duplicates has been audited or learned."""
    is_refuted: bool
    """One of those got the same reply, and a person judged it wrong."""
    sendable: bool = False
    threshold: float | None = None
    lacking: Mapping[str, int] = {}
    """How many more right verdicts each unconfirmed subject needs."""
    under_stated: Mapping[str, float] = {}
    """The audited precision of each subject that is under its stated one."""
    audit: Audit | None = None

    @property
    def sends(self) -> bool:
        return self.sendable and not self.audit


class _Draw(NamedTuple):
    probability: float
    least_probability: float
    subjects: tuple[str, ...] = ()
    pooled: bool = False
    only_for_credit: bool = False


class Promise:
    def __init__(self, terms: Terms, seed: int) -> None:
        self.terms, self._seed = terms, seed
        self._ledger, self._traffic = Ledger(terms), Traffic()
        self._audited: dict[str, tuple[int, tuple[str, ...]]] = {}
        """By message key: its latest audit's number, and the subjects of the claim."""
        self._refuted: Counter[tuple[str, tuple[str, ...]]] = Counter()
        self._audited_marks: set[str] = set()
        self._audits_of: dict[str, list[int]] = {}

    def set_scoring(self, scoring: str) -> None:
        self._ledger.set_scoring(scoring)
        vars(self).pop("recalibration", None)

    @cached_property
    def recalibration(self) -> Recalibration:
        ledger = self._ledger
        judged = ((ledger.audits[n], ledger.verdicts.get(n)) for n in reversed(range(len(ledger.audits))))
        usable = ((each.raw_score, right) for each, right in judged if right is not None and ledger.is_pooled(each))
        latest = [(score, right) for score, right in islice(usable, LATEST) if score is not None]
        return Recalibration.fit(*zip(*latest, strict=True)) if latest else Recalibration()

    def rule(self, key: str, claim: Claim, now: datetime, may_draw: bool = True) -> Ruling:
        """Changes nothing: `record` makes the ruling count."""
        refuted = any(self._refuted[mark, claim.subjects] for mark in claim.marks)
        first = not claim.already_learned and self._audited_marks.isdisjoint(claim.marks)
        rule = self._by_statement if claim.stated_precisions else self._by_proof
        ruling, draw = rule(claim, Ruling(is_repeat=not first, is_refuted=refuted), now)
        if claim.flagged:
            ruling, draw = self._by_credit(claim, ruling, draw, now)
        if self._is_open(key):  # The same message again: it stays with the person who has it.
            return ruling._replace(audit=self._ledger.audits[self._audited[key][0]])
        if not may_draw or self._draw(key) >= draw.probability:
            return ruling
        audit = Audit(
            score=claim.score,
            raw_score=claim.raw_score,
            scoring=self._ledger.scoring,
            marks=claim.marks,
            first_of_its_group=first,
            due=now + self.terms.audit_time,
            **draw._asdict(),
        )
        return ruling._replace(audit=audit)

    def _by_proof(self, claim: Claim, ruling: Ruling, now: datetime) -> tuple[Ruling, _Draw]:
        tally = self._ledger.tally(now)
        threshold = tally.threshold
        credits = {subject: tally.credit.get(subject, 0) for subject in claim.subjects}
        lacking = {subject: CONFIRMATIONS - credit for subject, credit in credits.items() if credit < CONFIRMATIONS}
        sendable = threshold is not None and claim.score >= threshold and not lacking and not ruling.is_refuted
        # The fault is taken to lie with what is unconfirmed, so a bad answer cannot spoil a language's record.
        subjects = tuple(lacking or credits) if claim.score >= (threshold or tally.usual_threshold) else ()
        pooled = all(map(tally.is_pooled, credits)) and claim.score >= tally.thresholds[-1]
        least = max(self.terms.audit_rate, _PROVING_AUDIT_RATE * tally.has_more_to_prove) if threshold else 1.0
        if sendable:
            probability = max(least, _RAISED_AUDIT_RATE * self._is_wary(tally, credits))
        else:
            probability = float(not ruling.is_repeat and (pooled or bool(subjects)))
        ruling = ruling._replace(threshold=threshold, lacking=lacking, sendable=sendable)
        return ruling, _Draw(probability, least, subjects, pooled)

    def _by_statement(self, claim: Claim, ruling: Ruling, now: datetime) -> tuple[Ruling, _Draw]:
        """These audits count for nothing in the proof: the answer's latest ones are all that it is judged by."""
        under, is_wary = {}, False
        for subject, stated in zip(claim.subjects, claim.stated_precisions, strict=True):
            verdicts = self._latest(subject, stated, now)
            if (shown := self.shortfall(subject, stated, now)) is not None:
                under[subject] = shown
            is_wary |= len(verdicts) < 2 * CONFIRMATIONS or not verdicts[0] or self._traffic.is_surging(subject)
        sendable = not under and not ruling.is_refuted
        rate = max(self.terms.audit_rate, _RAISED_AUDIT_RATE * is_wary) if sendable else float(not ruling.is_repeat)
        return ruling._replace(under_stated=under, sendable=sendable), _Draw(rate, rate)

    def _by_credit(self, claim: Claim, ruling: Ruling, draw: _Draw, now: datetime) -> tuple[Ruling, _Draw]:
        """Flagged mail stays out of the pool, and of its answers' own records, until it may be sent like the rest."""
        if lacking := {subject: count for subject in claim.flagged if (count := self.lacking(subject, now))}:
            tally = self._ledger.tally(now)
            counts = bool(claim.stated_precisions) or claim.score >= (tally.threshold or tally.usual_threshold)
            ruling = ruling._replace(sendable=False, lacking=lacking)
            return ruling, _Draw(float(counts and not ruling.is_repeat), 1, tuple(lacking), only_for_credit=True)
        if not ruling.sendable:
            return ruling, draw
        is_new = min(self._ledger.tally(now).credit[subject] for subject in claim.flagged) < 2 * CONFIRMATIONS
        probability = max(draw.probability, _RAISED_AUDIT_RATE * is_new)
        return ruling, draw._replace(probability=probability, subjects=(*draw.subjects, *claim.flagged))

    def record(self, key: str, subjects: tuple[str, ...], audit: Audit | None) -> None:
        self._traffic.add(subjects)
        if audit and not self._is_open(key):
            number = self._ledger.add(audit)
            self._audited[key] = number, subjects
            self._audited_marks.update(audit.marks)
            for subject in () if audit.only_for_credit else subjects:
                self._audits_of.setdefault(subject, []).append(number)

    def resolve(self, key: str, right: bool) -> None:
        number, subjects = self._audited[key]
        was_right = self._ledger.verdicts.get(number, True)
        for mark in self._ledger.audits[number].marks:
            self._refuted[mark, subjects] += was_right - right
        self._ledger.resolve(number, right)
        vars(self).pop("recalibration", None)

    def standing(self, now: datetime) -> Standing:
        tally, verdicts = self._ledger.tally(now), self._ledger.verdicts
        right, unresolved = sum(verdicts.values()), len(self._ledger.audits) - len(verdicts)
        return Standing(
            tally.threshold, right, len(verdicts) - right, unresolved, self._ledger.overdue(now), tally.alarms
        )

    def to_go(self, now: datetime) -> int | None:
        """How many more verdicts would prove a threshold, if all were right and scored like those so far."""
        tally = self._ledger.tally(now).copy()
        flawless = Audit(
            score=1,
            marks=(),
            subjects=(),
            pooled=True,
            first_of_its_group=True,
            probability=1,
            least_probability=1,
            due=now,
        )
        scores = [each.score for each in self._ledger.audits if self._ledger.is_pooled(each)] or [1]
        for count, score in enumerate(islice(cycle(scores), _FARTHEST_OUTLOOK)):
            if tally.threshold is not None:
                return count
            tally.count(replace(flawless, score=score), right=True, may_earn=True)
        return None

    def lacking(self, subject: str, now: datetime) -> int:
        """How many more right verdicts it needs."""
        return max(CONFIRMATIONS - self._ledger.tally(now).credit.get(subject, 0), 0)

    def shortfall(self, subject: str, stated: float, now: datetime) -> float | None:
        """Its audited precision, if that is under the stated one."""
        verdicts = self._latest(subject, stated, now)
        return shown if verdicts and (shown := sum(verdicts) / len(verdicts)) < stated else None

    def checks(self, now: datetime) -> tuple[float, list[Check]]:
        """The score that sending takes or is likely to take, and the pool's settled audits at or above it."""
        tally, verdicts, audit_time = self._ledger.tally(now), self._ledger.verdicts, self.terms.audit_time
        least = tally.threshold or tally.usual_threshold
        return least, [
            Check(each.due - audit_time, 1 / each.probability, verdicts.get(number, False), number not in verdicts)
            for number, each in enumerate(self._ledger.audits)
            if self._ledger.is_pooled(each) and each.score >= least and (number in verdicts or each.due <= now)
        ]

    def _latest(self, subject: str, stated: float, now: datetime) -> list[bool]:
        window = round(_ERRORS_PER_STATED_WINDOW / (1 - stated))
        return self._ledger.latest(self._audits_of.get(subject, []), window, now)

    def _is_open(self, key: str) -> bool:
        return key in self._audited and self._audited[key][0] not in self._ledger.verdicts

    def _is_wary(self, tally: Tally, credits: dict[str, int]) -> bool:
        new = min(credits.values()) < 2 * CONFIRMATIONS
        return new or tally.uneasy or any(map(self._traffic.is_surging, credits))

    def _draw(self, key: str) -> float:
        """Uniform on [0, 1), and beyond a sender's reach without the seed."""
        return int(digest(str(self._seed), str(self._traffic.total), key)[:12], 16) / 16**12
