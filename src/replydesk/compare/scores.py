"""A method's scores with their standard errors, and whether two methods differ by more than chance."""

from collections.abc import Callable, Sequence

import numpy as np
from pydantic import BaseModel
from scipy import stats

from replydesk.evaluate.metrics import TOP, is_found
from replydesk.evaluate.outcomes import Outcome

Folds = Sequence[Sequence[Outcome]]
_Counts = Callable[[Outcome], tuple[int, int]]
"""What a message adds above and below the line of a share."""
_ENOUGH_FOR_CHI_SQUARE = 25


class Estimate(BaseModel):
    value: float | None
    error: float | None


class Scores(BaseModel):
    """Precision, recall and F are over all labels, without `none`."""

    messages: int
    accuracy: Estimate
    """The share of the messages that get exactly their labels."""
    top: dict[int, Estimate]
    """Of the messages with a label, the share that has a right one among the first n."""
    precision: Estimate
    recall: Estimate
    f: Estimate


class McNemar(BaseModel):
    """The messages that only this method gets right, and those that only the other does."""

    wins: int
    losses: int
    p: float

    @classmethod
    def of(cls, wins: int, losses: int) -> "McNemar":
        differences = wins + losses
        if differences >= _ENOUGH_FOR_CHI_SQUARE:
            p = stats.chi2.sf((wins - losses) ** 2 / differences, df=1)
        else:
            p = stats.binomtest(wins, differences).pvalue if differences else 1
        return cls(wins=wins, losses=losses, p=p)


def mcnemar(these: Sequence[Outcome], others: Sequence[Outcome]) -> McNemar:
    verdicts = [(_is_right(this), _is_right(other)) for this, other in zip(these, others, strict=True)]
    return McNemar.of(verdicts.count((True, False)), verdicts.count((False, True)))


def scores_of(folds: Folds, is_ranked: bool = True) -> Scores:
    """The errors come from the spread between the folds or, if there is only one, between its messages."""
    units = folds if len(folds) > 1 else [[each] for each in folds[0]]

    def top(n: int) -> Estimate:
        return _estimate(units, lambda each: (is_found(each, n), bool(each.truth)))

    return Scores(
        messages=sum(map(len, folds)),
        accuracy=_estimate(units, lambda each: (_is_right(each), 1)),
        top={n: top(n) for n in TOP if is_ranked},
        precision=_estimate(units, lambda each: (_hits(each), len(each.given))),
        recall=_estimate(units, lambda each: (_hits(each), len(each.truth))),
        f=_estimate(units, lambda each: (2 * _hits(each), len(each.given) + len(each.truth))),
    )


def _estimate(units: Folds, counts: _Counts) -> Estimate:
    """The standard error of a ratio. For units of one size, it is that of the mean of their shares."""
    parts, wholes = np.array([np.sum([counts(each) for each in unit], axis=0) for unit in units]).T
    if not wholes.any():
        return Estimate(value=None, error=None)
    value = parts.sum() / wholes.sum()
    if np.count_nonzero(wholes) < 2:
        return Estimate(value=value, error=None)
    return Estimate(value=value, error=np.std(parts - value * wholes, ddof=1) / np.sqrt(len(units)) / wholes.mean())


def _is_right(outcome: Outcome) -> bool:
    return set(outcome.truth) == set(outcome.given)


def _hits(outcome: Outcome) -> int:
    return len(set(outcome.truth) & set(outcome.given))
