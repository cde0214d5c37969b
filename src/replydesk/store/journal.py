"""Writes one client's events to the database, and reads them back in order."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple, TypeVar, assert_never

from django.db import connections
from django.db.models import QuerySet
from pydantic import TypeAdapter

from replydesk.decide.events import Arrival, Event, PlaybookVersion, Refit, Verdict
from replydesk.decide.promise import Audit
from replydesk.playbook import Playbook
from replydesk.records import Attachment, Example, Message
from replydesk.store import models

Row = TypeVar("Row", bound=models.Event)

_AUDIT: TypeAdapter[Audit | None] = TypeAdapter(Audit | None)
_TABLES = (models.PlaybookVersion, models.Example, models.Arrival, models.Verdict, models.Refit)
_MESSAGE_FIELDS = [
    each.name for each in fields(Message) if each.name not in ("id", "text", "recipients", "attachments", "origin")
]
"""Those that are stored as they are."""


class Position(NamedTuple):
    generation: int
    last_event: int


class Journal:
    def __init__(self, alias: str, client: models.Client) -> None:
        self.alias, self.client = alias, client

    def position(self) -> Position:
        # This is asked before every decision. Through Django's wrappers it would take a tenth of the time.
        database = connections[self.alias]
        database.ensure_connection()
        query = f"SELECT generation, last_event FROM store_client WHERE id = {self.client.id:d}"
        with database.wrap_database_errors:
            return Position(*database.connection.execute(query).fetchall()[0])

    def append(self, events: Sequence[Event]) -> int:
        """Call this in a transaction. It gives the number of the last event."""
        last = self.position().last_event
        numbered = enumerate(events, last + 1)
        rows = (_to_row(event, client_id=self.client.id, number=number) for number, event in numbered)
        for table, run in groupby(rows, key=lambda row: row.__class__):
            table._default_manager.using(self.alias).bulk_create(run)
        models.Client.objects.using(self.alias).filter(id=self.client.id).update(last_event=last + len(events))
        return last + len(events)

    def rows(self, table: type[Row]) -> "QuerySet[Row]":
        return table._default_manager.using(self.alias).filter(client=self.client)

    def messages(self) -> Iterator[tuple[Message, datetime]]:
        """Of every example row, with the moment at which it was stored."""
        for row in self.rows(models.Example).order_by("number").values().iterator():
            yield _message_from(dict(row)), row["created"]

    def replies(self) -> Iterator[tuple[str, str]]:
        """Of every example row that has one, after its message's key."""
        return self.rows(models.Example).exclude(reply="").values_list("key", "reply").iterator()

    def read(self, after: int, until: int) -> Iterator[Event]:
        def numbered(table: type[models.Event]) -> Iterator[tuple[int, Event]]:
            names = [field.name for field in table._meta.fields if field.name not in ("id", "client", "created")]
            rows = self.rows(table).filter(number__gt=after, number__lte=until)
            for row in rows.order_by("number").values(*names).iterator():
                yield row["number"], _from_row(table, row)

        return (event for _, event in heapq.merge(*map(numbered, _TABLES)))


def _to_row(event: Event, **place: int) -> models.Event:
    match event:
        case PlaybookVersion():
            about = {"note": event.note, "author": event.author, "wording_only": event.wording_only}
            return models.PlaybookVersion(content=event.playbook.model_dump_json(), **about, **place)
        case Example(message):
            return models.Example(
                message_id=message.id,
                text=None if message.text == message.body else message.text,
                recipients=message.recipients,
                attachments=[(each.name, each.type, each.size) for each in message.attachments],
                answers=event.answers,
                team=event.team,
                acts=event.acts,
                reply=event.reply,
                needs_person=event.needs_person,
                **{name: getattr(message, name) for name in _MESSAGE_FIELDS},
                **place,
            )
        case Arrival():
            audit = _AUDIT.dump_python(event.audit, mode="json")
            return models.Arrival(key=event.key, answers=event.answers, subjects=event.subjects, audit=audit, **place)
        case Verdict():
            return models.Verdict(key=event.key, right=event.right, **place)
        case Refit():
            return models.Refit(**place)
    assert_never(event)


def _from_row(table: type[models.Event], row: dict[str, Any]) -> Event:
    match table:
        case models.PlaybookVersion:
            playbook = Playbook.model_validate_json(row["content"])
            return PlaybookVersion(playbook, row["note"], row["author"], row["wording_only"])
        case models.Example:
            answers, acts = (None if row[name] is None else tuple(row[name]) for name in ("answers", "acts"))
            return Example(_message_from(row), answers, row["team"], acts, row["reply"], row["needs_person"])
        case models.Arrival:
            audit = _AUDIT.validate_python(row["audit"])
            return Arrival(row["key"], tuple(row["answers"]), tuple(row["subjects"]), audit)
        case models.Verdict:
            return Verdict(row["key"], row["right"])
        case _:
            return Refit()


def _message_from(row: dict[str, Any]) -> Message:
    return Message(
        id=row["message_id"],
        text=row["body"] if row["text"] is None else row["text"],
        recipients=tuple(row["recipients"]),
        attachments=tuple(Attachment(*each) for each in row["attachments"]),
        **{name: row[name] for name in _MESSAGE_FIELDS},
    )
