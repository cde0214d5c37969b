"""The default learner, with one output for each label and one for `none`."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import islice, repeat

import numpy as np

from replydesk.learn.calibration import Calibration
from replydesk.learn.evidence import Explainer
from replydesk.learn.features import Features
from replydesk.learn.fitting import Fitting, targets_of
from replydesk.learn.lexical import Weighting, word_id
from replydesk.learn.protocol import Arrays, Lesson
from replydesk.learn.regression import Regression
from replydesk.learn.vectors import VectorBank
from replydesk.records import NONE, Candidate
from replydesk.text.words import words

CAPACITY = 12_000
"""A fit keeps at most this many lessons, since its memory grows with their square."""

_TEXTS_AT_ONCE = 64
_NO_VECTOR = np.empty(0, np.float16)


class KernelLearner:
    """Each kept lesson is a row. One that was taught anew stays, nameless, until the next fit."""

    def __init__(self, bank: VectorBank | None = None, seed: int = 0, capacity: int = CAPACITY) -> None:
        self._bank, self._seed, self._capacity = bank, seed, capacity

    def fit(self, lessons: Sequence[Lesson]) -> None:
        texts = [lesson.text for lesson in lessons]
        labels = dict.fromkeys([NONE, *(label for lesson in lessons for label in lesson.labels)])
        self._columns = {label: column for column, label in enumerate(labels)}
        vectors = self._bank.replace(texts) if self._bank else np.empty((len(texts), 0), np.float16)
        features, points = Features.fit(texts, vectors, len(labels) - 1)
        fitting = Fitting(lessons, points, features.weighting, self._columns, self._seed)
        kept, weighting, self._regression, self._calibration = fitting.run(self._capacity)
        self._features = features._replace(weighting=weighting)
        self._name_rows([lessons[row] for row in kept])

    def learn(self, lesson: Lesson) -> None:
        for label in lesson.labels:
            self._columns.setdefault(label, len(self._columns))
        vector = self._bank.add(lesson.text) if self._bank else _NO_VECTOR
        point = self._features.points([words(lesson.text)], vector[None])
        self._regression.add(point, targets_of([lesson], self._columns)[0])
        self._explainer.add(len(self._regression) - 1, lesson, point.terms[0])

    def forget(self, key: str) -> None:
        self._explainer.remove(key)

    def rank(self, texts: Sequence[str], among: Container[str], best: int) -> Iterator[list[Candidate]]:
        labels = [label for label in self._columns if label in among and self._explainer.knows(label)]
        if not labels:
            yield from ([] for _ in texts)
            return
        columns, explain = [self._columns[label] for label in labels], self._explainer.explain
        vectors = self._bank.encoder.encode_all(texts) if self._bank else repeat(_NO_VECTOR)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            block = [words(text) for text in texts[start : start + _TEXTS_AT_ONCE]]
            # The words come first, so that the encoder has that much longer on its own thread.
            similarities = self._regression.by_terms(self._features.terms(block))
            centred = self._features.centred(np.array(list(islice(vectors, len(block)))))
            similarities += self._regression.by_vectors(centred)
            chances = self._calibration.probabilities(self._regression.outputs(similarities))[:, columns]
            for text_words, likeness, chance in zip(block, similarities, chances, strict=True):
                word_ids = {word: word_id(word) for word in text_words}
                yield [
                    Candidate(labels[n], round(chance.item(n), 6), explain(labels[n], word_ids, likeness))
                    for n in np.argsort(-chance, kind="stable")[:best].tolist()
                ]

    def dump(self) -> Arrays:
        keys = {row: key for key, (row, _) in self._explainer.lessons.items()}
        return {
            **self._regression.dump(),
            "keys": np.array([keys.get(row, "") for row in range(len(self._regression))], str),
            "labels": np.array(list(self._columns)),
            "idf": self._features.weighting.idf,
            "weights": self._features.weighting.weights,
            "centre": self._features.centre,
            "calibration": self._calibration.weights,
        }

    def load(self, arrays: Arrays, lessons: Mapping[str, Lesson]) -> None:
        self._columns = {label: column for column, label in enumerate(arrays["labels"].tolist())}
        self._features = Features(Weighting(arrays["idf"], arrays["weights"]), arrays["centre"])
        self._regression, self._calibration = Regression.load(arrays), Calibration(arrays["calibration"])
        self._name_rows([lessons.get(key) for key in arrays["keys"].tolist()])

    def _name_rows(self, lessons: Sequence[Lesson | None]) -> None:
        self._explainer = Explainer(self._features.weighting)
        for row, (lesson, terms) in enumerate(zip(lessons, self._regression.terms, strict=True)):
            if lesson:
                self._explainer.add(row, lesson, terms)
