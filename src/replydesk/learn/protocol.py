"""What every learner offers."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from replydesk.records import NONE, Candidate

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Arrays = Mapping[str, NDArray[Any]]


class Lesson(NamedTuple):
    key: str
    text: str
    labels: tuple[str, ...]
    """Empty when no label fits."""
    message_id: str | None = None
    """None for the desk's own texts, which anyone may read."""

    @property
    def labels_or_none(self) -> tuple[str, ...]:
        """For a learner, that no label fits is one more label."""
        return self.labels or (NONE,)


class Learner(Protocol):
    """A learner is ready once `fit` or `load` has been called."""

    def fit(self, lessons: Sequence[Lesson]) -> None:
        """Start afresh from these lessons, oldest first."""

    def learn(self, lesson: Lesson) -> None:
        """Take in one lesson at once, in place of any with the same key."""

    def forget(self, key: str) -> None:
        """Stop citing a lesson. What it taught may linger until the next fit."""

    def rank(self, texts: Sequence[str], among: Container[str], best: int) -> Iterator[list[Candidate]]:
        """For each text, the best labels `among` those on offer, of which `none` may be one. Changes nothing."""

    def dump(self) -> Arrays:
        """All that `load` needs to carry on from here, apart from the lessons."""

    def load(self, arrays: Arrays, lessons: Mapping[str, Lesson]) -> None: ...
