"""The words of an FAQ in one language: how common they are, and which follow which."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from replydesk.faq.noise import SoundIndex
from replydesk.text.vocabulary import Vocabulary

START = ""
"""Stands before a text's first word."""

# The language at large counts for as much as this many words of the FAQ, so a small FAQ has sound weights too.
_WORDS_OF_GENERAL_USE = 10_000
_WEIGHTLESS_ZIPF, _LEAST_WEIGHT, _MOST_WEIGHT = 7.5, 0.1, 6.0
_PAIR_TRUST = 3


class Stock:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.counts: Counter[str] = Counter()
        self.sounds = SoundIndex()
        """The FAQ's words, and the language's common ones."""
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._total = 0
        self._families: defaultdict[str, set[str]] = defaultdict(set)
        self._weights: dict[str, float] = {}
        self._common = frozenset(common := vocabulary.common_words())
        for word in common:
            self.sounds.add(word)

    def add(self, words: Sequence[str]) -> None:
        for word in dict.fromkeys(each for each in words if each not in self.counts):
            for family in self.vocabulary.families(word):
                self._families[family].add(word)
            if word not in self._common:
                self.sounds.add(word)
        self.counts.update(words)
        self._pairs.update(pairwise((START, *words)))
        self._total += len(words)
        self._weights.clear()

    def remove(self, words: Sequence[str]) -> None:
        self.counts.subtract(words)
        self._pairs.subtract(pairwise((START, *words)))
        self._total -= len(words)
        self._weights.clear()
        for word in {each for each in words if not self.counts[each]}:
            del self.counts[word]
            for family in self.vocabulary.families(word):
                self._families[family].remove(word)
            if word not in self._common:
                self.sounds.remove(word)

    def inflections(self, word: str) -> set[str]:
        return {form for family in self.vocabulary.families(word) for form in self._families.get(family, ())}

    def zipf(self, word: str, left_out: int = 0) -> float:
        """The logarithm of its uses in a billion words of texts like the FAQ's."""
        uses = max(self.counts[word] - left_out, 0)
        general_uses = _WORDS_OF_GENERAL_USE * 10 ** (self.vocabulary.zipf(word) - 9)
        return 9 + math.log10((uses + general_uses) / (self._total + _WORDS_OF_GENERAL_USE))

    def weight(self, word: str) -> float:
        """How much a word tells: about 0 for "the", and 6 for one that is never used elsewhere."""
        if word in self._weights:
            return self._weights[word]
        weight = min(max(_WEIGHTLESS_ZIPF - self.zipf(word, left_out=1), _LEAST_WEIGHT), _MOST_WEIGHT)
        if word in self.counts:
            self._weights[word] = weight
        return weight

    def attraction(self, first: str, second: str) -> float:
        """The logarithm of how much more often than by chance the second word follows the first."""
        if not (count := self._pairs.get((first, second))):
            return 0
        by_chance = self.counts[first] * self.counts[second] / self._total
        return math.log10(1 + _PAIR_TRUST * count / (1 + _PAIR_TRUST * by_chance))
