"""Learns where a desk's examples depart from the cues.

A sentence's score for an act starts high if it has a cue, and low if not. Kernel ridge regression adds what that missed
in similar examples. So a few examples change only sentences like them, and many overrule the cues.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Self
from zlib import crc32

import numpy as np

from replydesk.acts.automaton import END, START
from replydesk.acts.cues import marked_words
from replydesk.acts.lessons import Example
from replydesk.acts.utterances import Utterance
from replydesk.learn.encoder import Encoder
from replydesk.learn.kernel import Kernel, Points, solve
from replydesk.learn.lexical import SIZE, TermIndex, Terms, stack
from replydesk.learn.protocol import Arrays, Floats, Integers
from replydesk.learn.vectors import VectorBank
from replydesk.text.sentences import Sentence

_USUAL_STARTS, _PULL_TO_USUAL = np.array([0.7, 0.3], np.float32), np.array([10, 10])
"""For a sentence with a cue for the act, and one without."""
_SENTENCES_AT_ONCE = 64


class _ActKernel(Kernel):
    @property
    def ridge(self) -> float:
        return 0.2  # People disagree on acts far more than on answers.


class ActModel:
    def __init__(self, arrays: Arrays, encoder: Encoder | None) -> None:
        self.arrays, self._encoder, self._kernel = arrays, encoder, _kernel(encoder)
        self._acts: list[str] = arrays["acts"].tolist()
        self._vectors = arrays["vectors"].astype(np.float32)
        ids = arrays["term_ids"]
        self._index = TermIndex(_unit(ids[start:end]) for start, end in pairwise(arrays["term_starts"].tolist()))

    @classmethod
    def fit(cls, examples: Sequence[Example], acts: Sequence[str], bank: VectorBank | None) -> Self:
        encoder = bank.encoder if bank else None
        texts = [each.lesson.text for each in examples]
        vectors = bank.replace(texts) if bank else np.empty((len(texts), 0), np.float16)
        points = Points(vectors, [_terms(each.utterance.sentence) for each in examples])
        truth = np.array([[act in each.lesson.labels for each in examples] for act in acts], np.float32)
        cued = np.array([[act in each.utterance.acts for each in examples] for act in acts], np.float32)
        kernel, terms = _kernel(encoder), stack(points.terms)
        factor = kernel.factor(kernel.gram(points))
        starts, coefficients = zip(*map(partial(_fit_act, factor), truth, cued), strict=True)
        learned = {"acts": np.array(acts), "starts": np.array(starts).T, "coefficients": np.array(coefficients).T}
        return cls({**learned, "vectors": vectors, "term_ids": terms.indices, "term_starts": terms.indptr}, encoder)

    def acts_of(self, utterances: Sequence[Utterance]) -> Iterator[set[str]]:
        """Which of the taught acts each one has."""
        for start in range(0, len(utterances), _SENTENCES_AT_ONCE):
            for scores in self._scores(utterances[start : start + _SENTENCES_AT_ONCE]).tolist():
                yield {act for act, score in zip(self._acts, scores, strict=True) if score > 0.5}

    def _scores(self, utterances: Sequence[Utterance]) -> Floats:
        texts = [each.sentence.text for each in utterances]
        vectors = np.array(list(self._encoder.encode_all(texts))) if self._encoder else np.empty((len(texts), 0), "f2")
        points = Points(vectors, [_terms(each.sentence) for each in utterances])
        likeness = self._kernel.apply(self._kernel.similarities(points, self._vectors, self._index))
        cued = [[act in each.acts for act in self._acts] for each in utterances]
        scores: Floats = np.where(cued, *self.arrays["starts"]) + likeness @ self.arrays["coefficients"]
        return scores


def _kernel(encoder: Encoder | None) -> Kernel:
    return _ActKernel(encoder_share=0.4 if encoder else 0.0, sharpness=1.5)


def _fit_act(factor: Floats, truth: Floats, cued: Floats) -> tuple[Floats, Floats]:
    """The starts and the coefficients, fitted jointly so that a cue gets no credit for what the words explain."""
    groups = np.column_stack((cued, 1 - cued))
    solved = solve(factor, np.column_stack((groups, truth - groups @ _USUAL_STARTS)))
    per_start, coefficients = solved[:, :2], solved[:, 2]
    shift = np.linalg.solve(groups.T @ per_start + np.diag(_PULL_TO_USUAL), groups.T @ coefficients)
    return _USUAL_STARTS + shift, coefficients - per_start @ shift


def _terms(sentence: Sentence) -> Terms:
    """Acts show in common words, their order and punctuation. So all terms weigh the same, however rare."""
    words = [START, *map(str.lower, marked_words(sentence)), END]
    pairs = map(" ".join, pairwise(words))
    gapped = map(" _ ".join, zip(words, words[2:], strict=False))
    return _unit(np.unique([crc32(term.encode()) % SIZE for term in (*words[1:-1], *pairs, *gapped)]).astype(np.int32))


def _unit(ids: Integers) -> Terms:
    return Terms(ids, np.full(len(ids), len(ids) ** -0.5, np.float32))
