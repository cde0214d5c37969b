"""The texts of an FAQ as numbered rows, with quick ways to find those like a query."""

from collections.abc import Sequence

import numpy as np

from replydesk.learn.lexical import SIZE, TermIndex, Terms, count_terms
from replydesk.learn.protocol import Floats, Integers

_BY_LETTERS, _BY_MEANING = 24, 64


class Shelf:
    """Rows hold plain counts, and are weighed when searched. So it makes no difference in what order they came."""

    def __init__(self, width: int) -> None:
        self._index = TermIndex([])
        self._holding = np.zeros(SIZE, np.int32)
        self._is_gone = np.zeros(0, bool)
        self.vectors: Floats = np.zeros((0, width), np.float16)
        self._signs = _signs_of(self.vectors)
        self._weigh()

    def __len__(self) -> int:
        return len(self._is_gone)

    def change(self, gone: Sequence[int], texts: Sequence[Sequence[str]], vectors: Floats) -> None:
        """Take out some rows, and add the words and vectors of new ones at the end."""
        counted = list(map(count_terms, texts))
        for row in gone:
            self._holding[self._index.rows[row].ids] -= 1
        for terms in counted:
            self._holding[terms.ids] += 1
        self._index.add(*counted)
        self._is_gone = np.pad(self._is_gone, (0, len(texts)))
        self._is_gone[list(gone)] = True
        self.vectors = np.concatenate((self.vectors, vectors))
        self._signs = np.concatenate((self._signs, _signs_of(vectors)), axis=1)
        self._weigh()

    def cosines(self, words: Sequence[str]) -> Floats:
        """Of the words, word pairs and runs of characters, for every row."""
        ids, counts = count_terms(words)
        idf = self._idf[ids]
        values = counts * idf
        cosines: Floats = self._index.cosines(Terms(ids, values * idf / (np.linalg.norm(values) or 1)))
        return cosines * self._inverse_lengths

    def nearest(self, cosines: Floats, vector: Floats) -> Integers:
        """Vectors that are alike agree in most of their signs, and signs are compared sixty-four at a time."""
        rows = _lowest(-cosines, _BY_LETTERS)
        rows = rows[cosines[rows] > 0]
        if vector.size:
            distances = self._is_gone * np.uint16(vector.size)
            for signs, own in zip(self._signs, _signs_of(vector[None]), strict=True):
                distances += np.bitwise_count(signs ^ own)
            rows = np.concatenate((rows, _lowest(distances, _BY_MEANING)))
        return rows[~self._is_gone[rows]]

    def _weigh(self) -> None:
        self._idf = (1 + np.log((1 + np.count_nonzero(~self._is_gone)) / (1 + self._holding))).astype(np.float32)
        self._inverse_lengths = ~self._is_gone / np.maximum(self._index.lengths(self._idf), np.float32(1))


def _signs_of(vectors: Floats) -> Integers:
    bits = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(bits, axis=1).view(np.uint64).T)


def _lowest(values: Floats | Integers, count: int) -> Integers:
    return np.argpartition(values, count)[:count] if len(values) > count else np.arange(len(values))
