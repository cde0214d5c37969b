"""A question can be nearly a copy of the query, and differ in the one word that matters."""

from collections.abc import Sequence
from itertools import product

from replydesk.faq.overlap import Overlap
from replydesk.faq.reading import Token
from replydesk.text.phrases import cues, listed
from replydesk.text.sentences import paragraphs

# What is left of the chance. Another word may be a synonym; another name or number seldom is.
_AFTER_A_SWAP, _AFTER_A_NEGATION, _AFTER_A_CONTRAST = 0.85, 0.45, 0.25
_MOST_DIFFERENT_WORDS = 2
_NEAR_COPY = 0.8


def benefit_of_doubt(question: str, query: Sequence[Token], overlap: Overlap, similarity: float) -> float:
    lacking, spare = overlap.lacking, overlap.spare
    is_swapped = 0 < len(lacking) <= _MOST_DIFFERENT_WORDS and 0 < len(spare) <= _MOST_DIFFERENT_WORDS
    if not is_swapped and similarity < _NEAR_COPY:
        return 1
    words = [word for paragraph in paragraphs(question) for sentence in paragraph for word in sentence.words]
    is_same_but_negations = all(cues("negations", [word]) for word in (*lacking, *spare))
    if similarity >= _NEAR_COPY and is_same_but_negations and _only_one_is_negated(words, query):
        return _AFTER_A_NEGATION
    if not is_swapped:
        return 1
    is_contrast = _names(words).issuperset(lacking) or any(_are_opposite(*pair) for pair in product(lacking, spare))
    return _AFTER_A_CONTRAST if is_contrast else _AFTER_A_SWAP


def _only_one_is_negated(question: list[str], query: Sequence[Token]) -> bool:
    """A noisy word that may be a negation is given the benefit of the doubt, either way."""
    if cues("negations", question):
        return not cues("negations", (token.meant for token in query))
    return bool(cues("negations", (token.written for token in query)))


def _names(words: list[str]) -> set[str]:
    """Where many words have capitals, as in German or in a title, only numbers are known for names."""
    capitalised = {word.lower() for word in words if word[0].isupper() and len(word) > 1}
    numbers = {word.lower() for word in words if word[0].isdigit()}
    return numbers | capitalised if 4 * len(capitalised) < len(words) else numbers


def _are_opposite(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return longer.endswith(shorter) and longer.removesuffix(shorter) in listed("sentences", "reversals")
