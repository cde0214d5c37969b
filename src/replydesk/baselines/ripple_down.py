"""Ripple-down rules: a default, its exceptions, their exceptions, and so on."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import rel_entr

from replydesk.baselines.calibration import Flags
from replydesk.baselines.task import Scorer, Task, log_odds
from replydesk.learn.protocol import Floats

_DEEPEST = 8


class Rule(NamedTuple):
    premise: list[int]
    """The terms that a text must all have."""
    log_odds: float
    exceptions: list["Rule"]
    """The first that applies has the say."""

    def conclude(self, terms: set[int]) -> float:
        for exception in self.exceptions:
            if terms.issuperset(exception.premise):
                return exception.conclude(terms)
        return self.log_odds


def ripple_down(task: Task, wanted: Flags) -> Scorer:
    least_surprise = -np.log(task.options.significance or 1)
    # A label with a lesson or two can never be significant, so there a rule that makes no mistake will do.
    rare = min(wanted.sum(), (~wanted).sum())
    flawless = rare * np.log(len(wanted) / rare)
    default = _induce([], (task.rows > 0).astype(float), wanted, wanted.mean(), min(least_surprise, 0.99 * flawless))
    return lambda rows: np.array(
        [default.conclude(set(terms.tolist())) for terms in np.split(rows.indices, rows.indptr[1:-1])]
    )


def _induce(
    premise: list[int], cases: csr_matrix, wanted: Flags, prior: float, least_surprise: float, depth: int = 0
) -> Rule:
    """The rule concludes what most of its cases have. Exceptions take away the others for as long as any is found."""
    exceptions, conclusion = [], wanted.mean() > 0.5
    while depth < _DEEPEST:
        terms, surprise = _best_premise(cases, wanted != conclusion)
        if surprise < least_surprise:
            break
        covered = cases[:, terms].getnnz(axis=1) == len(terms)
        exceptions.append(_induce(terms, cases[covered], wanted[covered], prior, least_surprise, depth + 1))
        cases, wanted = cases[~covered], wanted[~covered]
    return Rule(premise, log_odds(wanted, prior), exceptions)


def _best_premise(cases: csr_matrix, wrong: Flags) -> tuple[list[int], float]:
    """Adds terms while that makes it less likely that so many of the covered cases are wrong by chance."""
    premise: list[int] = []
    best, base_rate = 0.0, wrong.mean()
    while wrong.any() and not wrong.all():
        surprises = _surprise(cases.T @ wrong, cases.getnnz(axis=0), base_rate)
        term = int(surprises.argmax())
        if surprises[term] <= best:
            break
        premise.append(term)
        best, covered = surprises[term], cases[:, term].getnnz(axis=1) > 0
        cases, wrong = cases[covered], wrong[covered]
    return premise, best


def _surprise(hits: Floats, tries: Floats, base_rate: float) -> Floats:
    """Minus the logarithm of Chernoff's bound on the chance of so many hits. The exact chance would underflow."""
    divergence = rel_entr(hits, tries * base_rate) + rel_entr(tries - hits, tries * (1 - base_rate))
    return np.where(hits > tries * base_rate, divergence, 0)
