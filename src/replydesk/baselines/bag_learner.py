"""The learner for the methods that count words."""

from collections.abc import Sequence

from replydesk.baselines.bag import Bag
from replydesk.baselines.baseline import Baseline, targets_of
from replydesk.baselines.options import Options
from replydesk.baselines.task import Method, Scorer, Task, constant
from replydesk.baselines.terms import language_of, terms
from replydesk.learn.protocol import Floats, Lesson

_SHARE_WITH_SEVERAL_LABELS = 0.05
"""Below this share of the lessons, a second label is the exception and labels compete."""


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
