"""What every retriever offers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from replydesk.records import Candidate


class Entry(NamedTuple):
    """An answer in one language."""

    id: str
    language: str
    questions: tuple[str, ...]
    text: str

    @property
    def encoded(self) -> tuple[str, ...]:
        """Each question, and the text. That gets the first question too, or it might not say what it is about."""
        return *self.questions, self.text and f"{self.questions[0]} {self.text}"


class Query(NamedTuple):
    text: str
    language: str | None


Abbreviations = Mapping[str, Mapping[str, str]]
"""The desk's own, by language: each in lower case, with what it stands for."""


class Retriever(Protocol):
    def update(self, entries: Sequence[Entry], abbreviations: Abbreviations) -> None:
        """From now on, search these entries. Only those that are new or changed cost time."""

    def rank(self, queries: Sequence[Query], best: int) -> Iterator[list[Candidate]]:
        """For each query, the best answers, each once. Changes nothing."""
