"""What a language's `words.toml` says."""

import re
import tomllib
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from replydesk.text.words import without_accents

_LANGUAGES = Path(__file__).parent.with_name("languages")
_REPEATS = re.compile(r"(.)(?=\1)")
_SHORTEST_ROOT = 3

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
    doubtful_endings: Words = ()
    spellings: dict[str, Words] = {}
    compounds: Compounding | None = None
    stems: dict[str, Words] = {}

    def bases(self, word: str) -> list[str]:
        """All that a word could be an inflection of, to go by its last letters."""
        if not (word.isalpha() and word.endswith(self.endings)):
            return []
        cut = [word.removesuffix(ending) for ending in self.endings if word.endswith(ending)]
        roots = [root for root in cut if len(root) >= _SHORTEST_ROOT]
        undoubled = [root[:-1] for root in roots if root[-1] == root[-2] and len(root) > _SHORTEST_ROOT]
        return [*roots, *undoubled, *(root + ending for root in roots for ending in self.base_endings)]

    def stripped(self, word: str) -> set[str]:
        """How people write a word on a keyboard that lacks its letters: "fuer" and "fur"."""
        return {word} if word.isascii() else {without_accents(word.translate(table)) for table in self._keyboards}

    def skeleton(self, word: str) -> str:
        """What is left of a word without the two things most often got wrong: diacritics and double letters."""
        for letter, spellings in self.spellings.items():
            word = word.replace(letter, spellings[0]).replace(spellings[0], spellings[-1])
        return _REPEATS.sub("", without_accents(word))

    @cached_property
    def _keyboards(self) -> list[dict[int, str]]:
        return [{ord(letter): spellings[at] for letter, spellings in self.spellings.items()} for at in (0, -1)]

    def __hash__(self) -> int:
        return hash(self.dictionary)  # The tables cannot be hashed.


@cache
def read_profile(language: str | None) -> Profile | None:
    files = {file.parent.name: file for file in _LANGUAGES.glob("*/words.toml")}
    return Profile(**tomllib.loads(files[language].read_text("utf-8"))) if language in files else None
