"""Sentence encoders: texts in, unit vectors out."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, cached_property, lru_cache
from pathlib import Path
from threading import Event
from typing import Any, Literal

import numpy as np
from threadpoolctl import ThreadpoolController

from replydesk.learn import models
from replydesk.learn.models import ENGLISH, FAST_ENGLISH, FAST_MULTILINGUAL, MULTILINGUAL
from replydesk.learn.protocol import Floats
from replydesk.records import digest

Use = Literal["learning", "query", "passage"]
"""The last two give the model's own vectors, with its prompt for each, and suit a search."""

# The last layer is trained for paraphrases, and blurs wording that tells close answers apart. An inner layer keeps
# that, so for learning the two are blended. A search loses by it, since the inner layer also shows length and style.
_INNER_WEIGHT = 0.7
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda states: states.mean(axis=0),
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "lasttoken": lambda states: states[-1],
}
_UNRELATED = (
    "Is the pool heated?",
    "My invoice is wrong.",
    "Do you sell seeds?",
    "The app crashes.",
    "I missed a train.",
)
_MOST_TOKENS = 256
_MOST_CHARACTERS = 10 * _MOST_TOKENS
_THREADS = min(int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or os.cpu_count() or 1), 8)
_LONGEST_RUN = 8
_thread_pools = cache(ThreadpoolController)
_tokenizers: dict[str, Any] = {}
_pool = cache(ThreadPoolExecutor)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # Threads do not survive a fork.

_Promised = dict[str, tuple[Future[list[Floats]], int]]
"""For each text, the run that encodes it and its place there."""


class Encoder:
    """Encodes each text alone. In a batch, int8 rounding would let one message sway another's score."""

    def __init__(self, folder: Path) -> None:
        self.version = folder.name
        self._expected: ContextVar[_Promised | None] = ContextVar("expected", default=None)
        self._tokenizer, self._session = open_tokenizer(folder), open_graph(folder)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [self._session.get_outputs()[0].name]
        usage = json.loads((folder / models.USAGE).read_bytes())
        self._pool, self._prompts = _pooling(usage), _prompts(usage)
        self.width = len(self.encode(""))

    def encode(self, text: str, use: Use = "learning") -> Floats:
        return _vector(self._pooled(self._prompts[use] + text), use)

    def encode_all(self, texts: Sequence[str], use: Use = "learning") -> Iterator[Floats]:
        """Encode on all cores, while the caller works on the vectors that are ready."""
        expected, prompted = self._expected.get() or {}, [self._prompts[use] + text for text in texts]
        with self._started([text for text in dict.fromkeys(prompted) if text not in expected]) as started:
            for text in prompted:
                future, place = expected.get(text) or started[text]
                yield _vector(future.result()[place], use)

    @contextmanager
    def expecting(self, texts: Sequence[str]) -> Iterator[None]:
        """Begin on these texts now. Within the block, one pass serves all who learn from one or search with it."""
        expected, prompted = self._expected.get() or {}, (self._prompts["query"] + text for text in texts)
        with self._started([text for text in dict.fromkeys(prompted) if text not in expected]) as started:
            token = self._expected.set(expected | started)
            try:
                yield
            finally:
                self._expected.reset(token)

    @cached_property
    def unrelated(self) -> float:
        """The usual cosine of texts that have nothing in common. For some models it is 0, and for others 0.7."""
        vectors = np.array(list(self.encode_all(_UNRELATED, "query")), np.float32)
        return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())

    def _pooled(self, text: str, begun: Event | None = None) -> Floats:
        """A unit vector for each of the graph's layers. `begun` is set when the rest is outside the interpreter."""
        try:
            ids = self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids
            ids = np.array([ids[:-1][: _MOST_TOKENS - 1] + ids[-1:]], np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        finally:
            if begun:
                begun.set()
        ((last, *inner),) = self._session.run(self._outputs, {name: feed[name] for name in self._inputs})
        pooled = np.array([self._pool(last), *(states.mean(axis=0) for states in inner)])
        units: Floats = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
        return units

    @contextmanager
    def _started(self, texts: Sequence[str]) -> Iterator[_Promised]:
        threads = _THREADS if len(texts) > 1 else 1  # One at a time, they stay on a core whose cache is warm.
        size = min(len(texts) // threads, _LONGEST_RUN) or 1
        runs = [texts[start : start + size] for start in range(0, len(texts), size)]
        begun = Event()
        futures = [_pool(threads).submit(lambda run: [self._pooled(text, begun) for text in run], run) for run in runs]
        if _THREADS == 1:  # Or the pool would work beside this thread, on a second core.
            wait(futures)
        elif futures:
            begun.wait()  # Or this thread would keep the interpreter, and the other not start until it is waited for.
        # Idle BLAS threads spin, and would take the cores from the encoder.
        with _thread_pools().limit(limits=1, user_api="blas") if texts else nullcontext():
            try:
                yield {text: (each, n) for run, each in zip(runs, futures, strict=True) for n, text in enumerate(run)}
            finally:
                for future in futures:
                    future.cancel()


def _vector(pooled: Floats, use: Use) -> Floats:
    vector = pooled[0] + _INNER_WEIGHT * (use == "learning") * pooled[1:].sum(axis=0)
    # Half precision is what caches hold, so a cached vector equals a fresh one.
    unit: Floats = (vector / np.linalg.norm(vector)).astype(np.float16)
    return unit


def _pooling(usage: Mapping[str, Any]) -> Callable[[Floats], Floats]:
    """sentence-transformers names it in `pooling_mode` or, in older models, by a key that is true."""
    named = [usage.get("pooling_mode"), *(key.split("_")[2] for key in usage if _is_mode(key, usage[key]))]
    return next((pool for name, pool in _POOLINGS.items() if name in named), _POOLINGS["mean"])


def _is_mode(key: str, value: object) -> bool:
    return key.startswith("pooling_mode_") and value is True


def _prompts(usage: Mapping[str, Any]) -> dict[Use, str]:
    stated = usage.get("prompts") or {}
    usual = stated.get(usage.get("default_prompt_name"), "")
    query, passage = stated.get("query") or usual, stated.get("document") or stated.get("passage") or usual
    return {"learning": query, "query": query, "passage": passage}


def open_tokenizer(folder: Path) -> Any:
    """Models with the same one share it: the multilingual one takes 250 MB, and half a second to load."""
    from tokenizers import Tokenizer

    content = (folder / models.TOKENIZER).read_text("utf-8")
    if (key := digest(content)) not in _tokenizers:
        _tokenizers[key] = Tokenizer.from_str(content)
    return _tokenizers[key]


def open_graph(folder: Path) -> Any:
    """Each run takes one core. Several can be under way at once."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        folder / models.GRAPH,
        options,
        ["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # The fused step is a third of the whole time.
    )


def all_cores() -> ThreadPoolExecutor:
    return _pool(_THREADS)


def choose_model(setting: str, languages: Sequence[str]) -> str:
    if setting not in ("auto", "fast"):
        return setting
    model = ENGLISH if set(languages) <= {"en"} else MULTILINGUAL
    return _faster(model) if setting == "fast" else model


def _faster(model: str) -> str:
    return {ENGLISH: FAST_ENGLISH, MULTILINGUAL: FAST_MULTILINGUAL}.get(model, model)


def load_encoder(model: str) -> Encoder | None:
    return None if model == "none" else _load(models.prepare(model))


def load_fast_encoder(model: str) -> Encoder | None:
    """In place of a default model, the one that `encoder = "fast"` has: for work on many texts, or on each sentence."""
    return load_encoder(_faster(model))


_load = lru_cache(maxsize=4)(Encoder)
