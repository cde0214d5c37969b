"""Writes a playbook and examples as a folder that `Reader` takes back."""

import json
from collections.abc import Iterable
from pathlib import Path

from replydesk.errors import DeskError
from replydesk.files import replacing
from replydesk.playbook import Playbook
from replydesk.playbook.folder import PLAYBOOK_FILE, write_playbook
from replydesk.records import NONE, Example

EXAMPLES_FILE = "examples.jsonl"


def write_export(playbook: Playbook, examples: Iterable[Example], folder: Path, overwrite: bool = False) -> None:
    """Examples go into JSON Lines, where a spreadsheet program cannot mistake a customer's text for a formula."""
    if not overwrite and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise DeskError(f"{folder}: this exists, and may hold edits. Name a new folder, or give --overwrite.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_playbook(playbook, folder / PLAYBOOK_FILE)
    with replacing(folder / EXAMPLES_FILE) as file:
        file.writelines(json.dumps(_row(example), ensure_ascii=False).encode() + b"\n" for example in examples)


def _row(example: Example) -> dict[str, str]:
    def cell(labels: tuple[str, ...] | None) -> str | None:
        return None if labels is None else "|".join(labels) or NONE

    message = example.message
    optional = {
        "label": cell(example.answers),
        "team": example.team,
        "acts": cell(example.acts),
        "subject": message.subject,
        "from": message.sender,
        "to": ", ".join(message.recipients),
        "date": message.date.isoformat() if message.date else None,
        "thread": message.thread,
        "reply": example.reply,
        "needs person": {True: "yes", False: "no", None: None}[example.needs_person],
    }
    return {"id": message.id, "text": message.body} | {role: value for role, value in optional.items() if value}
