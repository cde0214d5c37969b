"""Recent lessons as the encoder sees them."""

import numpy as np

from replydesk.learn.protocol import Floats, Integers

_MOST_VECTORS = 4096
_USUAL_COSINE_IN_TEAM = 0.3
# The mean of a few lessons is mostly their own topic, so it is drawn towards zero.
_LESSONS_FOR_HALF_CENTRING = 5


class Meanings:
    """Holds lessons by number and looks their teams up, so a correction counts at once."""

    def __init__(self, dimensions: int) -> None:
        self.vectors = np.zeros((_MOST_VECTORS, dimensions), np.float32)
        self.lessons = np.zeros(_MOST_VECTORS, np.int32)
        self.total = np.zeros(dimensions, np.float32)
        self.count = np.zeros((), int)

    def evidence(self, vector: Floats, teams: Integers, width: int) -> list[Floats]:
        """The likeness to each team's middle, and to its nearest lesson. What all lessons share is taken out."""
        mean = self.total / np.float32(self.count + _LESSONS_FOR_HALF_CENTRING)
        centred, theirs = vector - mean, teams[self.lessons[: self.count]]
        likeness = (self.vectors[: self.count] @ centred - mean @ centred) / (centred @ centred)
        sizes, nearest = np.bincount(theirs, minlength=width), np.zeros(width, likeness.dtype)
        np.maximum.at(nearest, theirs, likeness)
        lengths = np.sqrt(np.maximum(sizes + _USUAL_COSINE_IN_TEAM * sizes * (sizes - 1), 1))
        return [np.bincount(theirs, likeness, width) / lengths, nearest]

    def add(self, vector: Floats, lesson: int) -> None:
        """The oldest vector makes room."""
        slot = self.count % _MOST_VECTORS
        self.vectors[slot], self.lessons[slot] = vector, lesson
        self.total += vector
        self.count += 1
