"""A question can be nearly a copy of the query, and differ in the one word that matters."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product

from replydesk.faq.overlap import Overlap
from replydesk.faq.reading import Token
from replydesk.text.phrases import cues, listed
from replydesk.text.sentences import sentences_of

# What is left of the chance. Another word may be a synonym; another name or number seldom is.
_AFTER_A_SWAP, _AFTER_A_NEGATION, _AFTER_A_CONTRAST = 0.85, 0.45, 0.25
_MOST_DIFFERENT_WORDS = 2
_MUCH_ALIKE, _NEAR_COPY = 0.65, 0.8


def benefit_of_doubt(question: str, query: Sequence[Token], overlap: Overlap, similarity: float) -> float:
    lacking, spare = overlap.lacking, overlap.spare
    is_swapped = 0 < len(lacking) <= _MOST_DIFFERENT_WORDS and 0 < len(spare) <= _MOST_DIFFERENT_WORDS
    if not is_swapped and similarity < _MUCH_ALIKE:
        return 1
    words = [word for sentence in sentences_of(question) for word in sentence.words]
    if _are_contrary([word.lower() for word in words], [token.meant for token in query]):
        return _AFTER_A_CONTRAST
    is_same_but_negations = all(cues("negations", [word]) for word in (*lacking, *spare))
    if similarity >= _NEAR_COPY and is_same_but_negations and _only_one_is_negated(words, query):
        return _AFTER_A_NEGATION
    if not is_swapped:
        return 1
    names = _names(words) | (_numbers(lacking) if _numbers(spare) else set())
    is_contrast = names.issuperset(lacking) or any(_are_opposite(*pair) for pair in product(lacking, spare))
    return _AFTER_A_CONTRAST if is_contrast else _AFTER_A_SWAP


def _are_contrary(question: list[str], query: list[str]) -> bool:
    """One has a word whose opposite only the other has: "open" and "close", or "to Norway" and "from Norway"."""
    only_asked, only_said = (
        {*one, *_phrases(one)} - {*other, *_phrases(other)} for one, other in ((question, query), (query, question))
    )
    return any(each in only_said for item in only_asked for each in _contraries(item))


def _phrases(words: list[str]) -> set[str]:
    return set(map(" ".join, pairwise(words)))


def _contraries(item: str) -> list[str]:
    """Words of direction have many other uses, so they count only before the same word."""
    word, space, rest = item.partition(" ")
    return [f"{other}{space}{rest}" for other in _opposites("directions" if rest else "opposites").get(word, ())]


@cache
def _opposites(kind: str) -> dict[str, list[str]]:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for pair in listed("sentences", kind):
        one, other = map(str.split, pair.split("/"))
        for words, contraries in ((one, other), (other, one)):
            for word in words:
                found[word] += contraries
    return dict(found)


def _only_one_is_negated(question: list[str], query: Sequence[Token]) -> bool:
    """A noisy word that may be a negation is given the benefit of the doubt, either way."""
    if cues("negations", question):
        return not cues("negations", (token.meant for token in query))
    return bool(cues("negations", (token.written for token in query)))


def _names(words: list[str]) -> set[str]:
    """Capitals say nothing where many words have them, as in German or in a title."""
    capitalised = {word.lower() for word in words if word[0].isupper() and len(word) > 1}
    return capitalised if 4 * len(capitalised) < len(words) else set()


def _numbers(words: list[str]) -> set[str]:
    return {word for word in words if word[0].isdigit()}


def _are_opposite(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return longer.endswith(shorter) and longer.removesuffix(shorter) in listed("sentences", "reversals")
