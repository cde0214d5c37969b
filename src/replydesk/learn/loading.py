"""Loads a model once. After a failure, such as a download's, it tries again now and then."""

import time
from collections.abc import Callable
from threading import Lock
from typing import Generic, NamedTuple, TypeVar

from replydesk.errors import DeskError

_RETRY_SECONDS = 300

Model = TypeVar("Model")


class Loaded(NamedTuple, Generic[Model]):
    model: Model | None
    failure: str = ""


class Loader(Generic[Model]):
    def __init__(self, load: Callable[[], Model]) -> None:
        self._load, self._lock, self._tried = load, Lock(), 0.0
        self._loaded: Loaded[Model] | None = None

    def get(self) -> Loaded[Model]:
        """A decision never waits for a second attempt."""
        return self._loaded or self.retry()

    def retry(self) -> Loaded[Model]:
        with self._lock:
            if not self._loaded or (self._loaded.failure and time.monotonic() - self._tried > _RETRY_SECONDS):
                try:
                    self._loaded = Loaded(self._load())
                except DeskError as error:
                    self._loaded = Loaded(None, f"it cannot run. {error}")
                self._tried = time.monotonic()
            return self._loaded
