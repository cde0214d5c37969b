"""What a language's `words.toml` says."""

import re
import tomllib
import unicodedata
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

_LANGUAGES = Path(__file__).parent.with_name("languages")
_ACCENTS = re.compile("[\u0300-\u036f]")
_REPEATS = re.compile(r"(.)(?=\1)")

Words = Annotated[tuple[str, ...], BeforeValidator(str.split)]


class Compounding(BaseModel, frozen=True, extra="forbid"):
    links: Words = ()
    dropped: Words = ()
    affixes: Words = ()


class Profile(BaseModel, frozen=True, extra="forbid"):
    """docs/languages.md explains the keys."""

    dictionary: str
    frequencies: str
    stemmer: str
    stop_words: Words = ()
    nouns_have_capitals: bool = False
    endings: Words = ()
    base_endings: Words = ()
    spellings: dict[str, str] = {}
    compounds: Compounding | None = None
    stems: dict[str, Words] = {}

    def plain(self, word: str) -> str:
        """Without diacritics, and the same for every way of doing without them: "für", "fuer" and "fur"."""
        for written, plain in self._plain_spellings:
            word = word.replace(written, plain)
        return _without_accents(word)

    def skeleton(self, word: str) -> str:
        """What is left of a word without the two things most often got wrong: diacritics and double letters."""
        return _REPEATS.sub("", self.plain(word))

    @cached_property
    def _plain_spellings(self) -> list[tuple[str, str]]:
        bases = {letter: _without_accents(letter) for letter in self.spellings}
        spellings = self.spellings.items()
        return [(spelt, bases[letter]) if bases[letter] != letter else (letter, spelt) for letter, spelt in spellings]


def _without_accents(word: str) -> str:
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word))


@cache
def read_profile(language: str | None) -> Profile | None:
    files = {file.parent.name: file for file in _LANGUAGES.glob("*/words.toml")}
    return Profile(**tomllib.loads(files[language].read_text("utf-8"))) if language in files else None
