"""The online learner: for each language, paragraph vectors and a classifier on them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import normalize

from replydesk.baselines.baseline import Baseline, targets_of
from replydesk.baselines.calibration import Flags, Scale, calibrate
from replydesk.baselines.options import Options
from replydesk.baselines.paragraphs.pretraining import starting_vectors, without_html
from replydesk.baselines.paragraphs.scw import SoftConfidenceWeighted
from replydesk.baselines.paragraphs.vectors import load_doc2vec
from replydesk.baselines.terms import language_of, terms
from replydesk.errors import DeskError
from replydesk.learn.protocol import Floats, Lesson

_PASSES = 10
_ONLINE_PACE = 0.3
"""At full pace, the vectors drift away from those that the classifier learned on."""
_USUAL_SCALE = Scale(exclusive=True, slope=10)


class ParagraphLearner(Baseline):
    def __init__(self, options: Options, languages: Sequence[str], seed: int) -> None:
        load_doc2vec()
        if options.vectors and not options.vectors.is_dir():
            raise DeskError(f"{options.vectors} is no folder; pre-train vectors there, or leave out the option vectors")
        self._options, self._languages, self._seed = options, languages, seed

    def fit(self, lessons: Sequence[Lesson]) -> None:
        super().fit(lessons)
        self._models: dict[str | None, _Model] = {}
        kept = list(self._lessons.values())
        for language, texts in self._read([lesson.text for lesson in kept]).items():
            self._models[language] = _Model(language, self._options, self._seed)
            self._models[language].fit(list(texts.values()), [kept[row] for row in texts])

    def learn(self, lesson: Lesson) -> None:
        super().learn(lesson)
        for language, texts in self._read([lesson.text]).items():
            if language not in self._models:
                self._models[language] = _Model(language, self._options, self._seed)
            self._models[language].learn(texts[0], lesson)

    def _scores(self, texts: Sequence[str], labels: list[str]) -> Floats:
        scores = np.zeros((len(texts), len(labels)))
        for language, own in self._read(texts).items():
            if language in self._models:
                scores[list(own)] = self._models[language].scores(list(own.values()), labels)
        return scores

    def _read(self, texts: Sequence[str]) -> dict[str | None, dict[int, list[str]]]:
        """For each language, the words of its texts by their place."""
        by_language: dict[str | None, dict[int, list[str]]] = defaultdict(dict)
        for row, text in enumerate(map(without_html, texts)):
            language = language_of(text, self._languages)
            by_language[language][row] = terms(text, language, self._options)
        return by_language


class _Model:
    def __init__(self, language: str | None, options: Options, seed: int) -> None:
        self._options, self._seed = options, seed
        self._vectors = starting_vectors(language, options, seed)
        self._centre: Floats = np.zeros(self._vectors.weights.shape[1])
        self._labels: list[str] = []
        self._classifier, self._scale = self._untrained(), _USUAL_SCALE

    def fit(self, texts: Sequence[list[str]], lessons: Sequence[Lesson]) -> None:
        self._vectors.train(texts)
        vectors = self._vectors.infer(texts)
        # All vectors share one large part, which would drown their differences.
        self._centre = normalize(vectors).sum(axis=0) / (len(texts) + 1)
        points, targets = self._points(vectors), self._targets(lessons)

        def try_out(held: Flags) -> Floats:
            return self._trained(points[~held], targets[~held]).margins(points[held])

        self._classifier = self._trained(points, targets)
        self._scale = calibrate(_USUAL_SCALE, targets, try_out, self._seed)

    def learn(self, words: list[str], lesson: Lesson) -> None:
        self._vectors.train([words], _ONLINE_PACE)
        self._classifier.update(self._points(self._vectors.infer([words]))[0], self._targets([lesson])[0])

    def scores(self, texts: Sequence[list[str]], labels: list[str]) -> Floats:
        """A label that this language has no lesson of gets nothing."""
        chances = self._scale.chances(self._classifier.margins(self._points(self._vectors.infer(texts))))
        by_label = dict(zip(self._labels, chances.T, strict=True))
        return np.column_stack([by_label.get(label, np.zeros(len(texts))) for label in labels])

    def _points(self, vectors: Floats) -> Floats:
        points: Floats = normalize(normalize(vectors) - self._centre) * vectors.any(axis=1, keepdims=True)
        return points

    def _targets(self, lessons: Sequence[Lesson]) -> Flags:
        """New labels get the next columns."""
        taught = (label for lesson in lessons for label in lesson.labels_or_none)
        self._labels = list(dict.fromkeys([*self._labels, *taught]))
        return targets_of(lessons, self._labels)

    def _untrained(self) -> SoftConfidenceWeighted:
        assert self._options.C and self._options.eta
        return SoftConfidenceWeighted(len(self._centre), self._options.C, self._options.eta)

    def _trained(self, points: Floats, targets: Flags) -> SoftConfidenceWeighted:
        """In random order, since an import often has its lessons sorted by label."""
        classifier, random = self._untrained(), np.random.default_rng(self._seed)
        for _ in range(_PASSES):
            for row in random.permutation(len(points)):
                classifier.update(points[row], targets[row])
        return classifier
