"""What a message shows of its team: its words, subject and people, as one sparse vector."""

import re
from array import array
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from replydesk.learn.protocol import Floats, Integers
from replydesk.records import Message
from replydesk.text.phrases import any_of
from replydesk.text.words import words

TERMS = 1 << 17
FIELDS = _TEXT, _SUBJECT, _PEOPLE = range(3)
_SHARES = np.array([0.55, 0.2, 0.25])
"""Of each field in the likeness of two messages."""

MOST_CHARACTERS = 3000
_MOST_HEADER_CHARACTERS = 1000
# A word's start stands for its inflections in any language, at a fraction of a stemmer's time.
_STEM = 5
_LEAST_IDF = 0.3
_ADDRESS = re.compile(r"[^\s,;<>\"']+")


class Cues(NamedTuple):
    """A unit vector, unless the message is blank."""

    ids: Integers
    values: Floats
    fields: Integers


class Rarity:
    """How many lessons hold each term."""

    def __init__(self) -> None:
        self.holding = np.zeros(TERMS, np.int32)

    def cues(self, message: Message, lessons: int) -> Cues:
        terms, counts = np.unique(_terms(message), return_counts=True)
        fields, ids = np.divmod(terms, TERMS)
        values = (1 + np.log(counts)) * (_LEAST_IDF + np.log((lessons + 2) / (self.holding[ids] + 1)))
        squares = np.bincount(fields, values * values, len(FIELDS))
        values *= np.sqrt(_SHARES[fields] / (squares[fields] * _SHARES[squares > 0].sum()))
        return Cues(ids, values.astype(np.float32), fields)

    def add(self, cues: Cues) -> None:
        self.holding[cues.ids] += 1


def _terms(message: Message) -> Integers:
    subject = words(_prefixes().sub("", message.subject[:_MOST_HEADER_CHARACTERS].lower()))
    text = subject + words((message.body or message.text)[:MOST_CHARACTERS])
    packed = [*map(_word_terms, text), _packed(_SUBJECT, subject), _packed(_PEOPLE, _people(message))]
    return np.frombuffer(b"".join(packed), np.intc)


def _people(message: Message) -> Iterable[str]:
    """Whoever takes part, in either role, so that an answer is like its question."""
    sender = message.sender[:_MOST_HEADER_CHARACTERS].lower()
    yield from _ADDRESS.findall(f"{sender} {' '.join(message.recipients)}"[:_MOST_HEADER_CHARACTERS].lower())
    if sender:
        yield f"from {sender}"
        yield f"at {sender.rpartition('@')[2]}"


@lru_cache(maxsize=1 << 16)
def _word_terms(word: str) -> bytes:
    return _packed(_TEXT, (word, word[:_STEM]) if len(word) > _STEM and word.isalpha() else (word,))


def _packed(field: int, names: Iterable[str]) -> bytes:
    """Bytes are joined many times faster than lists are made into an array."""
    hashes = (crc32(name.encode(errors="replace"), field) for name in names)
    return array("i", [field * TERMS + each % TERMS for each in hashes]).tobytes()


@cache
def _prefixes() -> re.Pattern[str]:
    return re.compile(rf"\b{any_of('mail', 'reply_prefix', 'forward_prefix')}(?:\[\d+\])?\s?:")
