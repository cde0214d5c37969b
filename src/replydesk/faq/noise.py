"""How far a noisy word is from the words that may have been meant."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel, JaroWinkler, LCSseq, Levenshtein

from replydesk.text.phrases import listed
from replydesk.text.words import without_accents

# Costs in hundredths, of something left out, added and replaced. People leave out much, and add little.
_CONSONANT_COSTS, _LETTER_COSTS = (50, 100, 120), (5, 40, 40)
_ANY_NOISE, _BY_SOUND, _OTHER_FIRST_LETTER, _OTHER_LAST_LETTER = 0.1, 0.15, 0.3, 0.1
_CUT_SHORT, _PER_LETTER_CUT, _ALSO_THINNED, _SHORTEST_CUT = 0.5, 0.05, 0.3, 3
_MOST_BY_LETTERS, _MOST_BY_START = 16, 8

_DOUBLED, _VOWELS = re.compile(r"(\D)(?=\1)"), re.compile("[aeiou]")


class _Form(NamedTuple):
    letters: str
    skeleton: str
    """The first letter, and the consonants after it."""


class _Spelling(NamedTuple):
    as_written: _Form
    by_sound: _Form

    @property
    def initials(self) -> set[str]:
        return {"a" if form.letters[0] in "aeiou" else form.letters[0] for form in self}

    @property
    def key(self) -> str:
        return f"{self.as_written.skeleton} {self.by_sound.letters}"


class SoundIndex:
    """Finds the words that begin like a noisy one, and have the most letters and consonants in common with it."""

    def __init__(self) -> None:
        self._spellings: dict[str, _Spelling] = {}
        self._keys: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def add(self, word: str) -> None:
        spelling = self._spellings[word] = _spelling_of(word)
        for initial in spelling.initials:
            self._keys[initial][word] = spelling.key

    def remove(self, word: str) -> None:
        for initial in self._spellings.pop(word).initials:
            del self._keys[initial][word]

    def near(self, word: str) -> dict[str, float]:
        """Each with its noise: about 1 for a consonant too many."""
        written = _spelling_of(word)
        found = {
            meant: self._spellings[meant]
            for initial in sorted(written.initials & self._keys.keys())
            for scorer, most in (
                (Indel.normalized_similarity, _MOST_BY_LETTERS),
                (JaroWinkler.similarity, _MOST_BY_START),
            )
            for _, _, meant in process.extract(written.key, self._keys[initial], scorer=scorer, limit=most)
        }
        return {
            meant: min(_noise(written.as_written, as_written), _BY_SOUND + _noise(written.by_sound, by_sound))
            for meant, (as_written, by_sound) in found.items()
        }


def _spelling_of(word: str) -> _Spelling:
    plain = without_accents(word) or word
    expression, sounds = _sounds()
    sounded = _DOUBLED.sub("", expression.sub(lambda found: sounds[(found.lastindex or 1) - 1], plain))
    return _Spelling(*(_Form(each, each[0] + _VOWELS.sub("", each[1:])) for each in (plain, sounded)))


@cache
def _sounds() -> tuple[re.Pattern[str], list[str]]:
    rules = [rule.rpartition("=") for rule in listed("sounds", "sounds")]
    return re.compile("|".join(f"({spelling})" for spelling, _, _ in rules)), [sound for _, _, sound in rules]


def _noise(written: _Form, meant: _Form) -> float:
    (letters, skeleton), (right_letters, right_skeleton) = written, meant
    hundredths = Levenshtein.distance(skeleton, right_skeleton, weights=_CONSONANT_COSTS)
    hundredths += Levenshtein.distance(letters, right_letters, weights=_LETTER_COSTS)
    cost = hundredths / 100 + _OTHER_FIRST_LETTER * (letters[0] != right_letters[0])
    cost += _OTHER_LAST_LETTER * (letters[-1] != right_letters[-1])
    may_be_cut = len(letters) >= _SHORTEST_CUT and right_skeleton.startswith(skeleton)
    if may_be_cut and LCSseq.similarity(letters, right_letters) == len(letters):
        cut = _CUT_SHORT + _PER_LETTER_CUT * (len(right_letters) - len(letters))
        cost = min(cost, cut + _ALSO_THINNED * (not right_letters.startswith(letters)))
    return _ANY_NOISE + cost
