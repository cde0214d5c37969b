"""The work on a message that is done ahead of the client's lock, so that other processes need not wait for it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from replydesk.decide.staff import Considered
from replydesk.live.arrivals import header_of
from replydesk.live.guards import HEADER_GUARDS, Delivery, holds
from replydesk.live.office import Office
from replydesk.playbook import compose
from replydesk.records import Decision, Message
from replydesk.store.models import Item, Reply
from replydesk.store.models.items import Medium

Thought = TypeVar("Thought")
_TRIES_AHEAD = 2


class Forethought(Generic[Thought]):
    """What is worked out from the desk outside a transaction, and used inside one."""

    def __init__(self, office: Office, think: Callable[[], Thought]) -> None:
        self._office, self._think = office, think
        self._edition: int | None = None

    @contextmanager
    def transaction(self) -> Iterator[Thought]:
        """If the desk has learned or forgotten anything meanwhile, it is all worked out again."""
        for _ in range(_TRIES_AHEAD):
            if self._is_outdated:
                self._office.desk.prepare()
                self._renew()
            with self._office.transaction():
                if not self._is_outdated:
                    yield self._thought
                    return
        with self._office.transaction():  # A stream of corrections must not hold the mail up for ever.
            self._renew()
            yield self._thought

    @property
    def _is_outdated(self) -> bool:
        return self._edition != self._office.desk.edition

    def _renew(self) -> None:
        self._edition, self._thought = self._office.desk.edition, self._think()


@dataclass
class Prospect:
    case: Delivery
    considered: Considered
    held: list[str]
    """The reasons of the header's guards."""
    reply: Reply | None = None
    """Written in case it is sent."""

    def about(self, item: Item) -> Self:
        """The same item, as it is stored now."""
        item.original, self.case.item = self.case.item.original, item
        return self


def prospects_of(office: Office, items: Sequence[Item], messages: Sequence[Message]) -> list[Prospect]:
    switches, prospects = office.switches, []
    for item, message, considered in zip(items, messages, office.desk.consider(messages), strict=True):
        case = Delivery(office, switches, item, message, header_of(item))
        prospects.append(Prospect(case, considered, holds(HEADER_GUARDS, case)))
    return prospects


def automatic_text(office: Office, item: Item, decision: Decision) -> str:
    """Empty if it cannot be written."""
    if item.medium != Medium.SMS:
        return decision.reply or ""
    desk = office.desk
    reply = compose(
        desk.playbook, decision.answers, decision.language or "", desk.settings.placeholders, "automatic sms"
    )
    return "" if reply.unfilled else reply.text or ""
