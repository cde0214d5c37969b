"""Splitting compounds into the words that they are made of."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from replydesk.text.lexicon.automaton import Lexicon
from replydesk.text.lexicon.profile import Compounding, Profile

_SHORTEST_PART = 3
# Nearly any three letters are some rare word, so the shorter a part, the commoner it must be.
_LEAST_ZIPF_BY_LENGTH = {3: 3.8, 4: 3.0, 5: 2.0}
_LEAST_ZIPF_OUTSIDE_THE_DICTIONARY = 3.0
_COST_OF_A_CHANGED_LETTER = 0.4
_COST_OF_A_FURTHER_PART = _COST_OF_A_SHORTEST_PART = 1.5
_LEAST_OWN_ZIPF = 4
_REMEMBERED = 4096


class _Split(NamedTuple):
    score: float
    parts: tuple[str, ...]


class Compounds:
    """Splits a word where its parts are commoner, on average, than the whole."""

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
        stems = self._lexicon[word].stems
        whole = max(self._lexicon[form].zipf for form in (word, *stems))
        splits = [split for split in self._splits(word) if split.score > whole and self._inflects_like(split, stems)]
        if not splits:
            return [word]
        return [smaller for part in max(splits).parts for smaller in self.parts(part)]

    def _inflects_like(self, split: _Split, stems: tuple[str, ...]) -> bool:
        last = split.parts[-1]
        return not stems or any(stem.endswith((last, *self._lexicon[last].stems)) for stem in stems)

    def _splits(self, word: str) -> Iterator[_Split]:
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            last = word[cut:]
            if (zipf := self._zipf_as_part(last, last)) and (first := self._beginning(word[:cut])):
                yield _Split((first.score + zipf) / 2, (*first.parts, last))

    def _best_beginning(self, written: str) -> _Split | None:
        splits = [
            _Split(zipf - _COST_OF_A_CHANGED_LETTER * abs(len(word) - len(written)), (word,))
            for word in self._readings(written)
            if (zipf := self._zipf_as_part(word, written))
        ]
        if not splits:
            longer = (split for word in self._unlinked(written) for split in self._splits(word))
            splits = [_Split(score - _COST_OF_A_FURTHER_PART, parts) for score, parts in longer]
        return max(splits, default=None)

    def _readings(self, written: str) -> list[str]:
        return [*self._unlinked(written), *(written + ending for ending in self._rules.dropped)]

    def _unlinked(self, written: str) -> list[str]:
        return [written, *(written.removesuffix(link) for link in self._rules.links if written.endswith(link))]

    def _zipf_as_part(self, word: str, written: str) -> float:
        """0 for a word that is not fit to be one."""
        length = min(len(word), len(written))
        if length < _SHORTEST_PART or word in self._no_parts or written in self._no_parts:
            return 0
        zipf, stems, _ = self._lexicon[word]
        if word in self._own_words:
            return max(zipf, _LEAST_OWN_ZIPF)
        if length in _LEAST_ZIPF_BY_LENGTH:
            is_fit = stems and zipf >= _LEAST_ZIPF_BY_LENGTH[length]
            return zipf - _COST_OF_A_SHORTEST_PART * (length == _SHORTEST_PART) if is_fit else 0
        return zipf if stems or zipf >= _LEAST_ZIPF_OUTSIDE_THE_DICTIONARY else 0
