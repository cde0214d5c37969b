"""How like a reply is to the answers' texts, and a customer's message to their questions."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from replydesk.discover.recognition.reading import roots
from replydesk.learn.encoder import load_fast_encoder
from replydesk.learn.protocol import Floats
from replydesk.playbook import Playbook
from replydesk.text.words import words

# Only the nearest by words are encoded, so that a desk of thousands of answers waits no longer than one of ten.
_SHORTLIST = 12
_WEIGHT_OF_MEANING = 0.6


class Entry(NamedTuple):
    answer: str
    text: str
    language: str | None


class Likeness:
    def __init__(self, entries: Iterable[Entry], model: str) -> None:
        self._entries = [each for each in entries if _roots(each.text, each.language)]
        self._answers = np.array([each.answer for each in self._entries], object)
        self._encoder = encoder = load_fast_encoder(model)
        self._vector = cache(encoder.encode) if encoder else None
        self._words = TfidfVectorizer(analyzer=list, binary=True, norm=None)
        if self._entries:
            weights = self._words.fit_transform(_roots(each.text, each.language) for each in self._entries)
            self._weights = weights.multiply(1 / np.sqrt(weights.power(2).sum(axis=1))).tocsr()

    def to(self, text: str, language: str | None, including: str | None = None) -> dict[str, float]:
        """The nearest answers, best first, each with a likeness of up to 1."""
        if not self._entries:
            return {}
        shared = self._shared_words(set(_roots(text, language)))
        order = np.argsort(-shared, kind="stable")
        nearest = np.union1d(order[:_SHORTLIST], order[self._answers[order] == including][:_SHORTLIST])
        scores, entries = shared[nearest], [self._entries[number] for number in nearest]
        if self._encoder and self._vector:
            vectors = np.array([self._vector(each.text) for each in entries], np.float32)
            scores = scores + _WEIGHT_OF_MEANING * (vectors @ self._encoder.encode(text) - scores)
        best: dict[str, float] = {}
        for number in np.argsort(-scores, kind="stable"):
            best.setdefault(entries[number].answer, float(scores[number]))
        return best

    def _shared_words(self, own: set[str]) -> Floats:
        """A cosine in which unknown words count as the rarest: they are what sets a reply apart from every text."""
        weights = self._words.transform([own])
        length = np.sqrt(weights.power(2).sum() + (len(own) - weights.nnz) * self._words.idf_.max() ** 2)
        cosines: Floats = (self._weights @ weights.T).toarray().ravel() / (length or 1)
        return cosines


def texts_of(playbook: Playbook) -> list[Entry]:
    return [
        Entry(id_, text, language)
        for id_, answer in playbook.answers.items()
        for language, variant in answer.variants.items()
        for text in (variant.text, variant.sms)
    ]


def questions_of(playbook: Playbook) -> Iterator[Entry]:
    """An answer without questions is known by its id, such as card-arrival."""
    for id_, answer in playbook.answers.items():
        for language, variant in answer.variants.items():
            yield from (Entry(id_, question, language) for question in variant.questions)
        if not answer.questions:
            yield Entry(id_, " ".join(words(id_)), None)


def _roots(text: str, language: str | None) -> list[str]:
    return roots(words(text), language)
