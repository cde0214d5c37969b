"""Abbreviations and SMS spellings, and the words that they stand for."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from replydesk.text.lexicon.automaton import load_lexicon
from replydesk.text.lexicon.profile import Words, read_profile
from replydesk.text.words import words

_LANGUAGES = Path(__file__).with_name("languages")
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")
_ONE_DIGIT = re.compile(r"(\D*)(\d)(\D*)")
_MOST_RUNS = 4  # Each drawn-out letter doubles the spellings to try.
_FEWEST_LETTERS = 2  # With fewer, a digit makes a code: "4g", "a4".
_LEAST_ZIPF = 3.0  # A rewriting must give a word that people use.


class Expansion(NamedTuple):
    written: tuple[str, ...]
    meant: tuple[str, ...]


class _Lists(BaseModel, frozen=True, extra="forbid"):
    """What a language's `shorthand.toml` says."""

    units: Words = ()
    digits: dict[str, Words] = {}
    short: dict[str, Words] = {}
    guesses: dict[str, tuple[str, ...]] = {}


class Shorthand:
    """Reads the tokens that `words` gives. The desk's own entries win; one that stands for itself is left alone."""

    def __init__(self, language: str | None, own: Mapping[str, str] | None = None) -> None:
        self._profile = read_profile(language)
        self._lists = _read_lists(language)
        built_in = {form: meaning for meaning, forms in self._lists.short.items() for form in forms}
        entries = [*built_in.items(), *(own or {}).items()]
        self._meanings = {tuple(words(form)): tuple(words(meaning)) for form, meaning in entries}
        self._longest = max(map(len, self._meanings), default=1)

    def expand(self, word: str) -> tuple[str, ...]:
        """The words that one token stands for, or only the token."""
        if (word,) not in self._meanings:
            word = self._respelt(word)
        return self._meanings.get((word,), (word,))

    def expansions(self, tokens: Sequence[str]) -> Iterator[Expansion]:
        """Every token in order, with those that are one abbreviation together: "t.ex." is "t" and "ex"."""
        at = 0
        while at < len(tokens):
            runs = (tuple(tokens[at : at + length]) for length in range(self._longest, 1, -1))
            written = next((run for run in runs if run in self._meanings), (tokens[at],))
            yield Expansion(written, self._meanings[written] if written[1:] else self.expand(written[0]))
            at += len(written)

    def expand_all(self, tokens: Sequence[str]) -> list[str]:
        """The words that a text's tokens stand for."""
        return [word for expansion in self.expansions(tokens) for word in expansion.meant]

    def guesses(self, word: str) -> tuple[str, ...]:
        """What an ambiguous token may mean besides itself, the likeliest first. A guess may be several words."""
        return () if (word,) in self._meanings else self._lists.guesses.get(word, ())

    def _respelt(self, word: str) -> str:
        """Without drawn-out letters and digits for sounds, if that gives a commoner word."""
        spellings = [*_shortened(word), *self._sounded_out(word)]
        if not spellings:
            return word
        best = max([word, *spellings], key=self._commonness)
        return best if self._commonness(best) >= _LEAST_ZIPF else word

    def _sounded_out(self, word: str) -> list[str]:
        if len(word) <= _FEWEST_LETTERS or not (match := _ONE_DIGIT.fullmatch(word)):
            return []
        before, digit, after = match.groups()
        is_quantity = not before and after in self._lists.units
        return [] if is_quantity else [before + sound + after for sound in self._lists.digits.get(digit, ())]

    def _commonness(self, word: str) -> float:
        zipf = load_lexicon(self._profile)[word].zipf if self._profile else 0
        return max(zipf, _LEAST_ZIPF) if (word,) in self._meanings else zipf


def _shortened(word: str) -> list[str]:
    """Each drawn-out letter once or twice. One letter over and over is a name or a numeral: "www", "iii"."""
    runs = len(_DRAWN_OUT.findall(word))
    if not 0 < runs <= _MOST_RUNS or len(set(word)) == 1:
        return []
    pieces = _DRAWN_OUT.split(word)  # The drawn-out letters are at the odd places.
    choices = [(piece, piece * 2) if at % 2 else (piece,) for at, piece in enumerate(pieces)]
    return ["".join(choice) for choice in product(*choices)]


@cache
def _read_lists(language: str | None) -> _Lists:
    files = {file.parent.name: file for file in _LANGUAGES.glob("*/shorthand.toml")}
    return _Lists(**tomllib.loads(files[language].read_text("utf-8"))) if language in files else _Lists()
