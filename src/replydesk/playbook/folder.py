"""A playbook as a folder of text files."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from replydesk.errors import DeskError, first_problem
from replydesk.files import read_toml, replacing
from replydesk.playbook.model import Playbook

PLAYBOOK_FILE = "playbook.toml"


def is_playbook(folder: Path) -> bool:
    return (folder / PLAYBOOK_FILE).is_file()


def read_playbook(path: Path) -> Playbook:
    try:
        return Playbook.model_validate(read_toml(path))
    except ValidationError as error:
        raise DeskError(f"{path}: {first_problem(error)}.") from None


def write_playbook(playbook: Playbook, folder: Path) -> None:
    import tomlkit

    def editable(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: editable(each) for key, each in value.items()}
        # A line break that opens a multi-line string, or a carriage return in one, would not be read back.
        if isinstance(value, str) and "\n" in value.lstrip("\n") and "\r" not in value:
            return tomlkit.string(value, multiline=True)
        return value

    content = playbook.model_dump(mode="json", exclude_none=True)
    with replacing(folder / PLAYBOOK_FILE) as file:
        file.write(tomlkit.dumps(editable({key: value for key, value in content.items() if value})).encode())
