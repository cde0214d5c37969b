"""Says why a label suits a text, in terms that a person can check."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from replydesk.learn.lexical import FIRST_PAIR, Terms, Weighting
from replydesk.learn.protocol import Floats, Integers, Lesson
from replydesk.records import DecidingWords, Evidence, NearExample, NearQuestion

_NEAREST = 3
_MOST_WORDS = 5
_LEAST_LIFT = 2


class _Profile(NamedTuple):
    lessons: list[Lesson]
    rows: Integers
    word_weights: dict[int, float]


class Explainer:
    def __init__(self, weighting: Weighting) -> None:
        self._weighting = weighting
        self.lessons: dict[str, tuple[int, Lesson]] = {}
        self._members: defaultdict[str, dict[int, tuple[Lesson, Terms]]] = defaultdict(dict)
        self._profiles: dict[str, _Profile] = {}

    def add(self, row: int, lesson: Lesson, terms: Terms) -> None:
        """The lesson takes the place of any with the same key."""
        self.remove(lesson.key)
        self.lessons[lesson.key] = row, lesson
        for label in lesson.labels_or_none:
            self._members[label][row] = lesson, terms
            self._profiles.pop(label, None)

    def remove(self, key: str) -> None:
        if key in self.lessons:
            row, lesson = self.lessons.pop(key)
            for label in lesson.labels_or_none:
                del self._members[label][row]
                self._profiles.pop(label, None)

    def knows(self, label: str) -> bool:
        return bool(self._members.get(label))

    def explain(self, label: str, word_ids: dict[str, int], similarities: Floats) -> list[Evidence]:
        if label not in self._profiles:
            self._profiles[label] = self._profile(label)
        lessons, rows, weights = self._profiles[label]
        likeness = similarities[rows]
        evidence: list[Evidence] = []
        for place in likeness.argsort()[: -_NEAREST - 1 : -1].tolist():
            lesson, similarity = lessons[place], round(likeness.item(place), 3)
            evidence.append(
                NearExample(lesson.message_id, similarity)
                if lesson.message_id
                else NearQuestion(lesson.text, similarity)
            )
        if typical := sorted((-weights[id_], word) for word, id_ in word_ids.items() if id_ in weights):
            evidence.append(DecidingWords([word for _, word in typical[:_MOST_WORDS]]))
        return evidence

    def _profile(self, label: str) -> _Profile:
        """A word weighs by how often the label's lessons use it, and how much more than lessons in general."""
        members = self._members[label]
        ids = np.concatenate([terms.ids for _, terms in members.values()])
        words, counts = np.unique(ids[ids < FIRST_PAIR], return_counts=True)
        share = counts / len(members)
        lift = share * np.exp(self._weighting.idf[words] - 1)
        telling = lift >= _LEAST_LIFT
        weights = dict(zip(words[telling].tolist(), (share * np.log(lift))[telling].tolist(), strict=True))
        return _Profile([lesson for lesson, _ in members.values()], np.array(list(members)), weights)
