"""Answers a contact centre's messages, and sends by itself only what it has proved."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from replydesk.decide.desk import Desk as Desk
    from replydesk.decide.settings import Settings as Settings
    from replydesk.errors import DeskError as DeskError
    from replydesk.mail import read_mail as read_mail
    from replydesk.mail import read_text as read_text
    from replydesk.playbook import Answer as Answer
    from replydesk.playbook import Category as Category
    from replydesk.playbook import Playbook as Playbook
    from replydesk.playbook import Team as Team
    from replydesk.playbook import Template as Template
    from replydesk.playbook import Variant as Variant
    from replydesk.playbook import Wording as Wording
    from replydesk.records import Decision as Decision
    from replydesk.records import Example as Example
    from replydesk.records import Message as Message
    from replydesk.sources import Reader as Reader
    from replydesk.store.desk import create_desk as create_desk
    from replydesk.store.desk import open_desk as open_desk

# Imported on first use, so that the command starts at once and the engine runs without Django.
_HOMES = {
    "decide.desk": ["Desk"],
    "decide.settings": ["Settings"],
    "errors": ["DeskError"],
    "mail": ["read_mail", "read_text"],
    "playbook": ["Answer", "Category", "Playbook", "Team", "Template", "Variant", "Wording"],
    "records": ["Decision", "Example", "Message"],
    "sources": ["Reader"],
    "store.desk": ["create_desk", "open_desk"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
