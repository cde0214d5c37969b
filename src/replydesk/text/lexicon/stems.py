"""Stemming by dictionary, with rules for the words that it lacks."""

from collections.abc import Mapping

from replydesk.text.lexicon.automaton import Lexicon
from replydesk.text.lexicon.compounds import Compounds
from replydesk.text.lexicon.profile import Profile
from replydesk.text.lexicon.rules import rule_stemmer

# Shorter words that the dictionary lacks are mostly names, whose last letters are no ending.
_SHORTEST_GUESS = 5
_ZIPF_OF_A_SURE_STEM = 3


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
        entry = self._lexicon[word]
        if entry.stems:
            return frozenset({word, *self._listed(word), *(() if entry.has_other_forms else self._stems_by_rule(word))})
        bases = (base for base in self._profile.bases(word) if self._is_plausible(word, base))
        return frozenset({word, *(self._by_last_part(word) or [self._guess(word)]), *bases})

    def _listed(self, word: str) -> list[str]:
        if word in self._own:
            return [self._own[word]]
        stems = list(self._lexicon[word].stems)
        if stems and word.endswith(self._profile.doubtful_endings) and not self._has_sure_stem(word, stems):
            by_rule = sorted(self._stems_by_rule(word), key=self._zipf, reverse=True)
            return [*stems, *by_rule] if stems[0] == word else [*by_rule, *stems]
        return stems

    def _has_sure_stem(self, word: str, stems: list[str]) -> bool:
        """Not so for "closing", which is listed as its own stem, or "cancelled", which has the rare "cancell"."""
        return any(stem != word and self._zipf(stem) >= _ZIPF_OF_A_SURE_STEM for stem in stems)

    def _by_last_part(self, word: str) -> list[str]:
        last = self._compounds.parts(word)[-1]
        if last == word:
            return []
        return [word.removesuffix(last) + stem for stem in self._listed(last) or [self._guess(last)]]

    def _guess(self, word: str) -> str:
        """The commonest of the word and its bases, if any of them was counted. Else the rule stemmer has the say."""
        bases = [base for base in self._profile.bases(word) if len(base) >= _SHORTEST_GUESS]
        commonest = max([word, *bases], key=self._zipf)
        return self._by_rule(word) if bases and not self._zipf(commonest) else commonest

    def _stems_by_rule(self, word: str) -> list[str]:
        """Stems in the dictionary that it does not connect with the word."""
        bases = (base for base in self._profile.bases(word) if self._rules_agree(word, base))
        return [base for base in bases if base in self._lexicon[base].stems]

    def _is_plausible(self, word: str, base: str) -> bool:
        is_made_up = not (word.startswith(base) or self._zipf(base))
        return self._rules_agree(word, base) or (len(base) >= _SHORTEST_GUESS and not is_made_up)

    def _rules_agree(self, word: str, base: str) -> bool:
        return self._by_rule(word) in (base, self._by_rule(base))

    def _zipf(self, word: str) -> float:
        return self._lexicon[word].zipf
