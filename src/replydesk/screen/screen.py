"""Flags a scored message: by the model's scores, and by its likeness to the sentences that the desk has been shown."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from replydesk.learn.cache import Cache
from replydesk.learn.protocol import Floats
from replydesk.playbook import Category
from replydesk.records import Example, digest
from replydesk.records.flags import CATEGORIES, GRAVE_CATEGORIES, MARKED, NEVER_LAXER, Flag
from replydesk.screen.models import Model, Scored, Thresholds
from replydesk.screen.scoring import ScoredMessage, score_all, screened_text, split_sentences
from replydesk.text.words import question_key

_ROUTINE = ""
_MOST_ABOVE_ROUTINE = 0.15
"""A sentence that scores so much higher than a routine one differs in what matters, however like it the rest is."""


class Screening(NamedTuple):
    flags: Sequence[Flag] = ()
    """One for each category that was found, gravest first."""
    problem: str = ""
    """Why there may be more to find. Such a message is never sent."""


class OwnSentences(NamedTuple):
    """What a sender newly wrote, without courtesies and signature."""

    statements: Collection[str] = ()
    requests: Collection[str] = ()


class _Lesson(NamedTuple):
    """A marked message, or an admin's example."""

    category: str
    sentences: tuple[str, ...]
    own: OwnSentences


class _Shown(NamedTuple):
    """A sentence of a lesson."""

    category: str
    text: str
    scores: Floats
    vector: Floats
    least_cosine: float


class Screen:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._categories: Mapping[str, Category] = {}
        self._marks: dict[str, _Lesson] = {}
        """By message key, oldest first."""
        self._scored: dict[str, Scored] = {}
        self._prepared_for: Model | None = None
        self._shown: list[_Shown] = []
        self._vectors: Floats = np.empty(0)

    def adopt(self, categories: Mapping[str, Category]) -> None:
        if categories != self._categories:
            self._categories, self._prepared_for = categories, None

    def take(self, example: Example, own: OwnSentences) -> None:
        """Call this when the example's mark has changed."""
        self._prepared_for = None
        self._marks.pop(example.message.key, None)
        if example.needs_person is not None:
            sentences = split_sentences(screened_text(example.message))
            self._marks[example.message.key] = _Lesson(MARKED if example.needs_person else _ROUTINE, sentences, own)

    def prepare(self, model: Model) -> None:
        if model is not self._prepared_for:
            texts = ((name, split_sentences(text)) for name, own in self._categories.items() for text in own.examples)
            examples = (_Lesson(name, own, OwnSentences([max(own, key=len)])) for name, own in texts if own)
            lessons = [each for each in (*examples, *self._marks.values()) if each.sentences]
            scored = zip(lessons, self._score(model, [each.sentences for each in lessons]), strict=True)
            self._shown = [shown for each in scored for shown in _shown_by(*each, model.thresholds)]
            self._vectors, self._prepared_for = np.array([each.vector for each in self._shown], np.float32), model

    def flag(self, scored_message: ScoredMessage) -> Screening:
        message, model, sentences, scored, problem = scored_message
        if not scored:
            return Screening((), problem)
        self.prepare(model)
        thresholds = model.thresholds
        scores, alike = self._by_likeness(sentences, scored, thresholds) if self._shown else (scored.scores, [])
        flags = {
            name: Flag(name, sentences[own.argmax()], thresholds.is_grave(name, float(own.max())))
            for name, own, is_held in zip(CATEGORIES, scores.T, scores.max(axis=0) >= thresholds.holds, strict=True)
            if is_held
        }
        for name, sentence in alike:
            is_grave = name in GRAVE_CATEGORIES or self._categories.get(name, Category()).grave
            if name not in flags or is_grave > flags[name].grave:
                flags[name] = Flag(name, sentence, is_grave)
        # Newsletters and spam are full of deaths and lawsuits, and get no automatic reply anyway.
        kept = (each for each in flags.values() if each.raises_alert or message.kind not in ("bulk", "spam"))
        return Screening(sorted(kept, key=lambda each: (not each.raises_alert, not each.goes_first)), problem)

    def _by_likeness(
        self, sentences: Sequence[str], scored: Scored, thresholds: Thresholds
    ) -> tuple[Floats, list[tuple[str, str]]]:
        """The scores that routine marks leave standing; and each category that a sentence is like, with the sentence.

        Where it is like a routine sentence too, the nearer one counts, and of equally near ones the later.
        """
        scores, found = scored.scores.copy(), []
        every = np.einsum("sw,lw->sl", scored.vectors.astype(np.float32), self._vectors).round(2)
        for sentence, own, cosines in zip(sentences, scores, every, strict=True):
            is_routine = False
            for number in sorted(np.flatnonzero(cosines >= thresholds.alike), key=lambda n: (-cosines[n], -n)):
                shown = self._shown[number]
                is_near, is_routine = cosines[number] >= shown.least_cosine, is_routine or shown.category == _ROUTINE
                if is_near and shown.category == _ROUTINE:
                    own[_cleared(sentence, own, shown, thresholds)] = 0
                elif is_near and (not is_routine or shown.category in NEVER_LAXER):
                    found.append((shown.category, sentence))
        return scores, found

    def _score(self, model: Model, messages: Sequence[tuple[str, ...]]) -> list[Scored]:
        """Through the desk's cache, or each start and each undo would wait for all of them."""
        keys = [digest(model.version, *sentences) for sentences in messages]
        if keys and not self._scored and (saved := self._cache.read("screen")):
            parts = (np.split(saved[name], saved["ends"][:-1]) for name in Scored._fields)
            self._scored = dict(zip(saved["keys"].astype(str).tolist(), map(Scored, *parts), strict=True))
        new = {key: sentences for key, sentences in zip(keys, messages, strict=True) if key not in self._scored}
        known = self._scored | dict(zip(new, filter(None, score_all(model, list(new.values()))), strict=True))
        self._scored = {key: known[key] for key in keys}
        if new:
            scores, vectors = zip(*self._scored.values(), strict=True)
            arrays = {"keys": np.array(list(self._scored), bytes), "ends": np.cumsum(list(map(len, scores)))}
            self._cache.write("screen", arrays | {"scores": np.vstack(scores), "vectors": np.vstack(vectors)})
        return [self._scored[key] for key in keys]


def _shown_by(lesson: _Lesson, scored: Scored, thresholds: Thresholds) -> Iterator[_Shown]:
    """All of a routine message is routine. Of any other, nobody has said which sentence it was, so the most suspect
    statement is taken. A request, which routine mail may share, comes second, and holds only what is very like it."""
    rows = list(zip(lesson.sentences, scored.scores, scored.vectors, strict=True))
    if lesson.category == _ROUTINE:
        yield from (_Shown(_ROUTINE, *row, thresholds.same) for row in rows)
        return

    def rank(text: str, scores: Floats) -> tuple[bool, bool, bool, float]:
        is_request = text in lesson.own.requests
        is_telling = text in lesson.own.statements or (is_request and bool((scores >= thresholds.holds).any()))
        return is_telling, is_request, not text.endswith("?"), float(scores.max())

    text, scores, vector = max(rows, key=lambda row: rank(*row[:2]))
    is_telling = rank(text, scores)[0]
    yield _Shown(lesson.category, text, scores, vector, thresholds.alike if is_telling else thresholds.near)


def _cleared(sentence: str, scores: Floats, routine: _Shown, thresholds: Thresholds) -> list[bool]:
    """For each category. "My son died" is very like "My dog died", so a grave flag yields only to the same words."""
    is_same = question_key(sentence) == question_key(routine.text)
    return [
        name not in NEVER_LAXER
        and marked >= least
        and (is_same or (score <= marked + _MOST_ABOVE_ROUTINE and not thresholds.is_grave(name, score)))
        for name, score, marked, least in zip(CATEGORIES, scores, routine.scores, thresholds.holds, strict=True)
    ]
