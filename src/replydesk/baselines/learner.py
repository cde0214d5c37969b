"""What the papers' methods share as learners, and the learner for those that count words."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

import numpy as np

from replydesk.baselines.bag import Bag
from replydesk.baselines.calibration import Flags
from replydesk.baselines.options import Options
from replydesk.baselines.task import Method, Scorer, Task, constant
from replydesk.baselines.terms import language_of, terms
from replydesk.learn.protocol import Arrays, Floats, Lesson
from replydesk.records import NONE, Candidate

_TEXTS_AT_ONCE = 1000
_SHARE_WITH_SEVERAL_LABELS = 0.05
"""Below this share of the lessons, a second label is the exception and labels compete."""


def labels_of(lesson: Lesson) -> tuple[str, ...]:
    return lesson.labels or (NONE,)


def targets_of(lessons: Iterable[Lesson], labels: Sequence[str]) -> Flags:
    return np.array([[label in own for label in labels] for own in map(labels_of, lessons)])


class Baseline(ABC):
    """Keeps the lessons and ranks by its scores. It is never cached, and gives no evidence."""

    def fit(self, lessons: Sequence[Lesson]) -> None:
        self._lessons = {lesson.key: lesson for lesson in lessons}

    def learn(self, lesson: Lesson) -> None:
        self._lessons.pop(lesson.key, None)
        self._lessons[lesson.key] = lesson

    def forget(self, key: str) -> None:
        self._lessons.pop(key, None)

    def rank(self, texts: Sequence[str], among: Container[str], best: int) -> Iterator[list[Candidate]]:
        labels = self._labels()
        offered = np.array([column for column, label in enumerate(labels) if label in among])
        if not offered.size:
            yield from ([] for _ in texts)
            return
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            for scores in self._scores(texts[start : start + _TEXTS_AT_ONCE], labels):
                columns = offered[np.argsort(-scores[offered], kind="stable")[:best]]
                yield [Candidate(labels[column], round(scores.item(column), 6), []) for column in columns]

    def dump(self) -> Arrays:
        return {}

    def load(self, arrays: Arrays, lessons: Mapping[str, Lesson]) -> None:
        self.fit(list(lessons.values()))

    def _labels(self) -> list[str]:
        return sorted({label for lesson in self._lessons.values() for label in labels_of(lesson)})

    @abstractmethod
    def _scores(self, texts: Sequence[str], labels: list[str]) -> Floats:
        """A row for each text and a column for each of the labels, which are all that the lessons have."""


class BagLearner(Baseline):
    """Its methods learn in batches, so after any change it fits anew when it is next asked."""

    def __init__(self, method: Method, options: Options, languages: Sequence[str], seed: int) -> None:
        self._method, self._options, self._languages, self._seed = method, options, languages, seed
        self._model: tuple[Bag, Scorer] | None = None
        self._terms: dict[str, list[str]] = {}

    def fit(self, lessons: Sequence[Lesson]) -> None:
        super().fit(lessons)
        self._model, self._terms = None, {}

    def learn(self, lesson: Lesson) -> None:
        super().learn(lesson)
        self._model = None

    def forget(self, key: str) -> None:
        super().forget(key)
        self._model = None

    def _scores(self, texts: Sequence[str], labels: list[str]) -> Floats:
        bag, scorer = self._model = self._model or self._train(labels)
        return scorer(bag.rows([self._read(text) for text in texts]))

    def _read(self, text: str) -> list[str]:
        return self._terms.get(text) or terms(text, language_of(text, self._languages), self._options)

    def _train(self, labels: list[str]) -> tuple[Bag, Scorer]:
        lessons = self._lessons.values()
        self._terms = {lesson.text: self._read(lesson.text) for lesson in lessons}
        texts = [self._terms[lesson.text] for lesson in lessons]
        targets = targets_of(lessons, labels)
        bag = Bag(texts, targets, self._options)
        if len(labels) == 1 or not bag.terms:  # There is nothing to tell apart, or nothing to tell it by.
            return bag, constant(targets.sum(axis=0) / (len(targets) + 0.5))
        exclusive = bool((targets.sum(axis=1) > 1).mean() < _SHARE_WITH_SEVERAL_LABELS)
        return bag, self._method(Task(bag.rows(texts), targets, exclusive, self._options, self._seed))
