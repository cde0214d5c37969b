"""The words of one language as one desk uses them."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from replydesk.text.lexicon.automaton import load_lexicon
from replydesk.text.lexicon.compounds import Compounds
from replydesk.text.lexicon.profile import Profile, read_profile
from replydesk.text.lexicon.rules import rule_stemmer
from replydesk.text.lexicon.spelling import Speller
from replydesk.text.lexicon.stems import Stems


class Vocabulary:
    """Loads its dictionary at the first word. A language without a `words.toml` has plain tokens.

    All words are lower case, but for the one given to `correct`.
    """

    def __init__(
        self, language: str | None, own_words: Iterable[str] = (), own_stems: Mapping[str, str] | None = None
    ) -> None:
        self._profile = read_profile(language)
        self._own_stems = dict(own_stems or {})
        self._own_words = frozenset({*own_words, *self._own_stems, *self._own_stems.values()})
        self.stop_words = frozenset(self._profile.stop_words if self._profile else ())

    def correct(self, word: str) -> str:
        """The word that was meant, in lower case. Give it as written: capitals mark names and acronyms."""
        return self._tools.speller.correct(word) if self._tools else word.lower()

    def stem(self, word: str) -> str:
        """By the desk's own entry, else the dictionary, else the last part of a compound, else rules."""
        return self._tools.stems.stem(word) if self._tools else self._own_stems.get(word, word)

    def rule_stem(self, word: str) -> str:
        return self._by_rule(word)

    def families(self, word: str) -> frozenset[str]:
        """The word and its stems. Two words are inflections of each other if their sets meet."""
        return self._tools.stems.families(word) if self._tools else frozenset({word, self.stem(word)})

    def parts(self, word: str) -> list[str]:
        """The parts of a compound without their linking letters, or only the word."""
        return self._tools.compounds.parts(word) if self._tools else [word]

    def zipf(self, word: str) -> float:
        """The logarithm of its uses in a billion words, or 0 if it was never counted."""
        return self._tools.lexicon[word].zipf if self._tools else 0

    def common_words(self) -> list[str]:
        """The few thousand that make up most of any text."""
        return self._tools.lexicon.common_words() if self._tools else []

    def is_word(self, word: str) -> bool:
        """Whether the dictionary has it."""
        return bool(self._tools and self._tools.lexicon[word].stems)

    @cached_property
    def _by_rule(self) -> Callable[[str], str]:
        return rule_stemmer(self._profile.stemmer) if self._profile else str

    @cached_property
    def _tools(self) -> "_Tools | None":
        return _Tools(self._profile, self._own_words, self._own_stems) if self._profile else None


class _Tools:
    def __init__(self, profile: Profile, own_words: frozenset[str], own_stems: Mapping[str, str]) -> None:
        self.lexicon = lexicon = load_lexicon(profile)
        self.compounds = Compounds(profile, lexicon, own_words)
        self.stems = Stems(profile, lexicon, self.compounds, own_stems)
        self.speller = Speller(profile, lexicon, self.compounds, own_words)
