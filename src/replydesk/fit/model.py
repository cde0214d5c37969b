"""Reads a mail together with an answer, and says of each of the mail's tokens whether the answer settles it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import load_file

from replydesk.learn import models
from replydesk.learn.encoder import all_cores, open_graph, open_tokenizer
from replydesk.learn.protocol import Floats, Integers

BASE_MODEL = models.RERANKER
BASE_REVISION = models.REVISIONS[BASE_MODEL]
ADAPTER_FILE = Path(__file__).with_name("adapter.safetensors")

WINDOW_TOKENS = 320
"""Of the mail, in one pass. The answer has the rest of the model's 512."""
MOST_TOKENS = 3 * WINDOW_TOKENS
"""Some 600 words. No standard answer settles a longer mail, and each window costs a pass for each answer."""

_MODEL_TOKENS, _START, _END = 512, 0, 2
_REMEMBERED = 4096


class Pair(NamedTuple):
    topics: tuple[str, ...]
    """The mail, in stretches."""
    answer: str


class Fit(NamedTuple):
    """A value for each token of the mail. The first three are log odds."""

    request: Floats
    """That it is part of a request."""
    about: Floats
    """That the request is on the answer's topic."""
    settled: Floats
    """That the answer settles the request."""
    topic: Integers
    """The number of its stretch."""
    is_cut: bool
    """The mail has more than `MOST_TOKENS`."""


def token_ids(tokenizer: Any, text: str) -> list[int]:
    return list(tokenizer.encode(text.lower() if text.isupper() else text, add_special_tokens=False).ids)


def pair_ids(mail: Sequence[int], answer: Sequence[int]) -> list[int]:
    return [*[_START, *mail, _END, _END, *answer][: _MODEL_TOKENS - 1], _END]


class FitModel:
    """The base model with our adapter."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer, self._session = open_tokenizer(folder), open_graph(folder)
        adapter = load_file(ADAPTER_FILE)
        self._weight, self._bias = (adapter[f"head.{part}"].astype(np.float32) for part in ("weight", "bias"))
        # A live desk looks at a message again before its reply leaves.
        self.read = lru_cache(_REMEMBERED)(self._read)

    def read_all(self, pairs: Sequence[Pair]) -> list[Fit]:
        return list(all_cores().map(self.read, pairs))

    def _read(self, pair: Pair) -> Fit:
        topics = [token_ids(self._tokenizer, text) or [_END] for text in pair.topics]
        mail, answer = np.array(list(chain(*topics))[:MOST_TOKENS]), token_ids(self._tokenizer, pair.answer)
        windows = np.array_split(mail, -(-len(mail) // WINDOW_TOKENS))
        states = np.concatenate([self._states(window.tolist(), answer) for window in windows])
        # Unlike a matrix product, this wakes no BLAS threads, which would take the cores from the transformer.
        request, about, settled = np.einsum("tw,hw->ht", states, self._weight) + self._bias[:, None]
        numbers = np.repeat(np.arange(len(topics)), list(map(len, topics)))
        return Fit(request, about, settled, numbers[:MOST_TOKENS], len(numbers) > MOST_TOKENS)

    def _states(self, mail: list[int], answer: list[int]) -> Floats:
        (states,) = self._session.run(None, {"input_ids": np.array([pair_ids(mail, answer)], np.int64)})
        own: Floats = states[0, 1 : len(mail) + 1]
        return own


def load_fit(setting: str = "auto") -> FitModel:
    """`setting` may be a folder with a copy of the base model."""
    base = BASE_MODEL if setting == "auto" else setting
    remedy = 'In the desk\'s settings, set fit to a folder with a copy of it, or fit = "none" to do without.'
    with models.explained(f"The fit check's base model {base}", remedy):
        return _model(models.prepare_adapted(base, ADAPTER_FILE))


_model = lru_cache(maxsize=1)(FitModel)
