"""The two sides of a match: a question of the FAQ, and the words of a message."""

from dataclasses import dataclass
from typing import NamedTuple

from replydesk.faq.theme.tagging import Part, Tagger
from replydesk.text.abbreviations import Shorthand
from replydesk.text.words import normalise, tokens, words


@dataclass(frozen=True, slots=True, eq=False)
class Question:
    answer: str
    text: str
    terms: tuple[tuple[str, Part], ...]
    theme: tuple[str, ...]
    """The terms that are nouns."""


class Word(NamedTuple):
    """Of a message, with its abbreviations written out."""

    text: str
    guesses: tuple[str, ...]
    written: str
    """What it comes from, such as "idk"."""
    meant: str
    """All that came from there, such as "i do not know"."""


def read_question(answer: str, text: str, shorthand: Shorthand, tagger: Tagger) -> Question:
    cased = _written_out(text, shorthand)
    parts = tagger(cased)
    if not text.isupper():
        parts = [Part.NOUN if _is_acronym(word) else part for word, part in zip(cased, parts, strict=True)]
    # "How do I pay?" has no noun, so the first set that it has takes their place.
    first = min(parts, default=Part.NOUN)
    terms = tuple((word.lower(), Part.NOUN if part is first else part) for word, part in zip(cased, parts, strict=True))
    return Question(answer, text, terms, tuple(term for term, part in terms if part is Part.NOUN))


def read_message(text: str, shorthand: Shorthand) -> list[Word]:
    return [
        Word(word, shorthand.guesses(word), " ".join(written), " ".join(meant))
        for written, meant in shorthand.expansions(words(text))
        for word in meant
    ]


def _written_out(text: str, shorthand: Shorthand) -> list[str]:
    """The words that are no abbreviations keep their capitals, which taggers go by."""
    cased = tokens(normalise(text))
    result: list[str] = []
    at = 0
    for written, meant in shorthand.expansions([token.lower() for token in cased]):
        result += cased[at : at + len(written)] if written == meant else meant
        at += len(written)
    return result


def _is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper()
