"""The words and short phrases from which patterns are put together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from replydesk.discover.sample import Sample
from replydesk.discover.wording import Wording
from replydesk.patterns.corpus import Flags
from replydesk.patterns.syntax import written_gap

_GAPS = (0, 2, 4)
_LEAST_USES = 3
_MOST_WORDS, _MOST_PHRASES = 300, 150
_MOST_TEXTS_READ = 1000
_LEAST_LIFT = 2
_SIZE_OF_A_PHRASE = 1.5


class Term(NamedTuple):
    """A word, or two in a phrase."""

    words: tuple[str, ...]
    gap: int = 0

    @property
    def size(self) -> float:
        return _SIZE_OF_A_PHRASE if self.words[1:] else 1

    def __str__(self) -> str:
        return f"[{written_gap(self.gap).join(self.words)}]" if self.words[1:] else self.words[0]


def common_terms(sample: Sample, texts: Flags | None = None) -> list[Term]:
    """Those that recur in these texts, or in all."""
    numbers = range(len(sample.examples)) if texts is None else np.flatnonzero(texts).tolist()
    read = at_most(_MOST_TEXTS_READ, numbers)
    words = Counter(Term((word,)) for number in read for word in sample.wording.words(number))
    phrases = Counter(phrase for number in read for phrase in set(_phrases(sample.wording, number)))
    return _commonest(words, _MOST_WORDS) + _commonest(_tightest(phrases), _MOST_PHRASES)


def typical(sample: Sample, terms: Iterable[Term], texts: Flags) -> list[Term]:
    """Those that are much commoner in these texts than in the others."""
    others = ~texts

    def share(term: Term, among: Flags) -> float:
        return float(np.count_nonzero(sample.matching(str(term)) & among) / (np.count_nonzero(among) or 1))

    return [term for term in terms if share(term, texts) >= _LEAST_LIFT * share(term, others)]


def at_most(count: int, numbers: Sequence[int]) -> Sequence[int]:
    """Evenly spread."""
    return numbers[:: len(numbers) // count + 1]


def _phrases(wording: Wording, text: int) -> Iterator[Term]:
    """A stop word counts only right beside a telling one."""
    for sentence in wording.sentences[text]:
        for place, first in enumerate(sentence):
            for between, second in enumerate(sentence[place + 1 : place + 2 + _GAPS[-1]]):
                telling = (first in wording.telling) + (second in wording.telling)
                if telling == 2:
                    yield from (Term((first, second), gap) for gap in _GAPS if gap >= between)
                elif telling and first and second and not between:
                    yield Term((first, second))


def _tightest(phrases: Counter[Term]) -> Counter[Term]:
    """Without those whose wider gap finds nothing more."""
    narrower = {wide: narrow for narrow, wide in pairwise((-1, *_GAPS))}
    return Counter({each: n for each, n in phrases.items() if n > phrases[Term(each.words, narrower[each.gap])]})


def _commonest(counts: Counter[Term], most: int) -> list[Term]:
    recurring = (term for term, count in counts.items() if count >= _LEAST_USES)
    return sorted(recurring, key=lambda term: (-counts[term], term))[:most]
