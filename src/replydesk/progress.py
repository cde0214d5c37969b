"""Lets long work report its progress without knowing who watches."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeVar

T = TypeVar("T")


class Watcher(Protocol):
    def __call__(self, items: Iterable[T], description: str, total: int | None) -> Iterable[T]: ...


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    watch = watcher.get()
    return watch(items, description, total) if watch else items


@contextmanager
def working(description: str) -> Iterator[None]:
    """For work that has no steps to count."""
    for _ in track([None], description):
        yield
