"""Sentence encoders: texts in, unit vectors out."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from replydesk.learn import models
from replydesk.learn.protocol import Floats

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_MOST_TOKENS = 256
_MOST_CHARACTERS = 10 * _MOST_TOKENS
_THREADS = min(int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or os.cpu_count() or 1), 8)
_LONGEST_RUN = 8
_thread_pools = cache(ThreadpoolController)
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
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [self._session.get_outputs()[0].name]
        self.width = len(self.encode(""))

    def encode(self, text: str, begun: Event | None = None) -> Floats:
        """`begun` is set when all that is left is work outside the interpreter."""
        try:
            ids = np.array([self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids], np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        finally:
            if begun:
                begun.set()
        (states,) = self._session.run(self._outputs, {name: feed[name] for name in self._inputs})
        vector = states[0].sum(axis=0)
        # Half precision is what caches hold, so a cached vector equals a fresh one.
        unit: Floats = (vector / np.linalg.norm(vector)).astype(np.float16)
        return unit

    def encode_all(self, texts: Sequence[str]) -> Iterator[Floats]:
        """Encode on all cores, while the caller works on the vectors that are ready."""
        expected = self._expected.get() or {}
        with self._started([text for text in texts if text not in expected]) as started:
            for text in texts:
                future, place = expected.get(text) or started[text]
                yield future.result()[place]

    @contextmanager
    def expecting(self, texts: Sequence[str]) -> Iterator[None]:
        """Begin on these texts now. Within the block, all who ask for one get the same vector."""
        with self._started(texts) as started:
            token = self._expected.set(started)
            try:
                yield
            finally:
                self._expected.reset(token)

    @contextmanager
    def _started(self, texts: Sequence[str]) -> Iterator[_Promised]:
        threads = _THREADS if len(texts) > 1 else 1  # One at a time, they stay on a core whose cache is warm.
        size = min(len(texts) // threads, _LONGEST_RUN) or 1
        runs = [texts[start : start + size] for start in range(0, len(texts), size)]
        begun = Event()
        futures = [_pool(threads).submit(lambda run: [self.encode(text, begun) for text in run], run) for run in runs]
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


def open_tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / models.TOKENIZER))
    tokenizer.no_padding()
    return tokenizer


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
    if setting != "auto":
        return setting
    return ENGLISH if set(languages) <= {"en"} else MULTILINGUAL


def load_encoder(model: str) -> Encoder | None:
    return None if model == "none" else _load(models.prepare(model))


_load = lru_cache(maxsize=4)(Encoder)
