"""The words and short phrases from which patterns are put together."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from replydesk.discover.sample import Sample
from replydesk.discover.wording import Wording
from replydesk.patterns.corpus import Flags
from replydesk.patterns.syntax import written_gap

_GAPS = (0, 2, 4)
_LEAST_USES = 2
_LEAST_USES_OF_A_PHRASE = 3
_MOST_WORDS, _MOST_PHRASES = 300, 150
_MOST_TEXTS_READ = 1000
_LEAST_LIFT = 2
_STOPS = 1


class Term(NamedTuple):
    """A word, or two in a phrase."""

    words: tuple[str, ...]
    gap: int = 0

    def __str__(self) -> str:
        return f"[{written_gap(self.gap).join(self.words)}]" if self.words[1:] else self.words[0]


def common_terms(wording: Wording, texts: Flags) -> list[Term]:
    """Those that recur in these texts."""
    numbers = np.flatnonzero(texts).tolist()
    numbers = numbers[:: len(numbers) // _MOST_TEXTS_READ + 1]
    words = Counter(Term((word,)) for number in numbers for word in wording.words(number))
    phrases = Counter(phrase for number in numbers for phrase in set(_phrases(wording, number)))
    return _commonest(words, _LEAST_USES, _MOST_WORDS) + _commonest(
        _tightest(phrases), _LEAST_USES_OF_A_PHRASE, _MOST_PHRASES
    )


def is_typical(sample: Sample, term: Term, texts: Flags) -> bool:
    """Whether it is much commoner in these texts than in the others."""
    having = sample.matching(str(term))
    inside, outside = np.count_nonzero(having & texts), np.count_nonzero(having & ~texts)
    return bool(inside * np.count_nonzero(~texts) >= _LEAST_LIFT * outside * np.count_nonzero(texts))


def _phrases(wording: Wording, text: int) -> Iterator[Term]:
    for sentence in wording.sentences[text]:
        for place, first in enumerate(sentence):
            for between, second in enumerate(sentence[place + 1 : place + 2 + _GAPS[-1]]):
                telling = (first in wording.telling) + (second in wording.telling)
                if telling == 2:
                    yield from (Term((first, second), gap) for gap in _GAPS if gap >= between)
                elif _STOPS and telling and first and second and not between:
                    yield Term((first, second))


def _tightest(phrases: Counter[Term]) -> Counter[Term]:
    """Without those whose wider gap finds nothing more."""
    narrower = dict(zip(_GAPS, (-1, *_GAPS), strict=False))
    return Counter({each: n for each, n in phrases.items() if n > phrases[each.words, narrower[each.gap]]})


def _commonest(counts: Counter[Term], least: int, most: int) -> list[Term]:
    return sorted((term for term, count in counts.items() if count >= least), key=lambda t: (-counts[t], t))[:most]
