"""Correcting a word where one correction is far likelier than both the word itself and any other."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from replydesk.text.lexicon.automaton import Lexicon
from replydesk.text.lexicon.compounds import Compounds
from replydesk.text.lexicon.profile import Profile
from replydesk.text.lexicon.slips import Slips, one_slip_away, slips

# In Zipf units, like the costs of slips.
_LEAST_OWN_ZIPF, _OWN_BONUS = 4, 1
_UNCOUNTED_BELOW_COUNTED = 0.5
_CAPITAL_BONUS = 1
_LEAD_OVER_RIVALS = 1
# Shorter words are mostly abbreviations. Longer ones are rare, and have too many neighbours to try.
_LENGTHS_WITH_SLIPS = range(4, 25)


class _Candidate(NamedTuple):
    score: float
    word: str
    slips: Slips


class Speller:
    def __init__(self, profile: Profile, lexicon: Lexicon, compounds: Compounds, own_words: frozenset[str]) -> None:
        self._profile, self._lexicon, self._compounds, self._own_words = profile, lexicon, compounds, own_words

    def correct(self, written: str) -> str:
        word = written.lower()
        is_name = written != word and not (self._profile.nouns_have_capitals and written.istitle())
        if is_name or word in self._own_words or len(word) == 1 or not word.isalpha() or self._lexicon[word].stems:
            return word
        candidates = sorted((self._weigh(word, meant) for meant in self._neighbours(word)), reverse=True)
        if not candidates:
            return word
        best, *others = candidates
        is_doubtful = (
            best.score <= self._score_as_written(word, best) + _CAPITAL_BONUS * (written != word)
            or any(self._is_rival(other, best) for other in others)
            or (not best.slips.are_slight and len(self._compounds.parts(word)) > 1)
        )
        return word if is_doubtful else best.word

    def _neighbours(self, word: str) -> set[str]:
        skeleton = self._profile.skeleton(word)
        skeletons = [skeleton]
        if len(word) in _LENGTHS_WITH_SLIPS and skeleton.isascii():
            skeletons += one_slip_away(skeleton)
        own = (meant for near in self._own_by_skeleton.keys() & skeletons for meant in self._own_by_skeleton[near])
        return {*self._lexicon.spelt_like(skeletons), *own} - {word}

    def _weigh(self, word: str, meant: str) -> _Candidate:
        zipf = self._lexicon[meant].zipf
        if meant in self._own_words:
            zipf = max(zipf, _LEAST_OWN_ZIPF) + _OWN_BONUS
        made = slips(word, meant, self._profile)
        return _Candidate(zipf - made.cost, meant, made)

    def _score_as_written(self, word: str, best: _Candidate) -> float:
        """The shorter a language's list of counts, the commoner a word outside it may be."""
        if zipf := self._lexicon[word].zipf:
            return zipf
        return self._lexicon.least_counted_zipf - _UNCOUNTED_BELOW_COUNTED if best.slips.cost else 0

    def _is_rival(self, other: _Candidate, best: _Candidate) -> bool:
        """Another form of the same word is none: to a pattern they are alike."""
        if best.word in self._own_words and other.word not in self._own_words:
            return False
        is_close = best.score - other.score < _LEAD_OVER_RIVALS
        return is_close and self._family(best.word).isdisjoint(self._family(other.word))

    def _family(self, word: str) -> set[str]:
        return {word.casefold(), *self._lexicon[word].stems}

    @cached_property
    def _own_by_skeleton(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for word in filter(str.isalpha, self._own_words):
            words[self._profile.skeleton(word)].append(word)
        return words
