"""The four ways in which a word of a message can match a term of the FAQ."""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from jellyfish import soundex
from rapidfuzz import process
from rapidfuzz.distance import Indel

from replydesk.faq.theme.constants import ThemeConstants

_SHORTEST_PIECE = 3
_LEAST_SIMILARITY = 0.7
_APPROXIMATE_VALUE = 0.8


class Matcher(IntEnum):
    """In the order in which they are tried."""

    COMPLETE = 0
    PARTIAL = 1
    SOUNDEX = 2
    APPROXIMATE = 3


class Match(NamedTuple):
    matcher: Matcher
    value: float


class Terms:
    """The FAQ's different words, each filed under what the matchers look it up by."""

    def __init__(self, constants: ThemeConstants) -> None:
        self._constants = constants
        self._spelt: set[str] = set()
        self._by_piece: defaultdict[str, set[str]] = defaultdict(set)
        self._by_sound: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, term: str) -> None:
        for shelf in self._shelves(term):
            shelf.add(term)

    def remove(self, term: str) -> None:
        for shelf in self._shelves(term):
            shelf.discard(term)

    def matches(self, word: str, guesses: Iterable[str] = ()) -> dict[str, Match]:
        """The terms that the word matches, each by the first matcher that accepts it."""
        complete = dict.fromkeys((word, *guesses), Match(Matcher.COMPLETE, 1.0))
        if not _is_spelt(word):
            return complete
        return self._approximate(word) | self._soundex(word) | self._partial(word) | complete

    def _partial(self, word: str) -> dict[str, Match]:
        terms = [*self._by_piece.get(word, ()), *self._spelt.intersection(_pieces(word))]
        return dict.fromkeys(terms, Match(Matcher.PARTIAL, self._constants.partial_match))

    def _soundex(self, word: str) -> dict[str, Match]:
        terms = self._by_sound.get(_sound(word), ())
        return dict.fromkeys(terms, Match(Matcher.SOUNDEX, self._constants.soundex_match))

    def _approximate(self, word: str) -> dict[str, Match]:
        near = process.extract(
            word, self._spelt, scorer=Indel.normalized_similarity, score_cutoff=_LEAST_SIMILARITY, limit=None
        )
        return {term: Match(Matcher.APPROXIMATE, _APPROXIMATE_VALUE * similarity) for term, similarity, _ in near}

    def _shelves(self, term: str) -> list[set[str]]:
        if not _is_spelt(term):
            return []
        return [self._spelt, self._by_sound[_sound(term)], *(self._by_piece[piece] for piece in _pieces(term))]


def _is_spelt(word: str) -> bool:
    """A number, a code or a single letter that is nearly the same is another one."""
    return len(word) > 1 and word.isalpha()


def _pieces(word: str) -> list[str]:
    """Both halves of each cut that could part two words: "cash" and "less", but not "card" and "s"."""
    cuts = range(_SHORTEST_PIECE, len(word) - _SHORTEST_PIECE + 1)
    return [piece for cut in cuts for piece in (word[:cut], word[cut:])]


def _sound(word: str) -> str:
    """A code with only an initial says too little, and is all that Soundex makes of other scripts than the Latin."""
    code = soundex(word)
    return word if code.endswith("000") else code
