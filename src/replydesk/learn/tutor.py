"""Keeps a learner in step with a changing set of lessons."""

from collections.abc import Callable, Collection

import numpy as np

from replydesk.learn.cache import Cache
from replydesk.learn.encoder import load_encoder
from replydesk.learn.learner import CAPACITY, KernelLearner
from replydesk.learn.protocol import Learner, Lesson
from replydesk.learn.vectors import VectorBank
from replydesk.records import digest

_MODEL_FORMAT = "4"
_CHANGES_PER_REFIT = 0.2

_Change = Lesson | str
"""A lesson to learn, or the key of one to forget."""


class Tutor:
    """Changes are only noted; the work is done when the learner is wanted.

    When to refit depends on the changes alone. So the learner is the same whether it saw them one by one,
    all at once, or came from the cache.
    """

    def __init__(
        self,
        cache: Cache,
        name: str = "answers",
        make: Callable[[], Learner] | None = None,
        clean: Callable[[str], str] = str,
    ) -> None:
        """`make` gives another learner than the default. One whose `dump` is empty is never cached.

        A message's text is passed through `clean` only when it is learned, so a start from the cache is spared that.
        """
        self._cache, self._name, self._make, self._clean = cache, name, make, clean
        self._fitted: dict[str, Lesson] = {}
        self._changes: list[_Change] = []
        self._stamps = [""]
        """A digest of the whole history at the last refit, and after each change since."""
        self._learner: Learner | None = None
        self._model = self._version = self._saved = ""
        self._done: int | None = None
        """How many of the changes the learner has had, or None if it is due a refit."""

    def teach(self, lesson: Lesson) -> None:
        self._note(lesson, lesson.key, lesson.text, *lesson.labels)

    def forget(self, key: str) -> None:
        """Without a refit, so the lesson fades only at the next one."""
        self._note(key, key)

    def _note(self, change: _Change, *content: str) -> None:
        self._changes.append(change)
        self._stamps.append(digest(self._stamps[-1], *content))
        if len(self._changes) > _CHANGES_PER_REFIT * min(len(self._fitted), CAPACITY):
            self.refit()

    def refit(self, without: Collection[str] = ()) -> None:
        """Start afresh from all lessons but those with the given keys, which leave no trace."""
        _merge(self._fitted, self._changes)
        for key in without:
            del self._fitted[key]
        self._changes, self._stamps, self._done = [], [digest(self._stamps[-1], *without)], None

    def learner(self, model: str) -> Learner:
        """The learner on this encoder, up to date."""
        if self._learner is None or model != self._model:
            encoder = None if self._make else load_encoder(model)
            bank = VectorBank(encoder, self._cache, f"{self._name}-vectors") if encoder else None
            self._learner = self._make() if self._make else KernelLearner(bank)
            self._model, self._done, self._saved = model, None, ""
            self._version = digest(_MODEL_FORMAT, encoder.version if encoder else "")
        unsaved = False
        if self._done is None and not self._make:
            self._done = self._restore(self._learner)
        if self._done is None:
            self._learner.fit(list(map(self._cleaned, self._fitted.values())))
            self._done, unsaved = 0, bool(self._fitted)
        for change in self._changes[self._done :]:
            if isinstance(change, str):
                self._learner.forget(change)
            else:
                self._learner.learn(self._cleaned(change))
            self._done += 1
        if unsaved:
            self.save()
        return self._learner

    def save(self) -> None:
        if self._cache.folder and self._learner and self._done is not None and self._stamps[self._done] != self._saved:
            self._saved = self._stamps[self._done]
            if arrays := self._learner.dump():
                self._cache.write(self._name, {**arrays, "stamp": np.array([self._version, self._saved])})

    def _cleaned(self, lesson: Lesson) -> Lesson:
        return lesson._replace(text=self._clean(lesson.text)) if lesson.message_id else lesson

    def _restore(self, learner: Learner) -> int | None:
        saved = self._cache.read(self._name)
        version, stamp = saved["stamp"].tolist() if saved else ("", "")
        if version != self._version or stamp not in self._stamps:
            return None
        done, self._saved = self._stamps.index(stamp), stamp
        learner.load(saved, _merge(dict(self._fitted), self._changes[:done]))
        return done


def _merge(lessons: dict[str, Lesson], changes: list[_Change]) -> dict[str, Lesson]:
    for change in changes:
        lessons.pop(change if isinstance(change, str) else change.key, None)  # The newest lessons come last.
        if isinstance(change, Lesson):
            lessons[change.key] = change
    return lessons
