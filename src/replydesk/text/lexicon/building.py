"""Makes the automaton's keys from simplemma's dictionary and wordfreq's counts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import log10

from simplemma.strategies import DefaultDictionaryFactory
from wordfreq import get_frequency_dict

from replydesk.text.lexicon.automaton import entry_key, spelling_keys
from replydesk.text.lexicon.profile import Profile

_LEAST_ZIPF_OF_A_CORRECTION = 1.5
_RARER_THAN_ITS_STEM = 2


def keys(profile: Profile) -> Iterator[str]:
    shares = get_frequency_dict(profile.frequencies)
    zipfs = {word: log10(share) + 9 for word, share in shares.items() if word.isalpha()}
    dictionary = _dictionary(profile.dictionary)
    uses = _uses(dictionary, shares)
    for word, stems in dictionary.items():
        # wordfreq counts "straße" as "strasse".
        zipf = zipfs.get(word.casefold()) or max(0, zipfs.get(stems[0], 0) - _RARER_THAN_ITS_STEM)
        yield entry_key(word, zipf, _ranked(word, stems, uses, shares))
        if zipf >= _LEAST_ZIPF_OF_A_CORRECTION:
            yield from spelling_keys(word, profile.skeleton(word))
    for word in zipfs.keys() - map(str.casefold, dictionary):
        yield entry_key(word, zipfs[word], ())


def _dictionary(name: str) -> dict[str, tuple[str, ...]]:
    """The stems of each form. One has two where capitals tell them apart: "Zahlen" and "zahlen"."""
    stems: dict[str, tuple[str, ...]] = {}
    for form, stem in DefaultDictionaryFactory().get_dictionary(name).items():
        if form.isalpha() and stem.isalpha():
            word = form.lower()
            others = stems.get(word, ())
            stems[word] = (stem.lower(), *others) if form == word else (*others, stem.lower())
    return stems


def _uses(dictionary: Mapping[str, tuple[str, ...]], shares: Mapping[str, float]) -> dict[str, float]:
    """How much each stem is used, in all its forms."""
    uses: dict[str, float] = defaultdict(float)
    for word, stems in dictionary.items():
        for stem in set(stems):
            uses[stem] += shares.get(word, 0)
    return uses


def _ranked(word: str, stems: tuple[str, ...], uses: Mapping[str, float], shares: Mapping[str, float]) -> list[str]:
    return sorted(dict.fromkeys(stems), key=uses.__getitem__, reverse=True)
