"""Remembers the vectors of texts, so that only what is new is encoded."""

from collections.abc import Sequence

import numpy as np

from replydesk.learn.cache import Cache
from replydesk.learn.encoder import Encoder, Use
from replydesk.learn.protocol import Floats
from replydesk.progress import track
from replydesk.records import digest


class VectorBank:
    def __init__(self, encoder: Encoder, cache: Cache, name: str = "vectors", use: Use = "learning") -> None:
        self.encoder, self._use = encoder, use
        self._cache, self._name = cache, name
        self._known: dict[str, Floats] = {}
        self._saved: set[str] | None = None

    def add(self, text: str) -> Floats:
        vector = self._known[self._key(text)] = self.encoder.encode(text, self._use)
        return vector

    def vectors_of(self, texts: Sequence[str]) -> Floats:
        if self._saved is None:
            saved = self._cache.read(self._name)
            keys = saved["keys"].astype(str).tolist() if saved else []
            self._known |= zip(keys, saved.get("vectors", ()), strict=True)
            self._saved = set(keys)
        keys = list(map(self._key, texts))
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}
        encoded = track(self.encoder.encode_all(list(new.values()), self._use), "Encoding texts", len(new))
        self._known |= zip(new, encoded, strict=True)
        return np.array([self._known[key] for key in keys], np.float16).reshape(len(keys), self.encoder.width)

    def replace(self, texts: Sequence[str]) -> Floats:
        """The vectors of these texts, which from now on are all that the bank and its cache hold."""
        keys, vectors = list(map(self._key, texts)), self.vectors_of(texts)
        self._known = dict(zip(keys, vectors, strict=True))
        if self._known.keys() != self._saved:
            self._cache.write(self._name, {"keys": np.array(keys, bytes), "vectors": vectors})
            self._saved = set(keys)
        return vectors

    def _key(self, text: str) -> str:
        return digest(self.encoder.version, self._use, text)
