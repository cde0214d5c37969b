"""How well each entry fits a message, and how likely the best ones are to be right."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

import numpy as np

from replydesk.faq.catalogue import Catalogue
from replydesk.faq.doubts import benefit_of_doubt
from replydesk.faq.overlap import Overlap
from replydesk.faq.passages import Passage
from replydesk.faq.weights import WORDS_ALONE, with_encoder
from replydesk.learn.protocol import Floats
from replydesk.text.words import question_key

# An answer's text counts only where it is nearly as like the query as its question is.
_ANSWER_MARGIN = 0.2
_SHARE_OF_WHOLE = 0.4
_CLOSELY_COMPARED, _PER_LETTERS_IN_OUTLOOK = 12, 6
_CROWD, _UNRELATED_FIT = 5, 3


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
        obscurity = max((each.obscurity for each in passages), default=0)
        self._weights, self._odds = with_encoder(obscurity) if catalogue.shelf.vectors.size else WORDS_ALONE

    def best(self, count: int) -> list[tuple[Hit, float]]:
        """With the chance of each. Answers with the same question do not compete."""
        hits: dict[str, Hit] = {}
        for hit in sorted(self._hits(), key=lambda hit: (-round(hit.fit, 3), hit.id)):
            hits.setdefault(hit.id, hit)
        fits = {question_key(hit.question): hit.fit for hit in reversed(hits.values())}.values()
        top, *rivals = sorted(fits, reverse=True) or [0]
        crowd = fmean([*rivals, *[_UNRELATED_FIT] * _CROWD][:_CROWD])
        of_top = self._odds.chance(top, crowd, len(self._catalogue)) / (1 + sum(math.exp(fit - top) for fit in rivals))
        best = list(hits.values())[:count]
        # What casts doubt on a question casts no less on those that fit worse.
        benefits = accumulate((hit.benefit_of_doubt for hit in best), min)
        return [(hit, of_top * math.exp(hit.fit - top) * each) for hit, each in zip(best, benefits, strict=True)]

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
        alike += weights.as_read * as_read @ questions
        alike += weights.at_best * np.maximum(as_read @ questions, as_written @ questions)
        rough = alike + weights.answer * np.maximum(as_read @ (answers - questions) + _ANSWER_MARGIN, 0)
        outlook = (rough + _PER_LETTERS_IN_OUTLOOK * np.maximum(cosines[:, rows], cosines[:, answer_rows])).max(axis=0)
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
        shared = math.sqrt(overlap.shared)
        return self._weights.shared * shared + self._weights.swapped * overlap.swapped
