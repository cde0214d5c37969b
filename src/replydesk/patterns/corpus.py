"""Matches one pattern at a time against many texts, which are laid end to end as if they were one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from replydesk.patterns.keys import pattern_keys, token_keys
from replydesk.patterns.positions import Positions
from replydesk.patterns.steps import Step, Words
from replydesk.patterns.syntax import Word
from replydesk.text.sentences import paragraphs
from replydesk.text.vocabulary import Vocabulary

Flags = NDArray[np.bool_]
"""One for each text, or for each paragraph."""
Numbers = NDArray[np.int_]

_MOST_BITS_REMEMBERED = 2_000_000_000


class Corpus:
    def __init__(self, texts: Iterable[tuple[str, Vocabulary]]) -> None:
        places: defaultdict[tuple[Vocabulary, str], list[int]] = defaultdict(list)
        sentence_ends, paragraph_ends, owners, length = [], [], [], 0
        self._count = 0
        for text, vocabulary in texts:
            for paragraph in paragraphs(text):
                for sentence in paragraph:
                    for position, token in enumerate(sentence.words, length):
                        places[vocabulary, token].append(position)
                    length += len(sentence.words) + 1
                    sentence_ends.append(length - 1)
                paragraph_ends.append(length - 1)
                owners.append(self._count)
            self._count += 1
        self._length, self._ends = length, np.array(paragraph_ends, int)
        self.owners: Numbers = np.array(owners, int)
        """For each paragraph, the number of its text."""
        self._places: defaultdict[Vocabulary, dict[str, list[list[int]]]] = defaultdict(dict)
        for (vocabulary, token), positions in places.items():
            for key in token_keys(token, vocabulary):
                self._places[vocabulary].setdefault(key, []).append(positions)
        everything = (1 << length) - 1
        masks = _Masks(lambda word: self._mask(self._places_of(word)), _MOST_BITS_REMEMBERED // (length + 1))
        self._positions = Positions(masks, everything ^ self._mask(sentence_ends), everything ^ self._mask(self._ends))

    def matching(self, steps: Sequence[Step]) -> Flags:
        return self.texts_of(self.paragraphs_matching(steps))

    def texts_of(self, paragraphs: Numbers | Flags) -> Flags:
        flags = np.zeros(self._count, bool)
        flags[self.owners[paragraphs]] = True
        return flags

    def paragraphs_matching(self, steps: Sequence[Step]) -> Numbers:
        if len(steps) == 1 and not steps[0].runs:  # Mere words are looked up, which is far quicker.
            places = [position for word in steps[0].words for position in self._places_of(word)]
            return np.unique(np.searchsorted(self._ends, places))
        row = np.frombuffer(self._positions.paragraphs(steps).to_bytes(self._length // 8 + 1, "little"), np.uint8)
        return np.flatnonzero(np.unpackbits(row, bitorder="little").view(bool)[self._ends])

    def _places_of(self, word: Word) -> list[int]:
        lists = (places.get(key, ()) for each, places in self._places.items() for key in pattern_keys(word, each))
        return [position for found in lists for positions in found for position in positions]

    def _mask(self, positions: Sequence[int] | Numbers) -> int:
        row = np.zeros(self._length, bool)
        row[positions] = True
        return int.from_bytes(np.packbits(row, bitorder="little").tobytes(), "little")


class _Masks(dict[Words, int]):
    def __init__(self, mask_of: Callable[[Word], int], capacity: int) -> None:
        self._mask_of, self._capacity = mask_of, capacity

    def __missing__(self, words: Words) -> int:
        if len(self) > self._capacity:
            self.clear()
        singles = (self[frozenset([word])] for word in words)
        mask = self[words] = self._mask_of(*words) if len(words) == 1 else reduce(or_, singles, 0)
        return mask
