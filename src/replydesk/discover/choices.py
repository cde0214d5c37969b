"""Picks the alternatives of one choice, by weighing all terms at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from replydesk.discover.sample import Sample
from replydesk.discover.terms import Term
from replydesk.patterns.corpus import Flags, Numbers

Weights = NDArray[np.float64]
Alternatives = tuple[Term, ...]


class Chooser:
    def __init__(self, sample: Sample, terms: Sequence[Term], most: int) -> None:
        self.terms, self._most, self._owners = terms, most, sample.corpus.owners
        self._places = {term: sample.paragraphs(str(term)) for term in terms}
        starts = np.cumsum([0, *map(len, self._places.values())])
        cells = np.ones(starts[-1], bool), np.concatenate([np.zeros(0, int), *self._places.values()]), starts
        self._table = sparse.csc_array(cells, shape=(len(self._owners), len(terms))).tocsr()
        self._sizes = np.array([term.size for term in terms])
        self._using: dict[str, list[int]] = {}
        for number, term in enumerate(terms):
            for word in sample.wording.telling.intersection(term.words):
                self._using.setdefault(word, []).append(number)

    def paragraphs(self, alternatives: Alternatives) -> Flags:
        flags = np.zeros(len(self._owners), bool)
        for term in alternatives:
            flags[self._places[term]] = True
        return flags

    def choose(
        self, within: Flags, weights: Weights, price: float, taken: Sequence[Term] = (), surcharges: Weights | float = 0
    ) -> Alternatives:
        """Greedily, the terms that find the most weight of texts in these paragraphs.

        Each must find more than its price and surcharge, and share no word with a term that is `taken`.
        """
        texts, terms = self._occurrences(within & (weights != 0)[self._owners])
        prices, weights, chosen = price * self._sizes + surcharges, weights.copy(), list[Term]()
        prices[[number for term in taken for word in term.words for number in self._using.get(word, ())]] = np.inf
        while len(texts) and len(chosen) < self._most:
            gains = np.bincount(terms, weights[texts], len(prices)) - prices
            if gains[best := int(gains.argmax())] <= 0:
                break
            chosen.append(self.terms[best])
            weights[texts[terms == best]] = 0
        return tuple(chosen)

    def _occurrences(self, within: Flags) -> tuple[Numbers, Numbers]:
        """Pairs of a text and a term. A text counts once, however many of its paragraphs hold the term."""
        rows = np.flatnonzero(within)
        texts, starts = np.unique(self._owners[rows], return_index=True)
        cells = np.ones(len(rows), bool), rows, np.append(starts, len(rows))
        found = sparse.csr_array(cells, shape=(len(texts), len(self._owners))) @ self._table
        return np.repeat(texts, np.diff(found.indptr)), found.indices
