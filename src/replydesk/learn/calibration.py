"""Turns a learner's raw outputs into probabilities."""

from typing import NamedTuple, Self

import numpy as np

from replydesk.learn.protocol import Floats

# Fitted to public training sets, with 30% of the answers withheld in half of the trials.
_USUAL_WEIGHTS = np.array([4.2, 0.0, -3.0])
_PULL_TO_USUAL = np.array([1.0, 0.3, 1.0])
_LEAD_WEIGHT = 1.2
_RIVALS = 5


def _confidence(outputs: Floats) -> Floats:
    """Each output, plus its lead over the best other one in its row."""
    best = np.sort(np.concatenate((outputs, np.zeros((len(outputs), 2), outputs.dtype)), axis=1))
    second, first = best[:, -2:-1], best[:, -1:]
    return outputs + _LEAD_WEIGHT * (outputs - np.where(outputs == first, second, first))


class Calibration(NamedTuple):
    """A logistic curve over an output and its lead."""

    weights: Floats = _USUAL_WEIGHTS

    def probabilities(self, outputs: Floats) -> Floats:
        of_confidence, of_output, constant = self.weights
        logits = of_confidence * _confidence(outputs) + of_output * outputs + constant
        return sigmoid(logits)

    @classmethod
    def fit(cls, outputs: Floats, truth: Floats) -> tuple[Self, float]:
        """Fit to held-out outputs, and give the loss that remains."""
        from scipy.optimize import minimize
        from scipy.special import expit

        rows, rivals = np.arange(len(outputs))[:, None], np.argsort(-outputs)[:, :_RIVALS]
        features = np.stack((_confidence(outputs), outputs, np.ones_like(outputs)), axis=-1)
        features, right = features[rows, rivals].reshape(-1, 3), truth[rows, rivals].ravel()

        def loss(weights: Floats) -> tuple[float, Floats]:
            logits, drift = features @ weights, weights - _USUAL_WEIGHTS
            value = (np.logaddexp(0, logits) - right * logits).sum() + _PULL_TO_USUAL @ drift**2 / 2
            return value, features.T @ (expit(logits) - right) + _PULL_TO_USUAL * drift

        # Curated examples all have an answer, so they would teach that the lead alone matters.
        # In real mail a low output means that nothing fits: the bounds keep its weight.
        best = minimize(loss, _USUAL_WEIGHTS, jac=True, bounds=[(0, None), (0, None), (None, None)])
        return cls(best.x), float(best.fun)


def sigmoid(logits: Floats) -> Floats:
    """scipy has it too, but takes long to import."""
    chances: Floats = 0.5 + 0.5 * np.tanh(logits / 2)
    return chances
