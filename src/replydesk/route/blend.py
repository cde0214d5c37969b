"""Weighs the kinds of evidence into probabilities, and learns how far this desk can trust each kind."""

import numpy as np

from replydesk.learn.protocol import Floats

# Where a desk starts, without and with the encoder: fitted to public sets, but for the thread, which they lack.
_USUAL_WEIGHTS = {
    "linear model": (6.4, 5.9),
    "centroid": (6.6, 2.0),
    "centroid of texts": (3.8, 0.0),
    "centroid of subjects": (0.8, 3.2),
    "centroid of people": (0.0, 0.2),
    "same thread": (3.0, 3.0),
    "same sender": (0.0, 1.1),
    "busy just now": (0.2, 0.0),
    "busy lately": (-0.1, -1.3),
    "busy for long": (-1.0, 0.8),
    "middle by meaning": (0.0, 4.0),
    "nearest by meaning": (0.0, 4.5),
    "a new team": (5.5, 5.7),
    "a new team, by how often one comes": (6.4, 7.4),
}
_CAUTION = 2.5
_FORGETTING = 0.001


class Blend:
    """A softmax over the teams, with one weight for each kind of evidence. It learns from evidence that was
    gathered before the lesson's team was known, so its probabilities hold for new messages."""

    def __init__(self, with_meaning: bool) -> None:
        self.weights = np.array([pair[with_meaning] for pair in _USUAL_WEIGHTS.values()])
        self.curvature = np.zeros((len(self.weights),) * 2)

    def chances(self, evidence: Floats) -> Floats:
        """`evidence` has a row for each kind, and a column for each team."""
        logits = self.weights @ evidence
        odds: Floats = np.exp(logits - logits.max())
        odds /= odds.sum()
        return odds

    def learn(self, evidence: Floats, right: int) -> None:
        """One online Newton step. Old curvature fades, so the weights never set."""
        chances = self.chances(evidence)
        surprise = evidence - (evidence @ chances)[:, None]
        self.curvature += (surprise * chances) @ surprise.T - _FORGETTING * self.curvature
        self.weights += np.linalg.solve(self.curvature + _CAUTION * np.eye(len(self.weights)), surprise[:, right])
