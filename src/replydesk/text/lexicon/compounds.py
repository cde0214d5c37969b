"""Splitting compounds into the words that they are made of."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from replydesk.text.lexicon.automaton import Lexicon
from replydesk.text.lexicon.profile import Compounding, Profile

_SHORTEST_PART = 3
# Nearly any three letters are some rare word, so the shorter a part, the commoner it must be.
_LEAST_ZIPF_BY_LENGTH = {3: 3.8, 4: 3.0, 5: 2.0}
_COST_OF_A_CHANGE = 0.5
_COST_OF_A_PART = 3
_REMEMBERED = 4096


class _Split(NamedTuple):
    score: float
    parts: tuple[str, ...]


class Compounds:
    def __init__(self, profile: Profile, lexicon: Lexicon, own_words: frozenset[str]) -> None:
        self._splits_words = profile.compounds is not None
        self._rules = profile.compounds or Compounding()
        self._no_parts = {*profile.stop_words, *self._rules.affixes}
        self._lexicon, self._own_words = lexicon, own_words
        # Without a memory, a word that splits in many ways takes exponential time.
        self._beginning = lru_cache(_REMEMBERED)(self._best_beginning)

    def parts(self, word: str) -> list[str]:
        """The last part as it is written, and the others as words of their own: "bostad", "bidraget"."""
        if not (self._splits_words and word.isalpha()):
            return [word]
        zipf, stems = self._lexicon[word]
        splits = [split for split in self._splits(word) if split.score > zipf and self._inflects_like(split, stems)]
        if not splits:
            return [word]
        *first, last = max(splits).parts
        return [*first, *self.parts(last)]

    def _inflects_like(self, split: _Split, stems: tuple[str, ...]) -> bool:
        last = split.parts[-1]
        return not stems or any(stem.endswith((last, *self._lexicon[last].stems)) for stem in stems)

    def _splits(self, word: str) -> Iterator[_Split]:
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            last = word[cut:]
            if (zipf := self._zipf_as_part(last)) and (first := self._beginning(word[:cut])):
                yield _Split((first.score + zipf) / 2, (*first.parts, last))

    def _best_beginning(self, written: str) -> _Split | None:
        splits = [
            _Split(zipf - _COST_OF_A_CHANGE * (word != written), (word,))
            for word in self._readings(written)
            if (zipf := self._zipf_as_part(word, len(written)))
        ]
        if not splits:
            longer = (split for word in self._unlinked(written) for split in self._splits(word))
            splits = [_Split(score - _COST_OF_A_PART / 2, parts) for score, parts in longer]
        return max(splits, default=None)

    def _readings(self, written: str) -> list[str]:
        return [*self._unlinked(written), *(written + ending for ending in self._rules.dropped)]

    def _unlinked(self, written: str) -> list[str]:
        return [written, *(written.removesuffix(link) for link in self._rules.links if written.endswith(link))]

    def _zipf_as_part(self, word: str, written_length: int = 99) -> float:
        if len(word) < _SHORTEST_PART or word in self._no_parts:
            return 0
        zipf, stems = self._lexicon[word]
        if word in self._own_words:
            return max(zipf, 4)
        return zipf if stems and zipf >= _LEAST_ZIPF_BY_LENGTH.get(min(len(word), written_length), 0) else 0
