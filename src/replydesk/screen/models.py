"""The screen's two models. Each gives every sentence a score for each category, and a vector for its meaning."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from safetensors.numpy import load_file
from scipy import sparse

from replydesk.learn import lexical, models
from replydesk.learn.calibration import sigmoid
from replydesk.learn.encoder import open_graph, open_tokenizer
from replydesk.learn.protocol import Floats
from replydesk.records import digest
from replydesk.records.flags import ALERTING, GRAVE_CATEGORIES, OTHER_CATEGORIES
from replydesk.text.words import without_accents, words

BASE_MODEL = models.MULTILINGUAL
BASE_REVISION = models.REVISIONS[BASE_MODEL]
ADAPTER_FILE = Path(__file__).with_name("adapter.safetensors")
WORDS_FILE = Path(__file__).with_name("words.safetensors")

_START, _END = 0, 2
_WINDOW_TOKENS, _MOST_TOKENS = 160, 510
_FOLDED_WIDTH = 1024


class Scored(NamedTuple):
    """A row for each sentence of a message."""

    scores: Floats
    """From 0 to 1, in the order of `CATEGORIES`."""
    vectors: Floats
    """Of unit length."""


class Thresholds(NamedTuple):
    """training/screen/thresholds.py finds them."""

    hold_life: float
    hold_grave: float
    hold_other: float
    alert: float
    grave: float
    """Under these two, a category that raises alerts, and any other grave one, is only suspected."""
    alike: float
    """The cosine from which two sentences say much the same."""

    @property
    def near(self) -> float:
        """For holding mail by a request, which routine mail resembles more often than it does a statement."""
        return (self.alike + self.same) / 2

    @property
    def same(self) -> float:
        """Letting mail pass takes a closer likeness than holding it."""
        return (1 + self.alike) / 2

    @property
    def holds(self) -> Floats:
        """In the order of `CATEGORIES`."""
        return np.repeat(self[:3], [1, len(GRAVE_CATEGORIES) - 1, len(OTHER_CATEGORIES)])

    def is_grave(self, category: str, score: float) -> bool:
        return category in GRAVE_CATEGORIES and score >= (self.alert if category in ALERTING else self.grave)


class Model(Hashable, Protocol):
    version: str
    thresholds: Thresholds
    is_parallel: bool
    """Its work is done outside the interpreter."""

    def score(self, sentences: Sequence[str]) -> Scored:
        """There must be at least one."""


class Window(NamedTuple):
    """Sentences that the transformer reads together."""

    ids: list[int]
    spans: list[tuple[int, int]]
    """Where each sentence lies among the ids."""


def windows(tokenizer: Any, sentences: Sequence[str]) -> Iterator[Window]:
    """As few as possible, and of about equal length, so that no sentence is left without context."""
    texts = (sentence.lower() if sentence.isupper() else sentence for sentence in sentences)
    encoded = [tokenizer.encode(text, add_special_tokens=False).ids[:_MOST_TOKENS] or [_END] for text in texts]
    total = sum(map(len, encoded))
    enough, group = total / (total // _WINDOW_TOKENS + 1), list[list[int]]()
    for ids in encoded:
        length = sum(map(len, group))
        if length >= enough or length + len(ids) > _MOST_TOKENS:
            yield _window(group)
            group = []
        group.append(ids)
    yield _window(group)


def _window(sentences: list[list[int]]) -> Window:
    ends = list(accumulate(map(len, sentences), initial=1))
    return Window([_START, *chain(*sentences), _END], list(pairwise(ends)))


class TransformerModel:
    """The base model with our adapter. A sentence is the mean of its tokens, which have seen their whole window."""

    thresholds = Thresholds(hold_life=0.091, hold_grave=0.096, hold_other=0.074, alert=0.787, grave=0.231, alike=0.687)
    is_parallel = True

    def __init__(self, folder: Path) -> None:
        self.version = folder.name
        self._tokenizer, self._session = open_tokenizer(folder), open_graph(folder)
        adapter = load_file(ADAPTER_FILE)
        self._weight, self._bias = (adapter[f"head.{part}"].astype(np.float32) for part in ("weight", "bias"))

    def score(self, sentences: Sequence[str]) -> Scored:
        means = np.array([mean for window in windows(self._tokenizer, sentences) for mean in self._means(window)])
        # Unlike a matrix product, this wakes no BLAS threads, which would take the cores from the transformer.
        scores = sigmoid(np.einsum("sw,cw->sc", means, self._weight) + self._bias)
        return Scored(scores, _unit(means))

    def _means(self, window: Window) -> list[Floats]:
        (states,) = self._session.run(None, {"input_ids": np.array([window.ids], np.int64)})
        return [states[0, start:end].mean(axis=0) for start, end in window.spans]


class WordsModel:
    """Logistic regression on the TF-IDF of each sentence's words, word pairs and runs of characters."""

    thresholds = Thresholds(hold_life=0.376, hold_grave=0.26, hold_other=0.199, alert=0.638, grave=0.539, alike=0.253)
    is_parallel = False

    def __init__(self, path: Path = WORDS_FILE) -> None:
        saved = load_file(path)
        self.version = digest(saved["bias"].tobytes().hex())
        idf = np.full(lexical.SIZE, saved["idf_of_unknown"][0], np.float32)
        idf[saved["terms"]] = saved["idf"]
        self._weighting = lexical.Weighting(idf, idf)
        self._weights = np.zeros((lexical.SIZE, len(saved["bias"])), np.float32)
        self._weights[saved["terms"]] = saved["weights"] * saved["scale"]
        self._bias = saved["bias"]

    def score(self, sentences: Sequence[str]) -> Scored:
        vectors = lexical.stack([self._weighting.weigh(terms_of(sentence)) for sentence in sentences])
        return Scored(sigmoid(vectors @ self._weights + self._bias), _folded(vectors))


def _folded(terms: sparse.csr_array) -> Floats:
    """Feature hashing with signs, which keeps cosines to about 0.03."""
    lap, column = np.divmod(terms.indices, _FOLDED_WIDTH)
    signed = np.where(lap % 2, -terms.data, terms.data)
    return _unit(sparse.csr_array((signed, column, terms.indptr), (terms.shape[0], _FOLDED_WIDTH)).toarray())


def _unit(rows: Floats) -> Floats:
    unit: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return unit.astype(np.float16)


def terms_of(sentence: str) -> lexical.Terms:
    return lexical.count_terms(words(without_accents(sentence)))


def load_transformer(base: str = BASE_MODEL) -> TransformerModel:
    """`base` may be a folder with a copy of the base model."""
    remedy = 'In the desk\'s settings, set screen to a folder with a copy of it, or screen = "words" to do without.'
    with models.explained(f"The screen's base model {base}", remedy):
        return _transformer(models.prepare_adapted(base, ADAPTER_FILE))


_transformer = lru_cache(maxsize=1)(TransformerModel)
load_words = cache(WordsModel)
