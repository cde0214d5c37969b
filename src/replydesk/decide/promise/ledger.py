"""Audits in the order of their drawing, with verdicts that may come late or never."""

from bisect import bisect_left, bisect_right, insort
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from replydesk.decide.promise.audit import Audit, Terms
from replydesk.decide.promise.tally import Tally

_CHECKPOINT_EVERY = 64


class Ledger:
    """Proof is counted in the order of drawing and stops at the first open audit. Counted as verdicts
    arrive, it would be flattered, because people settle the easy ones first. Alarms count all at once.
    """

    def __init__(self, terms: Terms) -> None:
        self.audits: list[Audit] = []
        self.verdicts: dict[int, bool] = {}
        self._open: list[tuple[datetime, int]] = []
        self._checkpoints = [(Tally(terms), True)]
        self._tally, self._may_earn, self._counted = Tally(terms), True, 0
        self._as_of = datetime.min.replace(tzinfo=UTC)
        self.scoring = ""

    def set_scoring(self, scoring: str) -> None:
        """Audits of other scores leave the pool. Their verdicts still confirm answers and languages."""
        if scoring != self.scoring:
            self.scoring = scoring
            self._rewind(0)

    def is_pooled(self, audit: Audit) -> bool:
        return audit.pooled and audit.scoring == self.scoring

    def add(self, audit: Audit) -> int:
        insort(self._open, (audit.due, len(self.audits)))
        self.audits.append(audit)
        return len(self.audits) - 1

    def resolve(self, number: int, right: bool) -> None:
        if number not in self.verdicts:
            del self._open[bisect_left(self._open, (self.audits[number].due, number))]
        self.verdicts[number] = right
        self._rewind(number)

    def overdue(self, now: datetime) -> int:
        return bisect_right(self._open, now, key=lambda entry: entry[0])

    def latest(self, numbers: list[int], most: int, now: datetime) -> list[bool]:
        """The verdicts on these audits, newest first. An overdue one counts as wrong."""
        settled = (n for n in reversed(numbers) if n in self.verdicts or self.audits[n].due <= now)
        return [self.verdicts.get(number, False) for number in islice(settled, most)]

    def tally(self, now: datetime) -> Tally:
        start, end = sorted((self.overdue(self._as_of), self.overdue(now)))
        if start < end:
            self._rewind(min(number for _, number in self._open[start:end]))
        self._as_of = now
        for number in range(self._counted, len(self.audits)):
            audit = self.audits[number]
            if number in self.verdicts or audit.due <= now:
                counted = audit if audit.scoring == self.scoring else replace(audit, pooled=False)
                self._tally.count(counted, self.verdicts.get(number, False), self._may_earn)
            else:
                self._may_earn = False
            self._counted += 1
            if self._counted % _CHECKPOINT_EVERY == 0:
                self._checkpoints.append((self._tally.copy(), self._may_earn))
        return self._tally

    def _rewind(self, number: int) -> None:
        """Go back far enough that this audit is counted again."""
        if number < self._counted:
            checkpoint = number // _CHECKPOINT_EVERY
            del self._checkpoints[checkpoint + 1 :]
            tally, self._may_earn = self._checkpoints[checkpoint]
            self._tally, self._counted = tally.copy(), checkpoint * _CHECKPOINT_EVERY
