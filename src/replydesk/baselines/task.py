"""What a bag-of-words method is given, and what it gives back."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from replydesk.baselines.calibration import Flags, Scale
from replydesk.baselines.options import Options
from replydesk.learn.protocol import Floats

Scorer = Callable[[csr_matrix], Floats]
"""Takes a row of weights for each text."""


class Task(NamedTuple):
    rows: csr_matrix
    targets: Flags
    """A row for each lesson and a column for each label, of which `none` may be one."""
    exclusive: bool
    """Whether the labels compete, so that a text's scores add up to 1 at most."""
    options: Options
    seed: int


Method = Callable[[Task], Scorer]
"""Its scorer gives every label's chance."""
BinaryMethod = Callable[[Task, Flags], Scorer]
"""Is told which lessons have one label. Its scorer gives that label's log odds, or a margin."""


def scores_by_label(task: Task, method: BinaryMethod) -> Scorer:
    """A classifier of its own for each label, against all the rest."""
    scorers = [
        method(task, wanted) if wanted.any() and not wanted.all() else constant(log_odds(wanted))
        for wanted in task.targets.T
    ]
    return lambda rows: np.column_stack([scorer(rows) for scorer in scorers])


def for_each_label(method: BinaryMethod) -> Method:
    def train(task: Task) -> Scorer:
        scorer = scores_by_label(task, method)
        return lambda rows: Scale(task.exclusive).chances(scorer(rows))

    return train


def log_odds(wanted: Flags, prior: float = 0.5) -> float:
    """With one more case that is shared out by the prior, so that a few cases prove little."""
    return float(np.log((wanted.sum() + prior) / ((~wanted).sum() + 1 - prior)))


def constant(scores: float | Floats) -> Scorer:
    return lambda rows: np.full((rows.shape[0], *np.shape(scores)), scores)
