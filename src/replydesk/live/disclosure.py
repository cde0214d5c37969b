"""Writes one person's data for that person to read."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from replydesk.errors import DeskError
from replydesk.live.addresses import correspondent
from replydesk.live.erasure import Found
from replydesk.live.office import Office
from replydesk.store.forgetting import with_ids

_ITEM_FIELDS = (
    "id",
    "medium",
    "sender",
    "subject",
    "text",
    "received",
    "state",
    "action",
    "answers",
    "team",
    "category",
)
_REPLY_FIELDS = ("id", "item_id", "origin", "recipient", "subject", "text", "state", "moment")
_NOTE_FIELDS = ("item_id", "text", "moment")


def export_person(office: Office, found: Found, file: IO[bytes]) -> None:
    """A zip of what the person wrote and was sent, with our notes. Mail of others that names the person is left out."""
    senders, client = _own_senders(found), office.client
    keys = {key for sender in senders for key in found.senders.get(sender, ())}
    recipients = set(map(correspondent, filter(None, senders)))
    office.desk.refresh()
    items = [each for each in chain(*with_ids(client.items.all(), found.items)) if each.key in keys]
    replies = [
        each for each in chain(*with_ids(client.replies.all(), found.replies)) if each.correspondent in recipients
    ]
    examples = [asdict(office.desk.examples[key]) for key in sorted(keys) if key in office.desk.examples]
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("messages.json", _json({name: getattr(each, name) for name in _ITEM_FIELDS} for each in items))
        archive.writestr(
            "replies.json", _json({name: getattr(each, name) for name in _REPLY_FIELDS} for each in replies)
        )
        archive.writestr("notes.json", _json(note for each in items for note in each.notes.values(*_NOTE_FIELDS)))
        archive.writestr("examples.json", _json(examples))
        for item in items:
            ending = "eml" if item.original.is_mail else "txt"
            archive.writestr(f"messages/{item.id}.{ending}", bytes(item.original.content))
        for reply in replies:
            if reply.content:
                archive.writestr(f"replies/{reply.id}.eml", bytes(reply.content))


def _own_senders(found: Found) -> set[str]:
    if not found.persons.isdisjoint(found.senders) or not found.senders:
        return found.persons
    if len(found.senders) > 1 or any("@" in each for each in found.persons):
        raise DeskError("Other people's mail holds this too. Add the address or number that the person writes from.")
    return set(found.senders)


def _json(records: Iterable[dict[str, Any]]) -> str:
    return json.dumps(list(records), ensure_ascii=False, indent=2, default=str)
