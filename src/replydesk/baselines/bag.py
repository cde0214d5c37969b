"""Bags of words: counting terms, pruning them and weighing them."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import entr
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from replydesk.baselines.calibration import Flags
from replydesk.baselines.options import Options
from replydesk.learn.protocol import Floats

# Gaustad and Bouma kept what occurs over 15 times in 5,519 mails of 79 words. That would leave a small desk nothing.
_PAPERS_LEAST_COUNT = 16
_PAPERS_TERMS = 2 * 5519 * 79


class Bag:
    """Is fitted to the terms of some texts, and then turns the terms of any text into a row of weights."""

    def __init__(self, texts: Sequence[list[str]], targets: Flags, options: Options) -> None:
        self._binary = options.weights == "binary"
        self.terms = _select(texts, targets, options) if any(texts) else []
        self._counter = CountVectorizer(analyzer=list, vocabulary=self.terms, binary=self._binary, dtype=np.float32)
        self._idf = None
        if self.terms and options.weights == "tf-idf":
            self._idf = TfidfTransformer().fit(self._counter.transform(texts))

    def rows(self, texts: Sequence[list[str]]) -> csr_matrix:
        if not self.terms:
            return csr_matrix((len(texts), 0))
        counts = self._counter.transform(texts)
        return self._idf.transform(counts) if self._idf else counts


def _select(texts: Sequence[list[str]], targets: Flags, options: Options) -> list[str]:
    counter = CountVectorizer(analyzer=list)
    counts = counter.fit_transform(texts)
    totals = np.ravel(counts.sum(axis=0))
    least_count = options.least_count or ceil(_PAPERS_LEAST_COUNT * min(1, totals.sum() / _PAPERS_TERMS))
    kept = np.flatnonzero(totals >= least_count)
    if options.most_features and len(kept) > options.most_features:
        gains = information_gain(counts[:, kept], targets)
        kept = np.sort(kept[np.argsort(-gains, kind="stable")[: options.most_features]])
    return list(counter.get_feature_names_out()[kept])


def information_gain(counts: csr_matrix, targets: Flags) -> Floats:
    """What each term's presence tells of the label, in nats. scikit-learn's takes a millisecond for every term."""
    per_label = targets.sum(axis=0)
    present = ((counts > 0).T @ csr_matrix(targets, dtype=np.float32)).toarray()
    gains = _total_entropy(per_label) - _total_entropy(present) - _total_entropy(per_label - present)
    return gains / int(per_label.sum())


def _total_entropy(counts: Floats) -> Floats:
    """The entropy of each row of counts, times the row's sum."""
    total: Floats = entr(counts, dtype=float).sum(axis=-1) - entr(counts.sum(axis=-1), dtype=float)
    return total
