"""What the papers' methods share as learners."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

import numpy as np

from replydesk.baselines.calibration import Flags
from replydesk.learn.protocol import Arrays, Floats, Lesson
from replydesk.records import Candidate, Evidence, NearExample, NearQuestion
from replydesk.text.words import question_key

_TEXTS_AT_ONCE = 1000


def targets_of(lessons: Iterable[Lesson], labels: Sequence[str]) -> Flags:
    return np.array([[label in lesson.labels_or_none for label in labels] for lesson in lessons])


def _cite(same: Iterable[Lesson], label: str) -> list[Evidence]:
    """The only evidence is a lesson with the text's very words. By it a desk knows that the text proves nothing."""
    for lesson in same:
        if label in lesson.labels_or_none:
            return [NearExample(lesson.message_id, 1.0) if lesson.message_id else NearQuestion(lesson.text, 1.0)]
    return []


class Baseline(ABC):
    """Keeps the lessons and ranks by its scores. It is never cached."""

    def fit(self, lessons: Sequence[Lesson]) -> None:
        self._lessons: dict[str, Lesson] = {}
        self._by_wording: defaultdict[str, dict[str, Lesson]] = defaultdict(dict)
        for lesson in lessons:
            self._keep(lesson)

    def learn(self, lesson: Lesson) -> None:
        self._keep(lesson)

    def forget(self, key: str) -> None:
        if lesson := self._lessons.pop(key, None):
            del self._by_wording[question_key(lesson.text)][key]

    def rank(self, texts: Sequence[str], among: Container[str], best: int) -> Iterator[list[Candidate]]:
        labels = self._labels()
        offered = np.array([column for column, label in enumerate(labels) if label in among])
        if not offered.size:
            yield from ([] for _ in texts)
            return
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            block = texts[start : start + _TEXTS_AT_ONCE]
            for text, scores in zip(block, self._scores(block, labels), strict=True):
                same = self._by_wording.get(question_key(text), {}).values()
                columns = offered[np.argsort(-scores[offered], kind="stable")[:best]]
                yield [Candidate(labels[n], round(scores.item(n), 6), _cite(same, labels[n])) for n in columns]

    def dump(self) -> Arrays:
        return {}

    def load(self, arrays: Arrays, lessons: Mapping[str, Lesson]) -> None:
        self.fit(list(lessons.values()))

    def _keep(self, lesson: Lesson) -> None:
        self.forget(lesson.key)
        self._lessons[lesson.key] = self._by_wording[question_key(lesson.text)][lesson.key] = lesson

    def _labels(self) -> list[str]:
        return sorted({label for lesson in self._lessons.values() for label in lesson.labels_or_none})

    @abstractmethod
    def _scores(self, texts: Sequence[str], labels: list[str]) -> Floats:
        """A row for each text and a column for each of the labels, which are all that the lessons have."""
