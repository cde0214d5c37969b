"""How close a text is to the middle of each label's lessons.

Ridge regression follows every lesson, the mislabelled ones too. This second opinion hardly notices them.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from replydesk.learn.protocol import Floats, Lesson

_SHARE_OF_OUTPUT = 0.3
# An answer's own questions were written to be typical, so together they count as this share of its lessons.
_OWN_TEXT_SHARE = 0.3


class Centroids(NamedTuple):
    members: sparse.csr_array
    """The weight of each lesson (column) in each label (row)."""
    squares: Floats
    """The squared length of each label's sum of lessons."""

    @classmethod
    def fit(cls, lessons: Sequence[Lesson], targets: Floats, similarities: Floats) -> Self:
        own = np.array([not lesson.message_id for lesson in lessons], bool)
        boost = _OWN_TEXT_SHARE * targets.sum(axis=0) / np.maximum(targets[own].sum(axis=0), 1)
        members = sparse.csr_array(targets.T)
        labels, rows = members.nonzero()
        members.data += own[rows] * boost[labels]
        return cls(members, members.multiply(members @ similarities).sum(axis=1))

    def outputs(self, similarities: Floats) -> Floats:
        return _scaled((self.members @ similarities.T).T, self.squares)

    def left_out(self, similarities: Floats, targets: Floats) -> Floats:
        """The outputs for some of the lessons, each as if it were no member."""
        sums = (self.members @ similarities.T).T
        return _scaled(sums - targets, self.squares - targets * (2 * sums - 1))

    def with_lesson(self, similarities: Floats, target: Floats) -> "Centroids":
        """`similarities` are to the lessons so far. `target` may be longer than before, for new labels."""
        members = self.members.copy()
        members.resize((len(target), members.shape[1]))
        squares = np.pad(self.squares, (0, len(target) - len(self.squares)))
        squares += target * (2 * (members @ similarities) + 1)
        members = sparse.hstack([members, sparse.csr_array(target[:, None])], format="csr")
        return Centroids(members, squares)


def _scaled(sums: Floats, squares: Floats) -> Floats:
    cosines: Floats = sums / np.sqrt(np.maximum(squares, 1))
    # Mail that no answer fits has no middle. Its output, the first, keeps level with the best of the others.
    cosines[:, 0] = cosines[:, 1:].max(axis=1, initial=0)
    return _SHARE_OF_OUTPUT * cosines
