"""Remembers the vectors of lessons, so that a refit encodes only what is new."""

from collections.abc import Sequence

import numpy as np

from replydesk.learn.cache import Cache
from replydesk.learn.encoder import Encoder
from replydesk.learn.protocol import Floats
from replydesk.progress import track
from replydesk.records import digest


class VectorBank:
    def __init__(self, encoder: Encoder, cache: Cache) -> None:
        self.encoder = encoder
        self._cache = cache
        self._known: dict[str, Floats] = {}

    def add(self, text: str) -> Floats:
        vector = self._known[self._key(text)] = self.encoder.encode(text)
        return vector

    def replace(self, texts: Sequence[str]) -> Floats:
        """The vectors of these texts, which from now on are all that the bank holds."""
        if not texts:
            return np.empty((0, self.encoder.width), np.float16)
        if saved := self._cache.read("vectors"):
            self._known |= zip(saved["keys"].astype(str).tolist(), saved["vectors"], strict=True)
        keys = list(map(self._key, texts))
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}
        encoded = track(self.encoder.encode_all(list(new.values())), "Encoding examples", len(new))
        self._known |= zip(new, encoded, strict=True)
        vectors = np.array([self._known[key] for key in keys], np.float16)
        self._known = dict(zip(keys, vectors, strict=True))
        self._cache.write("vectors", {"keys": np.array(keys, bytes), "vectors": vectors})
        return vectors

    def _key(self, text: str) -> str:
        return digest(self.encoder.version, text)
