"""How relevant one question is to a message."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from replydesk.faq.theme.constants import ThemeConstants
from replydesk.faq.theme.matchers import Match
from replydesk.faq.theme.questions import Question
from replydesk.faq.theme.tagging import Part

Matches = Mapping[str, Sequence[tuple[int, Match]]]
"""For each term, the places in the message of the words that match it."""


class Pair(NamedTuple):
    term: str
    part: Part
    place: int
    value: float


class Relevance(NamedTuple):
    score: float
    question: Question
    pairs: list[Pair]


def relevance(question: Question, matches: Matches, length: int, constants: ThemeConstants) -> Relevance | None:
    """Of a question to a message of `length` words, if both its theme and the whole match well enough."""
    pairs = _pair_off(question, matches)
    theme_score = sum(pair.value for pair in pairs if pair.part is Part.NOUN) / len(question.theme)
    if theme_score <= constants.threshold:
        return None
    significance = (constants.noun, constants.verb, constants.qualitative, constants.other)
    matched = sum(significance[pair.part] * pair.value for pair in pairs)
    possible = sum(significance[pair.part] for pair in pairs)
    left_over = max(length, len(question.terms)) - len(pairs)
    score = matched / (possible + left_over) if matched else 0
    return Relevance(score, question, pairs) if score > constants.threshold else None


def _pair_off(question: Question, matches: Matches) -> list[Pair]:
    """Set by set and matcher by matcher, each term takes the best word that is still free."""
    offers = sorted(
        (part, matcher, -value, at, place, term)
        for at, (term, part) in enumerate(question.terms)
        for place, (matcher, value) in matches.get(term, ())
    )
    pairs: dict[int, Pair] = {}
    taken = set()
    for part, _, negated_value, at, place, term in offers:
        if at not in pairs and place not in taken:
            pairs[at] = Pair(term, part, place, -negated_value)
            taken.add(place)
    return list(pairs.values())
