"""What a run of verdicts amounts to: proofs, alarms and confirmations."""

import math
from copy import copy
from typing import Self

import numpy as np

from replydesk.decide.promise.audit import Audit, Terms

# Score thresholds, strictest first, as multiples of the error rate allowed; and each one's share of the risk.
_RUNGS = np.array([0.6, 1.6, 3.0, 5.0, 7.0, 10.0])
_RISK_SHARES = np.array([0.05, 0.4, 0.4, 0.1, 0.03, 0.02])
_USUAL_RUNG = 3
_LOWEST_THRESHOLD = 0.5

# Bets against "precision is below the promise", as the share of its wealth that a bettor loses on a wrong answer.
_STAKES = np.array([0.4, 0.65, 0.85])
# Some wealth is held back and put in little by little, so a desk that began badly can still prove itself.
_RESERVE, _RESERVE_HALF_LIFE = 0.7, 100

_ALARM_LEVEL = math.log(5000)
_ERRORS_PER_WINDOW = 15

# A lower threshold is worth extra audits if, over about so many messages, it would have sent this much more
# with at most this share of the errors allowed.
_OUTLOOK_MESSAGES, _WORTHWHILE_GAIN, _PROMISING_ERRORS = 1000, 1.3, 0.6

CONFIRMATIONS = 3
_COST_OF_WRONG, _LEAST_CREDIT, _MOST_CREDIT = 4, -8, 12


class Tally:
    def __init__(self, terms: Terms) -> None:
        self._terms, self._allowed = terms, 1 - terms.precision
        self.thresholds: list[float] = np.maximum(1 - _RUNGS * self._allowed, _LOWEST_THRESHOLD).round(6).tolist()
        self.usual_threshold = self.thresholds[_USUAL_RUNG]
        self.credit: dict[str, int] = {}
        self._confirmed_once: set[str] = set()
        self.alarms = 0
        self._surprise = 0.0
        self._proved = np.zeros(len(_RUNGS), bool)
        self._wealth = np.empty((len(_RUNGS), len(_STAKES)))
        self._bets = np.empty(len(_RUNGS))
        self._recent_errors = np.empty(len(_RUNGS))
        self._volumes, self._misses = np.zeros((2, len(_RUNGS)))
        self._start_over(np.ones(len(_RUNGS), bool))

    @property
    def threshold(self) -> float | None:
        """The lowest score that is proved to keep the promise."""
        return min(
            (score for score, proved in zip(self.thresholds, self._proved, strict=True) if proved),
            default=None,
        )

    @property
    def uneasy(self) -> bool:
        """Whether recent verdicts have gone part of the way to an alarm."""
        return self._surprise > _ALARM_LEVEL / 3

    @property
    def has_more_to_prove(self) -> bool:
        """Whether a lower threshold looks as if it could be proved, and would send a good deal more."""
        gains = self._volumes > _WORTHWHILE_GAIN * self._volumes.max(where=self._proved, initial=0)
        return bool((gains & (self._misses < _PROMISING_ERRORS * self._allowed * self._volumes)).any())

    def is_pooled(self, subject: str) -> bool:
        """One that begins badly is kept out, so that it cannot spoil the proof for the others. One that is held
        after a good start stays in, or the alarms would never hear that everything has turned wrong."""
        return subject in self._confirmed_once or self.credit.get(subject, 0) >= 0

    def copy(self) -> Self:
        twin = copy(self)
        vars(twin).update((name, copy(value)) for name, value in vars(self).items())
        return twin

    def count(self, audit: Audit, right: bool, may_earn: bool) -> None:
        for subject in audit.subjects:
            credit = self.credit.get(subject, 0) + (1 if right else -_COST_OF_WRONG)
            self.credit[subject] = min(max(credit, _LEAST_CREDIT), _MOST_CREDIT)
            if credit >= CONFIRMATIONS:
                self._confirmed_once.add(subject)
            elif credit <= _LEAST_CREDIT:
                self._confirmed_once.discard(subject)
        if not audit.pooled:
            return
        rungs = np.less_equal(self.thresholds, audit.score)
        stands_for = 1 / audit.probability
        fading = math.exp(-stands_for / _OUTLOOK_MESSAGES)
        self._volumes = fading * self._volumes + stands_for * rungs
        self._misses = fading * self._misses + stands_for * rungs * (not right)
        self._watch_slow_drift(rungs & self._proved, right, audit.weight)
        if may_earn and audit.first_of_its_group:
            self._bet(rungs & ~self._proved, right, audit.weight)
        if (rungs & self._proved).any():
            self._watch_sudden_drift(right)

    def _bet(self, rungs: np.ndarray, right: bool, weight: float) -> None:
        """Below the promised precision these bets lose on average, so wealth is an e-value (Ville's inequality)."""
        if not rungs.any():
            return
        reserve = self._reserve()
        self._bets += rungs
        self._wealth += (reserve - self._reserve())[:, None]
        self._wealth[rungs] *= 1 + _STAKES * weight * (right / self._terms.precision - 1)
        risk = 0.0
        for rung, wealth in enumerate(self._wealth.mean(axis=1).tolist()):
            risk += _RISK_SHARES[rung] * (1 - self._terms.confidence)
            self._proved[rung] |= wealth * risk >= 1
            # A proved rung has no more use for its share of the risk, and hands it to the next.
            risk *= self._proved[rung]

    def _reserve(self) -> np.ndarray:
        return _RESERVE / (1 + self._bets / _RESERVE_HALF_LIFE)

    def _watch_slow_drift(self, rungs: np.ndarray, right: bool, weight: float) -> None:
        pace = weight * self._allowed / _ERRORS_PER_WINDOW
        self._recent_errors[rungs] += pace * ((not right) - self._recent_errors[rungs])
        if (failed := self._recent_errors > self._allowed).any():
            self.alarms += 1
            # A looser threshold sends all that a stricter one does, so it falls with it.
            self._start_over(np.logical_or.accumulate(failed))

    def _watch_sudden_drift(self, right: bool) -> None:
        """CUSUM of the promised precision against half of it."""
        ratio = 0.5 if right else (1 - self._terms.precision / 2) / self._allowed
        self._surprise = max(0.0, self._surprise + math.log(ratio))
        if self._surprise > _ALARM_LEVEL:
            self.alarms += 1
            self._surprise = 0.0
            self._start_over(np.ones(len(_RUNGS), bool))

    def _start_over(self, rungs: np.ndarray) -> None:
        self._proved[rungs], self._bets[rungs] = False, 0
        self._wealth[rungs], self._recent_errors[rungs] = 1 - _RESERVE, self._allowed / 2
