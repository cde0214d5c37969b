"""Adapts scores to a desk's own verdicts: its mail may be easier or harder than what the weights were fitted to."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from replydesk.learn.calibration import sigmoid
from replydesk.learn.weights import expit, logit

LATEST = 1000
"""Older verdicts were on a desk that had learned much less."""

# A normal prior with these deviations. Within the bounds, a higher score stays the higher.
_DEVIATIONS, _BOUNDS = np.array([1.0, 0.3]), np.array([3.0, 0.6])
_NEWTON_STEPS = 6


class Recalibration(NamedTuple):
    """Platt scaling that fades out for low scores: only likely answers are audited."""

    shift: float = 0
    stretch: float = 0

    def __call__(self, score: float) -> float:
        if not any(self):
            return score
        odds = logit(score)
        return round(expit(odds + self.shift * score + self.stretch * max(odds, 0)), 6)

    @classmethod
    def fit(cls, scores: Sequence[float], verdicts: Sequence[bool]) -> Self:
        odds, weights = np.array(list(map(logit, scores))), np.zeros(2)
        features, prior = np.array([scores, np.maximum(odds, 0)]), _DEVIATIONS**-2
        for _ in range(_NEWTON_STEPS):
            chances = sigmoid(odds + weights @ features)
            gradient = features @ (chances - verdicts) + prior * weights
            curvature = features * chances * (1 - chances) @ features.T + np.diag(prior)
            weights -= np.linalg.solve(curvature, gradient).clip(-_DEVIATIONS, _DEVIATIONS)
        return cls(*weights.clip(-_BOUNDS, _BOUNDS).tolist())
