"""Keeps the rows of the shelf in step with an FAQ's entries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replydesk.faq.protocol import Abbreviations, Entry
from replydesk.faq.reading import Decoder
from replydesk.faq.shelf import Shelf
from replydesk.learn.encoder import Encoder
from replydesk.learn.vectors import VectorBank


class Card(NamedTuple):
    """An entry, with the words of each of its questions and of its text. Its rows are in that order."""

    entry: Entry
    first_row: int
    texts: list[list[str]]
    answer_words: frozenset[str]

    @property
    def answer_row(self) -> int:
        return self.first_row + len(self.entry.questions)


class Catalogue:
    def __init__(self, bank: VectorBank | None, abbreviations: Abbreviations) -> None:
        self._bank, self.abbreviations = bank, abbreviations
        self.shelf = Shelf(bank.encoder.width if bank else 0)
        self.cards: list[Card] = []
        """By row."""
        self._current: dict[Entry, Card] = {}
        self._decoders: dict[str, Decoder] = {}

    @property
    def encoder(self) -> Encoder | None:
        return self._bank.encoder if self._bank else None

    def __len__(self) -> int:
        return len(self._current)

    @property
    def is_mostly_gone(self) -> bool:
        return len(self.cards) > 2 * sum(len(card.texts) for card in self._current.values())

    def decoder(self, language: str) -> Decoder:
        if language not in self._decoders:
            self._decoders[language] = Decoder(language, self.abbreviations.get(language, {}))
        return self._decoders[language]

    def update(self, entries: Sequence[Entry]) -> None:
        wanted = dict.fromkeys(entries)
        gone = [self._current.pop(entry) for entry in self._current.keys() - wanted]
        new = [entry for entry in wanted if entry not in self._current]
        if not gone and not new:
            return
        texts = [text for entry in new for text in entry.encoded]
        vectors = self._bank.vectors_of(texts) if self._bank else np.empty((len(texts), 0), np.float16)
        vectors[[not text for text in texts]] = 0
        for card in gone:
            for words in card.texts:
                self.decoder(card.entry.language).remove(words)
        rows = [row for card in gone for row in range(card.first_row, card.answer_row + 1)]
        self.shelf.change(rows, [words for entry in new for words in self._add(entry).texts], vectors)

    def _add(self, entry: Entry) -> Card:
        texts = list(map(self.decoder(entry.language).add, (*entry.questions, entry.text)))
        card = self._current[entry] = Card(entry, len(self.cards), texts, frozenset(texts[-1]))
        self.cards += [card] * len(texts)
        return card
