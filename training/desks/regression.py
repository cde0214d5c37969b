"""The two kinds of regression that give the weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression


class Row(NamedTuple):
    features: tuple[float, ...]
    """A named tuple that begins with the bias."""
    label: bool
    weight: float = 1


def logistic(rows: Sequence[Row]) -> dict[str, float]:
    """Features are standardised for the penalty. One that never varies gets no weight."""
    features, labels, weights = (np.array(each, float) for each in zip(*rows, strict=True))
    means, deviations = features[:, 1:].mean(axis=0), features[:, 1:].std(axis=0) + 1e-9
    model = LogisticRegression(C=0.3, max_iter=1000).fit((features[:, 1:] - means) / deviations, labels, weights)
    slopes = model.coef_[0] / deviations
    return dict(zip(rows[0].features._fields, [model.intercept_[0] - slopes @ means, *slopes], strict=True))


def conditional_logit(choices: Sequence[tuple[np.ndarray, int]], signs: Sequence[int]) -> np.ndarray:
    """Each choice has a row of features for each option, and the number of the right one. A weight has its sign."""
    features = np.zeros((len(choices), max(len(options) for options, _ in choices), len(signs)))
    is_offered, is_right = np.zeros((2, *features.shape[:2]), bool)
    for number, (options, right) in enumerate(choices):
        features[number, : len(options)], is_offered[number, : len(options)] = options, True
        is_right[number, right] = True

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.where(is_offered, features @ weights, -np.inf), axis=1)
        gradient = np.einsum("co,cof->f", np.exp(logs) - is_right, features)
        return -logs[is_right].sum() + 0.05 * weights @ weights, gradient + 0.1 * weights

    bounds = [(0, None) if sign > 0 else (None, 0) for sign in signs]
    return minimize(loss, np.zeros(len(signs)), jac=True, bounds=bounds).x
