"""Correcting a word where one correction is far likelier than both the word itself and any other."""

from collections import defaultdict
from string import ascii_lowercase

from replydesk.text.lexicon.automaton import Lexicon
from replydesk.text.lexicon.compounds import Compounds
from replydesk.text.lexicon.profile import Profile
from replydesk.text.lexicon.slips import cost_of_slips, one_slip_away

# All in Zipf units: 1 is a factor of ten.
_UNSEEN_ZIPF = 0.5
_OWN_ZIPF, _OWN_BONUS = 4, 1
_LEAD_OVER_OTHERS = 0.5
_DICTIONARY_BONUS = 2
_CAPITAL_BONUS = 1
_COMPOUND_BONUS = 2
_SHORTEST_WITH_SLIPS, _LONGEST_WITH_SLIPS = 4, 28


class Speller:
    def __init__(self, profile: Profile, lexicon: Lexicon, compounds: Compounds, own_words: frozenset[str]) -> None:
        self._profile, self._lexicon, self._compounds, self._own_words = profile, lexicon, compounds, own_words
        self._own_by_skeleton = defaultdict(list)
        for word in filter(str.isalpha, own_words):
            self._own_by_skeleton[profile.skeleton(word)].append(word)

    def correct(self, written: str) -> str:
        word = written.lower()
        may_be_noun = self._profile.nouns_have_capitals and written.istitle()
        if word in self._own_words or not word.isalpha() or not (written == word or may_be_noun):
            return word
        zipf, stems = self._lexicon[word]
        if stems:
            return word
        ranked = sorted(((self._score(word, other), other) for other in self._candidates(word)), reverse=True)
        if not ranked:
            return word
        score, best = ranked[0]
        to_beat = (zipf or _UNSEEN_ZIPF) + _CAPITAL_BONUS * may_be_noun
        rival = ranked[1][0] if len(ranked) > 1 else -9
        if score <= to_beat or score - rival < _LEAD_OVER_OTHERS:
            return word
        if self._profile.plain(best) != self._profile.plain(word) and len(self._compounds.parts(word)) > 1:
            return word
        return best

    def _candidates(self, word: str) -> set[str]:
        skeletons = [self._profile.skeleton(word)]
        if _SHORTEST_WITH_SLIPS <= len(word) <= _LONGEST_WITH_SLIPS:
            skeletons += one_slip_away(skeletons[0], ascii_lowercase)
        own = (
            other for skeleton in self._own_by_skeleton.keys() & skeletons for other in self._own_by_skeleton[skeleton]
        )
        return {*self._lexicon.spelt_like(skeletons), *own}

    def _score(self, word: str, meant: str) -> float:
        zipf = self._lexicon[meant].zipf
        if meant in self._own_words:
            zipf = max(zipf, _OWN_ZIPF) + _OWN_BONUS
        return zipf - cost_of_slips(word, meant, self._profile)
