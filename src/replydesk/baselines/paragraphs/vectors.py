"""Paragraph vectors (distributed bag of words) for one language, with a vocabulary that grows."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from types import ModuleType
from typing import Any

import numpy as np

from replydesk.errors import DeskError
from replydesk.learn.protocol import Floats

_FIRST_RATE, _LAST_RATE = 0.05, 0.005
_NEW_WORD_LENGTH = 1.0
_NOISE_EXPONENT = 0.75
_NOISE_RANGE = 2**31 - 1


def load_doc2vec() -> ModuleType:
    try:
        from gensim.models import doc2vec
    except ImportError:
        raise DeskError("Paragraph vectors need gensim: run pip install 'replydesk[paragraph-vectors]'") from None
    module: ModuleType = doc2vec
    return module


class ParagraphVectors:
    """Runs gensim's training step itself, since `train` uses threads and `infer_vector` Python's salted hash."""

    def __init__(self, counts: Counter[str], weights: Floats, epochs: int, seed: int) -> None:
        """`weights` has a row for each of the counted words, in their order."""
        self.counts, self.weights = counts, weights
        self._rates, self._seed = np.linspace(_FIRST_RATE, _LAST_RATE, epochs).tolist(), seed
        self._random = np.random.default_rng(seed)
        doc2vec = load_doc2vec()
        self._step = doc2vec.train_document_dbow
        self._model = doc2vec.Doc2Vec(dm=0, vector_size=weights.shape[1], sample=0, seed=seed)
        self._model.wv.vectors_lockf = np.ones(1, np.float32)
        self._add_words([])

    @classmethod
    def untrained(cls, dimensions: int, epochs: int, seed: int) -> "ParagraphVectors":
        return cls(Counter(), np.empty((0, dimensions), np.float32), epochs, seed)

    def train(self, texts: Sequence[list[str]], pace: float = 1) -> None:
        """Carry on with these texts. It needs no labels."""
        self._add_words(texts)
        vectors = self._blank(len(texts))
        for rate in self._rates:
            for row in self._random.permutation(len(texts)).tolist():
                self._step(self._model, texts[row], [row], pace * rate, doctag_vectors=vectors)

    def infer(self, texts: Sequence[list[str]]) -> Floats:
        """A text's vector depends on nothing but the text and the model. It is zero if no word is known."""
        vectors, model = self._blank(len(texts)), self._with_own_dice()
        for row, words in enumerate(texts):
            model.random.seed(self._seed)
            for rate in self._rates:
                self._step(model, words, [row], rate, doctag_vectors=vectors, learn_words=False, learn_hidden=False)
        return vectors

    def _with_own_dice(self) -> Any:
        model = copy(self._model)
        model.random = np.random.RandomState()
        return model

    def _blank(self, count: int) -> Floats:
        return np.zeros((count, self.weights.shape[1]), np.float32)

    def _add_words(self, texts: Sequence[list[str]]) -> None:
        """New words start at random, not at gensim's zero, so that they tell texts apart from their first use."""
        self.counts.update(word for words in texts for word in words)
        known, dimensions = self.weights.shape
        new = self._random.normal(0, _NEW_WORD_LENGTH / dimensions**0.5, (len(self.counts) - known, dimensions))
        self.weights = self._model.syn1neg = np.concatenate([self.weights, new], dtype=np.float32)
        self._model.wv.key_to_index = {word: row for row, word in enumerate(self.counts)}
        noise = np.cumsum(np.array([*self.counts.values()]) ** _NOISE_EXPONENT)
        self._model.cum_table = (noise / noise.max(initial=1) * _NOISE_RANGE).astype(np.uint32)
