"""How well each entry matches a text, and how likely the best ones are to be right."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from replydesk.faq.catalogue import Catalogue
from replydesk.faq.doubts import benefit_of_doubt
from replydesk.faq.overlap import Overlap, Reading
from replydesk.faq.reading import Decoder
from replydesk.learn.protocol import Floats
from replydesk.learn.weights import FARTHEST, probability, tables
from replydesk.text.words import question_key, words

_MOST_WORDS = 250
# The shares of noisy words from which a second pass of the encoder pays, and at which it understands no more.
_NOISE_WORTH_ENCODING, _UTTER_NOISE = 0.08, 0.33
# Comparing word by word is slow. The runs of characters stand in for it in choosing the questions to compare.
_CLOSELY_COMPARED, _LETTERS_FOR_WORDS = 12, 6
_CROWD = 5


class ReadQuery(NamedTuple):
    reading: Reading
    texts: tuple[str, ...]
    """For the encoder: as it was written and, if it is noisy, as it was read."""
    obscurity: float
    """From 0 for clean English, which encoders know best, to 1 for a noisy text or another language."""


def read_query(text: str, decoder: Decoder) -> ReadQuery:
    reading = Reading(decoder.read(words(text)[:_MOST_WORDS]))
    noise = sum(token.written != token.meant for token in reading.tokens) / max(len(reading.tokens), 1)
    obscurity = min(noise / _UTTER_NOISE, 1) if decoder.language == "en" else 1
    as_read = [" ".join(reading.words) + "?" * ("?" in text)] if noise > _NOISE_WORTH_ENCODING else []
    return ReadQuery(reading, (text, *as_read), obscurity)


class Likeness(NamedTuple):
    """The features by which questions are ranked."""

    letters: float
    """The root of the TF-IDF cosine with the question."""
    letters_of_text: float
    """The cosine itself with the answer's text: a root would make much of one shared "the"."""
    as_read: float
    """The encoder's cosine with the question."""
    at_best: float
    """The same for the query as it was written, if that is higher: a reading may be wrong."""
    with_text: float
    """The same for the question with the answer's text."""
    shared: float
    covered: float
    swapped: float


class Prominence(NamedTuple):
    """The features that say whether the best question is right. The more there are, the more are alike by chance."""

    bias: float
    best: float
    copied: float
    """Near 1 only where the query is much the same as the question."""
    lead: float
    """The log odds of the best against all the others."""
    crowd: float
    """The mean match of the next five."""
    lacking: float
    """The share of those five that the FAQ is too small to have."""
    log_size: float
    log_words: float
    obscurity: float


class Hit(NamedTuple):
    id: str
    match: float
    likeness: Likeness
    similarity: float
    question: str
    overlap: Overlap


class Search:
    """For one query. `vectors` has a row for each of its texts."""

    def __init__(self, catalogue: Catalogue, query: ReadQuery, vectors: Floats) -> None:
        self._catalogue, self.query, self._vectors = catalogue, query, vectors
        self._variant = "encoder" if catalogue.encoder else "words"
        clear, obscure = ([*tables()[f"likeness-{self._variant}-{kind}"].values()] for kind in ("clear", "obscure"))
        self._weights = (1 - query.obscurity) * np.array(clear) + query.obscurity * np.array(obscure)
        by_answer: dict[str, Hit] = {}
        for hit in sorted(self._compared(), key=lambda hit: (-round(hit.match, 3), hit.id)):
            by_answer.setdefault(hit.id, hit)
        self.hits = list(by_answer.values())

    def best(self, count: int) -> list[tuple[Hit, float]]:
        """With the probability of each."""
        if not (best := self.hits[:count]):
            return []
        of_top = probability(f"prominence-{self._variant}", self.prominence())
        # What casts doubt on a question casts no less on those that match worse.
        benefits = accumulate(map(self.benefit_of_doubt, best), min)
        top = self._distinct_matches()[0]
        shares = (math.exp(hit.match - top) if hit.question != best[0].question else 1 for hit in best)
        return [(hit, of_top * share * each) for hit, share, each in zip(best, shares, benefits, strict=True)]

    def benefit_of_doubt(self, hit: Hit) -> float:
        return benefit_of_doubt(hit.question, self.query.reading.tokens, hit.overlap, hit.similarity)

    def prominence(self) -> Prominence:
        top, *rivals = self._distinct_matches()
        return Prominence(
            bias=1,
            best=top,
            copied=self.hits[0].likeness.letters ** 2 * self.hits[0].likeness.covered,
            lead=-math.log(math.exp(-FARTHEST) + sum(math.exp(each - top) for each in rivals)),
            crowd=sum(rivals[:_CROWD]) / _CROWD,
            lacking=max(1 - (len(self._catalogue) - 1) / _CROWD, 0),
            log_size=math.log(len(self._catalogue)),
            log_words=math.log(len(self.query.reading.words)),
            obscurity=self.query.obscurity,
        )

    def _distinct_matches(self) -> list[float]:
        """Best first. Answers with the same question do not compete."""
        return sorted({question_key(hit.question): hit.match for hit in reversed(self.hits)}.values(), reverse=True)

    def _compared(self) -> Iterator[Hit]:
        if not self.query.reading.words:
            return
        shelf, cards = self._catalogue.shelf, self._catalogue.cards
        cosines = shelf.cosines(self.query.reading.words)
        found = shelf.nearest(cosines, self._vectors[-1]).tolist()
        rows = sorted({cards[row].first_row if row == cards[row].answer_row else row for row in found})
        answer_rows = [cards[row].answer_row for row in rows]
        questions, with_texts = self._meaning(rows), self._meaning(answer_rows).max(axis=0)
        with_texts = np.where([bool(cards[row].entry.text) for row in rows], with_texts, questions.max(axis=0))
        rough = np.array([cosines[rows] ** 0.5, cosines[answer_rows], questions[-1], questions.max(axis=0), with_texts])
        outlook = self._weights[: len(rough)] @ rough + _LETTERS_FOR_WORDS * cosines[[rows, answer_rows]].max(axis=0)
        for column in np.argsort(-outlook, kind="stable")[:_CLOSELY_COMPARED].tolist():
            yield self._hit(rows[column], rough[:, column].tolist())

    def _meaning(self, rows: list[int]) -> Floats:
        """The cosine of each of the query's texts with each row, scaled so that unrelated texts have 0."""
        floor = self._catalogue.encoder.unrelated if self._catalogue.encoder else 0
        cosines: Floats = self._vectors @ self._catalogue.shelf.vectors[rows].astype(np.float32).T
        return (cosines - floor) / (1 - floor)

    def _hit(self, row: int, rough: Sequence[float]) -> Hit:
        card = self._catalogue.cards[row]
        number, weigh = row - card.first_row, self._catalogue.decoder(card.entry.language).stock.weight
        overlap = self.query.reading.overlap({word: weigh(word) for word in card.texts[number]}, card.answer_words)
        likeness = Likeness._make((*rough, math.sqrt(overlap.shared), overlap.covered, overlap.swapped))
        similarity = (likeness.letters + likeness.at_best) / 2 if self._catalogue.encoder else likeness.letters
        match = float(self._weights @ likeness)
        return Hit(card.entry.id, match, likeness, max(similarity, 0), card.entry.questions[number], overlap)
