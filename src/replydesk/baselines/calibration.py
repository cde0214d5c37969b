"""From a linear classifier's margins to chances."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, softmax, xlogy

from replydesk.learn.protocol import Floats

Flags = NDArray[np.bool_]

_FEWEST_TO_HOLD_OUT = 50
_PULL_TO_USUAL = 0.1
_TINY = 1e-9


class Scale(NamedTuple):
    """As it comes, it takes log odds."""

    exclusive: bool
    slope: float = 1
    shift: float = 0

    def chances(self, margins: Floats) -> Floats:
        log_odds = self.slope * margins + self.shift
        chances: Floats = softmax(log_odds, axis=-1) if self.exclusive else expit(log_odds)
        return chances


def calibrate(usual: Scale, targets: Flags, try_out: Callable[[Flags], Floats], seed: int) -> Scale:
    """Platt's scaling on a held-out fifth of the lessons, with one scale for all labels since many are rare.

    `try_out` is told which lessons are held out. It learns from the others, and gives the margins of the held-out.
    """
    if len(targets) < _FEWEST_TO_HOLD_OUT:
        return usual
    held = np.random.default_rng(seed).permutation(len(targets)) % 5 == 0
    taught = targets[~held].any(axis=0)
    margins, truth = try_out(held)[:, taught].astype(float), targets[held][:, taught]
    start = np.array([usual.slope, usual.shift])

    def loss(point: Floats) -> float:
        chances = Scale(usual.exclusive, *point).chances(margins).clip(_TINY, 1 - _TINY)
        fit = xlogy(truth, chances).sum() + (0 if usual.exclusive else xlogy(~truth, 1 - chances).sum())
        return float(_PULL_TO_USUAL * np.square(point - start).sum() - fit)

    return Scale(usual.exclusive, *minimize(loss, start, bounds=[(0.1, None), (None, None)]).x)
