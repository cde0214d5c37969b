"""Reads a noisy text in the words of an FAQ."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from replydesk.faq.stock import START, Stock
from replydesk.text.abbreviations import Shorthand
from replydesk.text.vocabulary import Vocabulary
from replydesk.text.words import words

# Costs, beside those of noise. A longer word bears more noise before it could be another.
_OF_A_GUESS, _OF_A_CORRECTION, _OF_DOUBTING_A_REAL_WORD, _TOLERANCE = 0.2, 0.3, 1.7, 0.85
# Odds: a reading gains by its frequency and by the word before it, and loses by its cost.
_PER_ZIPF, _PER_ATTRACTION, _FOR_AS_WRITTEN, _OF_AN_UNKNOWN_WORD = 0.3, 0.5, 0.3, -0.05
_INFLECTED, _LEAST_LIKENESS, _OPTIONS = 0.9, 0.15, 6
_WORDS_REMEMBERED = 1 << 15


class Token(NamedTuple):
    written: str
    meant: str
    weight: float
    senses: Mapping[str, float]
    """The words that it may stand for, each with a likeness of up to 1."""


class _Word(NamedTuple):
    odds: dict[str, float]
    senses: dict[str, float]


class Decoder:
    def __init__(self, language: str, abbreviations: Mapping[str, str]) -> None:
        self.language = language
        self.stock, self._shorthand = Stock(Vocabulary(language)), Shorthand(language, abbreviations)
        self._word = lru_cache(_WORDS_REMEMBERED)(self._weigh_word)

    def add(self, text: str) -> list[str]:
        """Take in a text of the FAQ. Gives its words, with abbreviations written out."""
        self.stock.add(written_out := self._shorthand.expand_all(words(text)))
        self._word.cache_clear()
        return written_out

    def remove(self, written_out: Sequence[str]) -> None:
        self.stock.remove(written_out)
        self._word.cache_clear()

    def read(self, tokens: Sequence[str]) -> list[Token]:
        found = list(self._words(tokens))
        return [
            Token(written, meant, self.stock.weight(meant), word.senses)
            for (written, word), meant in zip(found, self._likeliest([word for _, word in found]), strict=True)
        ]

    def _words(self, tokens: Sequence[str]) -> Iterator[tuple[str, _Word]]:
        for written, meant in self._shorthand.expansions(tokens):
            for word in meant:
                yield " ".join(written), self._word(word)

    def _likeliest(self, found: list[_Word]) -> tuple[str, ...]:
        """The best path through the words' readings, by Viterbi's algorithm."""
        attraction = self.stock.attraction
        paths: list[tuple[float, tuple[str, ...]]] = [(0, (START,))]
        for word in found:
            longer = []
            for meant, odds in word.odds.items():
                score, path = max([(sum_ + _PER_ATTRACTION * attraction(way[-1], meant), way) for sum_, way in paths])
                longer.append((score + odds, (*path, meant)))
            paths = longer
        return max(paths)[1][1:]

    def _weigh_word(self, word: str) -> _Word:
        stock, vocabulary = self.stock, self.stock.vocabulary
        realness = min(max(vocabulary.zipf(word) - 2, 0) / 2, 1) if len(word) > 1 and vocabulary.is_word(word) else 0
        costs = {
            meant: cost for meant, cost in self._costs(word, realness).items() if cost < -math.log(_LEAST_LIKENESS)
        }
        odds = {meant: _PER_ZIPF * max(stock.zipf(meant), vocabulary.zipf(meant) - 1) - costs[meant] for meant in costs}
        odds[word] = _OF_AN_UNKNOWN_WORD
        if realness or word in stock.counts:
            odds[word] = _PER_ZIPF * max(stock.zipf(word), vocabulary.zipf(word)) + _FOR_AS_WRITTEN
        best = sorted(odds, key=lambda meant: (-odds[meant], meant))[:_OPTIONS]
        senses = {meant: math.exp(-cost) for meant, cost in costs.items()} | {word: 1}
        for base in (word, best[0]):
            for form in stock.inflections(base):
                senses[form] = max(senses.get(form, 0), _INFLECTED * senses[base])
        return _Word({meant: odds[meant] for meant in best if odds[meant] > odds[best[0]] - 1}, senses)

    def _costs(self, word: str, realness: float) -> dict[str, float]:
        noises = {} if word.isdigit() else self.stock.sounds.near(word)
        tolerance = _TOLERANCE * len(word) ** 0.5
        costs = {meant: (noise + _OF_DOUBTING_A_REAL_WORD * realness) / tolerance for meant, noise in noises.items()}
        costs |= dict.fromkeys(self._shorthand.guesses(word), _OF_A_GUESS)
        corrected = self.stock.vocabulary.correct(word)
        return costs | {corrected: min(_OF_A_CORRECTION, costs.get(corrected, math.inf))}
