"""Recognising texts that are nearly the same, by MinHash."""

from itertools import pairwise
from zlib import crc32

import numpy as np

from replydesk.records import digest
from replydesk.text.words import words

# Texts that share 90% of their words and word pairs share a mark in 96% of cases; at 50%, in 2%.
_MARKS, _HASHES_PER_MARK = 6, 8
_MULTIPLIERS = np.array([int(digest(str(n))[:16], 16) | 1 for n in range(_MARKS * _HASHES_PER_MARK)], np.uint64)


def marks(text: str) -> tuple[str, ...]:
    """A few marks, of which near-duplicates share at least one. Numbers make no difference."""
    plain = [word for word in words(text) if word.isalpha()]
    pieces = [*plain, *map(" ".join, pairwise(plain))] or [""]
    hashes = np.array([crc32(piece.encode()) for piece in pieces], np.uint64)
    least = np.outer(_MULTIPLIERS, hashes).min(axis=1).reshape(_MARKS, -1)
    return tuple(f"{mark:x}" for mark in np.bitwise_xor.reduce(least, axis=1).tolist())
