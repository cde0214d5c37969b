"""Makes the automaton's keys from simplemma's dictionary and wordfreq's counts."""

from collections import defaultdict
from collections.abc import Iterator
from math import log10

from simplemma.strategies import DefaultDictionaryFactory
from wordfreq import get_frequency_dict

from replydesk.text.lexicon.automaton import COMMON, LEAST_COUNTED, Entry, entry_key, spelling_keys
from replydesk.text.lexicon.profile import Profile

# The Zipf frequency that makes a word fit to be a correction. Rare words outside the dictionary are often misspelt.
_LEAST_IN_THE_DICTIONARY, _LEAST_OUTSIDE = 1, 3
_COMMON_ZIPF = 4.4
_SHARE_OF_AN_UNCOUNTED_FORM = 0.01
_STRIPPED_WORD_BELOW_THE_REAL = 2


class Sources:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        shares = get_frequency_dict(profile.frequencies)
        self._counts = {word: share * 1e9 for word, share in shares.items() if word.isalpha()}
        self._stems = _read_dictionary(profile.dictionary)
        self._drop_stripped_words()
        self._uses = self._uses_by_stem()

    def keys(self) -> Iterator[str]:
        yield entry_key(LEAST_COUNTED, Entry(log10(min(self._counts.values()))))
        for word, entry in self._entries():
            yield entry_key(word, entry)
            if entry.zipf >= _COMMON_ZIPF and entry.stems:
                yield COMMON + word
            if entry.zipf >= (_LEAST_IN_THE_DICTIONARY if entry.stems else _LEAST_OUTSIDE):
                yield from spelling_keys(word, self._profile.skeleton(word))

    def _entries(self) -> Iterator[tuple[str, Entry]]:
        inflected = {stem for word, stems in self._stems.items() for stem in stems if stem != word}
        for word, stems in self._stems.items():
            zipf = self._zipf(word) or log10(max(1, self._uses[stems[0]] * _SHARE_OF_AN_UNCOUNTED_FORM))
            yield word, Entry(zipf, self._ranked(word, stems), not inflected.isdisjoint((word, *stems)))
        for word in self._counts.keys() - map(str.casefold, self._stems):
            yield word, Entry(self._zipf(word))

    def _zipf(self, word: str) -> float:
        return log10(self._counts.get(word.casefold(), 1))  # wordfreq counts "straße" as "strasse".

    def _drop_stripped_words(self) -> None:
        """The dictionary has "fuer" too, which would keep it from being corrected to "für"."""
        for word in [word for word in self._counts if not word.isascii() and word in self._stems]:
            for stripped in self._profile.stripped(word) - {word}:
                if self._zipf(word) - self._zipf(stripped) >= _STRIPPED_WORD_BELOW_THE_REAL:
                    self._stems.pop(stripped, None)

    def _uses_by_stem(self) -> dict[str, float]:
        uses: dict[str, float] = defaultdict(float)
        for word, stems in self._stems.items():
            for stem in stems:
                uses[stem] += self._counts.get(word, 0)
        return dict(uses)

    def _ranked(self, word: str, stems: tuple[str, ...]) -> tuple[str, ...]:
        """The most used stem first, judged by its other forms. "Kaart" is a form of a verb, and the stem of others."""
        if word in self._uses and word not in stems:
            stems += (word,)
        if len(stems) == 1:
            return stems
        count = self._counts.get(word, 0)
        return tuple(sorted(stems, key=lambda stem: count * (stem != word) - self._uses[stem]))


def _read_dictionary(name: str) -> dict[str, tuple[str, ...]]:
    """The stems of each form. It has two where capitals tell them apart: "Zahlen" and "zahlen"."""
    stems: dict[str, tuple[str, ...]] = {}
    for form, written in DefaultDictionaryFactory().get_dictionary(name).items():
        word, stem = form.lower(), written.lower()
        is_abbreviation = form != word and len(stem) > len(word) + 1  # "Via" for "viaduct"
        if word.isalpha() and not is_abbreviation and " " not in stem and stem not in (others := stems.get(word, ())):
            stems[word] = (stem, *others) if form == word else (*others, stem)
    return stems
