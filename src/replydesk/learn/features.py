"""From texts to the points that the kernel compares. What is learned here is frozen between fits."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from replydesk.learn.kernel import Points
from replydesk.learn.lexical import Terms, Weighting, count_terms
from replydesk.learn.protocol import Floats
from replydesk.progress import track
from replydesk.text.words import words

_LABELS_FOR_HALF_CENTRING = 10


class Features(NamedTuple):
    weighting: Weighting
    centre: Floats

    @classmethod
    def fit(cls, texts: Sequence[str], vectors: Floats, labels: int) -> tuple[Self, Points]:
        """What the lessons of many labels have in common tells none of them apart, so it is taken out. With few
        labels it mostly stays: it is what tells them from mail on other matters. The points' terms are plain counts."""
        terms = [count_terms(words(text)) for text in track(texts, "Reading examples", len(texts))]
        mean = vectors.sum(axis=0, dtype=np.float32) / max(len(texts), 1)
        features = cls(Weighting.fit(terms), mean * labels / (labels + _LABELS_FOR_HALF_CENTRING))
        return features, Points(features.centred(vectors), terms)

    def points(self, texts: Iterable[list[str]], vectors: Floats) -> Points:
        return Points(self.centred(vectors), self.terms(texts))

    def terms(self, texts: Iterable[list[str]]) -> list[Terms]:
        return [self.weighting.weigh(count_terms(text)) for text in texts]

    def centred(self, vectors: Floats) -> Floats:
        centred = vectors - self.centre
        centred /= np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None]
        return centred.astype(np.float16)
