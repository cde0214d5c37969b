"""Exact soft confidence-weighted learning (SCW-I) by Wang, Zhao and Hoi: diagonal, with a single constraint."""

from math import sqrt
from statistics import NormalDist

import numpy as np

from replydesk.baselines.calibration import Flags
from replydesk.learn.protocol import Floats


class SoftConfidenceWeighted:
    """Each label has a row of weights, and each weight a mean and a variance. An unsure weight moves furthest."""

    def __init__(self, dimensions: int, cost: float, eta: float) -> None:
        self._cost, self._phi = cost, NormalDist().inv_cdf(eta)
        self.means: Floats = np.zeros((0, dimensions))
        self.variances: Floats = np.ones((0, dimensions))

    def update(self, point: Floats, right: Flags) -> None:
        """On an error, part the worst of the right labels from the best of the wrong. `right` may bring new labels."""
        if new := len(right) - len(self.means):
            self.means = np.pad(self.means, ((0, new), (0, 0)))
            self.variances = np.pad(self.variances, ((0, new), (0, 0)), constant_values=1)
        scores = self.means @ point
        up, down = np.where(right, scores, np.inf).argmin(), np.where(right, -np.inf, scores).argmax()
        margin = scores[up] - scores[down]
        if margin > 0 or right.all() or not point.any():
            return
        steps = self.variances[[up, down]] * point
        alpha, beta = self._step_sizes(margin, variance=float((steps @ point).sum()))
        self.means[up] += alpha * steps[0]
        self.means[down] -= alpha * steps[1]
        self.variances[[up, down]] -= beta * steps**2

    def margins(self, points: Floats) -> Floats:
        """In units of the weights' usual length, so that they do not grow with training."""
        length = np.linalg.norm(self.means) / sqrt(len(self.means))
        margins: Floats = points @ self.means.T / (length or 1)
        return margins

    def _step_sizes(self, margin: float, variance: float) -> tuple[float, float]:
        """The closed form of the paper's Proposition 1, in its letters."""
        m, v, phi = margin, variance, self._phi
        psi, zeta = 1 + phi**2 / 2, 1 + phi**2
        alpha = min(self._cost, (-m * psi + sqrt(m**2 * phi**4 / 4 + v * phi**2 * zeta)) / (v * zeta))
        root_of_u = (-alpha * v * phi + sqrt(alpha**2 * v**2 * phi**2 + 4 * v)) / 2
        return alpha, alpha * phi / (root_of_u + v * alpha * phi)
