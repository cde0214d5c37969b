"""Which words a query and a question share, and which they do not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import mul
from typing import NamedTuple

from replydesk.faq.reading import Token

_OF_THE_LIKELIEST, _ANOTHER_WORD, _TELLING_WEIGHT = 0.85, 0.5, 2.2
_LONG_ANSWER = 60


class Overlap(NamedTuple):
    shared: float
    """The rarity of the query's words that the question has, and in part of those that only the answer's text has."""
    covered: float
    """The share of the question's weight that the query has."""
    swapped: float
    """The weight of what each of the two has and the other lacks, whichever is less."""
    lacking: list[str]
    """The question's telling words that the query has not."""
    spare: list[str]
    """The query's telling words that neither the question nor the answer has."""


class Reading:
    """A query, ready to be laid over many questions."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self.words = tokens, [token.meant for token in tokens]
        self._distinct = list({token.meant: token for token in tokens}.values())
        self._weights = [token.weight for token in self._distinct]
        self._total, self._rarities = sum(self._weights), list(map(_rarity, self._weights))
        self._senses: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
        for place, token in enumerate(self._distinct):
            for word, likeness in token.senses.items():
                self._senses[word].append((place, max(likeness, _OF_THE_LIKELIEST * (word == token.meant))))

    def overlap(self, question: Mapping[str, float], answer: frozenset[str]) -> Overlap:
        """`question` gives the weight of each word."""
        found = [0.0] * len(self._weights)
        likeness = {word: self._mark(word, found) for word in question if word in self._senses}
        matched, by_question = sum(question[word] * each for word, each in likeness.items()), _dot(found, self._weights)
        shared = sum(_rarity(question[word]) * each for word, each in likeness.items())
        rare_by_question = _dot(found, self._rarities)
        for word in answer.intersection(self._senses):
            self._mark(word, found)
        # A long text has many of the query's words by chance.
        in_answer = (_dot(found, self._rarities) - rare_by_question) / (1 + len(answer) / _LONG_ANSWER)
        return Overlap(
            shared=shared + in_answer,
            covered=matched / (sum(question.values()) or 1),
            swapped=min(sum(question.values()) - matched, self._total - by_question),
            lacking=[word for word, weight in question.items() if _is_missed(weight, likeness.get(word, 0))],
            spare=[t.meant for t, each in zip(self._distinct, found, strict=True) if _is_missed(t.weight, each)],
        )

    def noisy_words(self) -> dict[str, str]:
        meanings: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for token in self.tokens:
            meanings[token.written][token.meant] = None
        return {written: " ".join(meant) for written, meant in meanings.items() if written != " ".join(meant)}

    def _mark(self, word: str, found: list[float]) -> float:
        best = 0.0
        for place, likeness in self._senses[word]:
            found[place], best = max(found[place], likeness), max(best, likeness)
        return best


def _dot(some: list[float], others: list[float]) -> float:
    return float(sum(map(mul, some, others)))


def _rarity(weight: float) -> float:
    """Everyday words have many synonyms, so sharing them says little that the encoder has not said."""
    return max(weight - _TELLING_WEIGHT, 0)


def _is_missed(weight: float, likeness: float) -> bool:
    return weight >= _TELLING_WEIGHT and likeness < _ANOTHER_WORD
