"""Stemming by dictionary, with rules for the words that it lacks."""

from collections.abc import Mapping

from replydesk.text.lexicon.automaton import Lexicon
from replydesk.text.lexicon.compounds import Compounds
from replydesk.text.lexicon.profile import Profile
from replydesk.text.lexicon.rules import rule_stemmer

_SHORTEST_BASE = 3


class Stems:
    def __init__(self, profile: Profile, lexicon: Lexicon, compounds: Compounds, own: Mapping[str, str]) -> None:
        self._profile, self._lexicon, self._compounds = profile, lexicon, compounds
        self._own = {form: stem for stem, forms in profile.stems.items() for form in forms} | dict(own)
        self._by_rule = rule_stemmer(profile.stemmer)

    def stem(self, word: str) -> str:
        return (self._listed(word) or self._by_last_part(word) or [self._guess(word)])[0]

    def families(self, word: str) -> frozenset[str]:
        if word in self._own or not word.isalpha():
            return frozenset({word, self.stem(word)})
        if stems := self._listed(word):
            return frozenset({word, *stems})
        return frozenset({word, *self._by_last_part(word), *self._bases(word), self._by_rule(word)})

    def _listed(self, word: str) -> list[str]:
        return [self._own[word]] if word in self._own else list(self._lexicon[word].stems)

    def _by_last_part(self, word: str) -> list[str]:
        last = self._compounds.parts(word)[-1]
        return [word.removesuffix(last) + stem for stem in self._listed(last)]

    def _guess(self, word: str) -> str:
        if not word.isalpha() or self._lexicon[word].zipf:
            return word
        return self._by_rule(word)

    def _bases(self, word: str) -> list[str]:
        return []
