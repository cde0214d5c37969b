"""The slips that people make in typing a word, and how unlikely each is."""

from itertools import product
from string import ascii_lowercase
from typing import NamedTuple

from rapidfuzz.distance import OSA, Prefix

from replydesk.text.lexicon.profile import Profile

# Costs are in Zipf units: at a cost of 2, the word that was meant must be a hundred times as common as the written one.
_SINGLE_FOR_DOUBLE, _DOUBLE_FOR_SINGLE = 1.25, 2.0
_SWAPPED, _LEFT_OUT, _WRONG_VOWEL, _WRONG_LETTER, _ADDED = 0.5, 0.6, 1.5, 2.0, 2.4
_AT_THE_START, _AT_THE_END = 2.0, 0.5
_FURTHER_SLIP = 2.0
_STRAY_DIACRITIC = 3.5
# A short word is near to many others by chance.
_SAFE_LENGTH, _PER_LETTER_SHORTER = 8, 0.6
_VOWELS = frozenset("aeiouy")


class Slips(NamedTuple):
    cost: float
    are_slight: bool
    """They concern only diacritics and double letters."""


def one_slip_away(word: str) -> list[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    return [
        *[start + end[1:] for start, end in cuts[:-1]],
        *[start + end[1] + end[0] + end[2:] for start, end in cuts[:-2]],
        *[f"{start}{letter}{rest}" for start, end in cuts for rest in {end, end[1:]} for letter in ascii_lowercase],
    ]


def slips(word: str, meant: str, profile: Profile) -> Slips:
    """Leaving out diacritics costs nothing."""
    pairs = product(profile.stripped(word), profile.stripped(meant))
    count, typed, right = min((OSA.distance(*pair), *pair) for pair in pairs)
    cost = _STRAY_DIACRITIC * any(not letter.isascii() and letter not in meant for letter in word)
    skeletons = profile.skeleton(word), profile.skeleton(meant)
    if count == 0:
        return Slips(cost, are_slight=True)
    if skeletons[0] == skeletons[1]:
        cost += count * (_SINGLE_FOR_DOUBLE if len(typed) <= len(right) else _DOUBLE_FOR_SINGLE)
        return Slips(cost + _shortness(word) / 3, are_slight=True)
    cost += _cost_of_one(*((typed, right) if count == 1 else skeletons)) + _FURTHER_SLIP * (count - 1)
    return Slips(cost + _shortness(word), are_slight=False)


def _shortness(word: str) -> float:
    return _PER_LETTER_SHORTER * max(0, _SAFE_LENGTH - len(word))


def _cost_of_one(typed: str, right: str) -> float:
    at = Prefix.similarity(typed, right)
    place = _AT_THE_START * (at == 0) + _AT_THE_END * (at == max(len(typed), len(right)) - 1)
    if len(typed) != len(right):
        return place + (_LEFT_OUT if len(typed) < len(right) else _ADDED)
    if sorted(typed) == sorted(right):
        return place + _SWAPPED
    return place + (_WRONG_VOWEL if {typed[at], right[at]} <= _VOWELS else _WRONG_LETTER)
