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
"""One for each text."""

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
        self._length, self._ends, self._owners = length, np.array(paragraph_ends, int), np.array(owners, int)
        self._places: defaultdict[Vocabulary, dict[str, list[list[int]]]] = defaultdict(dict)
        for (vocabulary, token), positions in places.items():
            for key in token_keys(token, vocabulary):
                self._places[vocabulary].setdefault(key, []).append(positions)
        everything = (1 << length) - 1
        masks = _Masks(self._mask_of, _MOST_BITS_REMEMBERED // (length + 1))
        self._positions = Positions(masks, everything ^ self._mask(sentence_ends), everything ^ self._mask(self._ends))

    def matching(self, steps: Sequence[Step]) -> Flags:
        row = np.frombuffer(self._positions.paragraphs(steps).to_bytes(self._length // 8 + 1, "little"), np.uint8)
        flags = np.zeros(self._count, bool)
        flags[self._owners[np.unpackbits(row, bitorder="little").view(bool)[self._ends]]] = True
        return flags

    def _mask_of(self, word: Word) -> int:
        lists = (places.get(key, ()) for each, places in self._places.items() for key in pattern_keys(word, each))
        return self._mask([position for found in lists for positions in found for position in positions])

    def _mask(self, positions: Sequence[int] | NDArray[np.int_]) -> int:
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
