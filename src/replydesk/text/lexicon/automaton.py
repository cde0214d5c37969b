"""A language's words in one compact automaton, which is built once and then mapped into memory."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import version
from typing import NamedTuple

from marisa_trie import Trie
from platformdirs import user_cache_path

from replydesk.files import replacing
from replydesk.progress import working
from replydesk.records import digest
from replydesk.text.lexicon.profile import Profile

LEAST_COUNTED = "?"
"""Has the entry of a word that is just common enough to be counted."""
COMMON = "^"

_FORMAT = "5"
_ENTRIES_REMEMBERED = 1 << 14
_PACKAGES = ("simplemma", "wordfreq", "marisa-trie")


class Entry(NamedTuple):
    zipf: float = 0
    """The logarithm of the word's uses in a billion words: 7 for "the", 3 for "overdraft", 0 if it was never seen."""
    stems: tuple[str, ...] = ()
    """The most frequent first. Names, loans and misspellings that were only counted have none."""
    has_other_forms: bool = False


_UNKNOWN = Entry()


class Lexicon:
    """Its keys are "word TAB entry", "^common word", "~skeleton" and "~skeleton TAB word"."""

    def __init__(self, trie: Trie) -> None:
        self._trie = trie
        self._entry = lru_cache(_ENTRIES_REMEMBERED)(self._look_up)
        self.least_counted_zipf = self[LEAST_COUNTED].zipf

    def __getitem__(self, word: str) -> Entry:
        return self._entry(word)

    def _look_up(self, word: str) -> Entry:
        for key in self._trie.keys(f"{word}\t"):
            zipf, has_other_forms, *stems = key[len(word) + 1 :].split(" ")
            return Entry(int(zipf) / 10, tuple(stem or word for stem in stems), has_other_forms == "1")
        return _UNKNOWN

    def common_words(self) -> list[str]:
        return sorted(key[1:] for key in self._trie.keys(COMMON))

    def spelt_like(self, skeletons: Iterable[str]) -> list[str]:
        """The words that have one of these skeletons, and are fit to be corrections."""
        found = filter(self._trie.__contains__, map("~".__add__, skeletons))
        return [key[len(start) + 1 :] for start in found for key in self._trie.keys(f"{start}\t")]


def entry_key(word: str, entry: Entry) -> str:
    stems = "".join([" " if stem == word else f" {stem}" for stem in entry.stems])
    return f"{word}\t{round(entry.zipf * 10)} {entry.has_other_forms:d}{stems}"


def spelling_keys(word: str, skeleton: str) -> tuple[str, str]:
    # Asking for a whole key is several times faster than asking for its start.
    return f"~{skeleton}", f"~{skeleton}\t{word}"


@cache
def load_lexicon(profile: Profile) -> Lexicon:
    recipe = repr((profile.dictionary, profile.frequencies, profile.spellings))
    name = f"{profile.dictionary}-{digest(_FORMAT, recipe, *map(version, _PACKAGES))}.marisa"
    path = user_cache_path("replydesk") / "words" / name
    with suppress(RuntimeError):  # How marisa says that a file is missing or damaged.
        return Lexicon(Trie().mmap(str(path)))
    with working(f"Preparing the dictionary ({profile.dictionary})"):
        from replydesk.text.lexicon.building import Sources

        trie = Trie(Sources(profile).keys())
    with suppress(OSError), replacing(path) as file:
        file.write(trie.tobytes())
    return Lexicon(trie)
