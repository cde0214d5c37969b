"""Stemmers that need no dictionary."""

import re
from collections.abc import Callable

from Stemmer import Stemmer

_FROM_THE_LAST_VOWEL = re.compile("[aeiou][^aeiou]*$")


def rule_stemmer(name: str) -> Callable[[str], str]:
    """By the name of a Snowball algorithm, or "last-vowel"."""
    stem: Callable[[str], str] = _cut_at_last_vowel if name == "last-vowel" else Stemmer(name).stemWord
    return stem


def _cut_at_last_vowel(word: str) -> str:
    """Short words stay whole, or "rok" and "red" would both be "r"."""
    stem = _FROM_THE_LAST_VOWEL.sub("", word)
    return stem if 2 * len(stem) > len(word) else word
