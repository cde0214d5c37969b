"""From a text to the terms that a method counts."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

from replydesk.baselines.options import Options
from replydesk.text.language import detect
from replydesk.text.vocabulary import Vocabulary
from replydesk.text.words import normalise, tokens


def language_of(text: str, languages: Sequence[str]) -> str | None:
    """One of the desk's languages: the main one if the text is in none of them."""
    found = detect(text, languages) if len(languages) > 1 else None
    return found if found in languages else next(iter(languages), None)


def terms(text: str, language: str | None, options: Options) -> list[str]:
    """In the order of the text, with any bigrams last."""
    steps = language, options.spelling, options.compounds, options.stop_words, options.stemming
    found = [term for token in tokens(normalise(text)) for term in _reduce(token, *steps)]
    return [*found, *map(" ".join, pairwise(found))] if options.bigrams else found


@lru_cache(maxsize=200_000)
def _reduce(
    token: str, language: str | None, spelling: bool, compounds: bool, stop_words: bool, stemming: str
) -> tuple[str, ...]:
    """Spelling comes first, since a misspelt word can be neither split nor looked up."""
    vocabulary = _vocabulary(language)
    unwanted = vocabulary.stop_words if stop_words else frozenset()
    word = vocabulary.correct(token) if spelling else token.lower()
    if word in unwanted:
        return ()
    parts = vocabulary.parts(word) if compounds else [word]
    if stemming == "lemma":
        return tuple(lemma for lemma in map(vocabulary.stem, parts) if lemma not in unwanted)
    return tuple(map(vocabulary.rule_stem, parts) if stemming == "rules" else parts)


@cache
def _vocabulary(language: str | None) -> Vocabulary:
    return Vocabulary(language)
