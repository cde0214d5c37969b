"""How well each entry fits a message, and how likely the best ones are to be right."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from replydesk.faq.catalogue import Catalogue
from replydesk.faq.doubts import benefit_of_doubt
from replydesk.faq.overlap import Overlap
from replydesk.faq.passages import Passage
from replydesk.learn.protocol import Floats
from replydesk.text.words import question_key


class _Weights(NamedTuple):
    letters: float
    as_written: float
    as_read: float
    answer: float
    shared: float
    swapped: float
    in_answer: float
    nothing_fits: float


_WITH_ENCODER = _Weights(3, 9, 11, 9, 2, -0.15, 9, 6.5)
_WORDS_ALONE = _Weights(11, 0, 0, 0, 3, -0.2, 14, 5.5)
_UNRELATED_ANSWER = 0.25
_SHARE_OF_WHOLE = 0.25
_CLOSELY_COMPARED = 12
# A question must stand out from the next few. In a large FAQ, many are somewhat like any message.
_CROWD, _PER_CROWD, _UNRELATED_FIT = 5, 0.8, 3


class Hit(NamedTuple):
    id: str
    fit: float
    similarity: float
    question: str
    passage: Passage
    overlap: Overlap

    @property
    def benefit_of_doubt(self) -> float:
        return benefit_of_doubt(self.question, self.passage.reading.tokens, self.overlap, self.similarity)


class Search:
    """For one message. Each passage has a row in `vectors` for each of its texts."""

    def __init__(self, catalogue: Catalogue, passages: Sequence[Passage], vectors: Sequence[Floats]) -> None:
        self._catalogue, self._passages, self._vectors = catalogue, passages, vectors
        self._weights = _WITH_ENCODER if catalogue.shelf.vectors.size else _WORDS_ALONE

    def best(self, count: int) -> list[tuple[Hit, float]]:
        """Answers compete with each other and with "nothing fits". Those with the same question count as one."""
        hits: dict[str, Hit] = {}
        for hit in sorted(self._hits(), key=lambda hit: (-round(hit.fit, 3), hit.id)):
            hits.setdefault(hit.id, hit)
        fits = sorted({question_key(hit.question): hit.fit for hit in reversed(hits.values())}.values(), reverse=True)
        crowd = sum([*fits[1:], *[_UNRELATED_FIT] * _CROWD][:_CROWD]) / _CROWD
        top = max(fits, default=0)
        total = sum(math.exp(fit - top) for fit in (*fits, self._weights.nothing_fits + _PER_CROWD * crowd))
        chances = [
            (hit, math.exp(hit.fit - top) / total * hit.benefit_of_doubt) for hit in islice(hits.values(), count)
        ]
        return sorted(chances, key=lambda pair: -round(pair[1], 3))

    def _hits(self) -> Iterator[Hit]:
        if not self._passages:
            return
        shelf, cards, weights = self._catalogue.shelf, self._catalogue.cards, self._weights
        cosines = np.array([shelf.cosines(each.reading.words) for each in self._passages])
        as_written, as_read = (np.array([each[which] for each in self._vectors]) for which in (0, -1))
        found = np.concatenate(list(map(shelf.nearest, cosines, as_read))).tolist()
        rows = sorted({cards[row].first_row if row == cards[row].answer_row else row for row in found})
        answer_rows = [cards[row].answer_row for row in rows]
        questions, answers = (shelf.vectors[each].astype(np.float32).T for each in (rows, answer_rows))
        alike = weights.letters * np.sqrt(cosines[:, rows])
        alike += (weights.as_written * as_written + weights.as_read * as_read) @ questions
        rough = alike + weights.answer * np.maximum(as_read @ answers - _UNRELATED_ANSWER, 0)
        outlook = (rough + weights.in_answer * np.maximum(cosines[:, rows], cosines[:, answer_rows])).max(axis=0)
        for column in np.argsort(-outlook, kind="stable")[: _CLOSELY_COMPARED + len(self._passages)].tolist():
            yield self._compare(rows[column], rough[:, column].tolist(), alike[:, column] / sum(weights[:3]))

    def _compare(self, row: int, rough_fits: list[float], similarities: Floats) -> Hit:
        card = self._catalogue.cards[row]
        number, weigh = row - card.first_row, self._catalogue.decoder(card.entry.language).stock.weight
        question = {word: weigh(word) for word in card.texts[number]}
        overlaps = [each.reading.overlap(question, card.answer_words) for each in self._passages]
        fits = [fit + self._by_words(each) for fit, each in zip(rough_fits, overlaps, strict=True)]
        best = fits.index(max(fits))
        fit = _SHARE_OF_WHOLE * fits[0] + (1 - _SHARE_OF_WHOLE) * fits[best]
        text = card.entry.questions[number]
        return Hit(card.entry.id, fit, similarities.item(best), text, self._passages[best], overlaps[best])

    def _by_words(self, overlap: Overlap) -> float:
        weights = self._weights
        shared = weights.shared * math.sqrt(overlap.shared)
        return shared + weights.swapped * overlap.swapped + weights.in_answer * overlap.in_answer
