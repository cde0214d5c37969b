"""A linear support vector machine for each label."""

import warnings

import numpy as np
from scipy.optimize import minimize
from scipy.special import xlogy
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from replydesk.baselines.task import Flags, Scorer, Task, log_odds_by_label
from replydesk.learn.protocol import Floats

_USUAL_SCALE = np.array([5.0, 0.0])
"""The slope and the shift that turn a margin into log odds, until held-out lessons say otherwise."""
_PULL_TO_USUAL = 0.1
_FEWEST_TO_HOLD_OUT = 50
_TINY = 1e-9


def svm(task: Task) -> Scorer:
    task = task._replace(rows=normalize(task.rows).astype(float))
    slope, shift = _fit_scale(task) if len(task.targets) >= _FEWEST_TO_HOLD_OUT else _USUAL_SCALE
    margins = log_odds_by_label(task, _separate)
    return lambda rows: task.chances(slope * margins(normalize(rows)) + shift)


def _separate(task: Task, wanted: Flags) -> Scorer:
    machine = LinearSVC(C=task.options.C, loss="hinge", tol=0.01, random_state=task.seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Near the optimum is near enough.
        machine.fit(task.rows, wanted)
    return lambda rows: rows @ machine.coef_[0] + machine.intercept_[0]


def _fit_scale(task: Task) -> Floats:
    """Platt's scaling on a held-out fifth of the lessons, with one scale for all labels since many are rare."""
    held = np.random.default_rng(task.seed).permutation(len(task.targets)) % 5 == 0
    targets = task.targets[:, task.targets[~held].any(axis=0)]
    rest = task._replace(rows=task.rows[~held], targets=targets[~held])
    margins, truth = log_odds_by_label(rest, _separate)(task.rows[held]), targets[held]

    def loss(scale: Floats) -> float:
        chances = task.chances(scale[0] * margins + scale[1]).clip(_TINY, 1 - _TINY)
        fit = xlogy(truth, chances).sum() + (0 if task.exclusive else xlogy(~truth, 1 - chances).sum())
        return float(_PULL_TO_USUAL * np.square(scale - _USUAL_SCALE).sum() - fit)

    return np.asarray(minimize(loss, _USUAL_SCALE, bounds=[(0.1, None), (None, None)]).x)
