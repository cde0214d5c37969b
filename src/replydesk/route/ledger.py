"""Which team got each lesson, and what that alone says about the next message."""

from typing import NamedTuple

import numpy as np

from replydesk.learn.protocol import Floats, Integers
from replydesk.records import Message

NO_TEAM = 0
"""The column for a team that is still to come. Lessons that were corrected are left there too."""

_KEPT_PER_LESSON = np.exp(-1 / np.array([[2], [30], [1000]]))


class Routed(NamedTuple):
    message: Message
    team: str


class Ledger:
    """Lessons are numbered in order, and teams are columns."""

    def __init__(self) -> None:
        self.columns: dict[str, int] = {}
        self.sizes = np.zeros(1, int)
        self.numbers: dict[str, int] = {}
        """Of the lesson in force for each message key."""
        self._teams, self._count = np.zeros(64, int), 0
        self._activity = np.zeros((len(_KEPT_PER_LESSON), 1))
        self._by_sender: dict[str, int] = {}
        self._by_thread: dict[str, int] = {}
        self._signed = 0
        """How many lessons have a sender."""

    def __len__(self) -> int:
        return self._count

    @property
    def teams(self) -> Integers:
        return self._teams[: self._count]

    @property
    def is_mostly_strangers(self) -> bool:
        return len(self._by_sender) >= self._signed / 2

    def evidence(self, message: Message) -> list[Floats]:
        """Where the thread and the sender's last mail went, and how busy each team has been over three spans."""
        last = np.zeros((2, len(self.sizes)))
        for row, (latest, name) in zip(last, self._links(message), strict=True):
            if name in latest:
                row[self._teams[latest[name]]] = 1
        return [*last, *np.log1p(10 * self._activity) / 5]

    def add(self, message: Message, team: str) -> int:
        """The lesson takes the place of any on the same message. Returns its column."""
        column = self._column(team)
        if (earlier := self.numbers.get(message.key)) is not None:
            self.sizes[self._teams[earlier]] -= 1
            self._teams[earlier] = NO_TEAM
        if self._count == len(self._teams):
            self._teams = np.pad(self._teams, (0, self._count))
        self._teams[self._count], self.numbers[message.key] = column, self._count
        for latest, name in self._links(message):
            if name:
                latest[name] = self._count
        self._count += 1
        self._signed += bool(message.sender)
        self.sizes[column] += 1
        self._activity *= _KEPT_PER_LESSON
        self._activity[:, column] += 1
        return column

    def _links(self, message: Message) -> list[tuple[dict[str, int], str]]:
        return [(self._by_thread, message.thread), (self._by_sender, message.sender.lower())]

    def _column(self, team: str) -> int:
        if team not in self.columns:
            self.columns[team] = len(self.sizes)
            self.sizes = np.pad(self.sizes, (0, 1))
            self._activity = np.pad(self._activity, ((0, 0), (0, 1)))
        return self.columns[team]
