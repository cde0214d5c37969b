"""A playbook as a folder of text files."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from replydesk.errors import DeskError, first_problem
from replydesk.files import decode, read_toml, replacing
from replydesk.patterns.syntax import PatternError, place
from replydesk.playbook.model import Playbook

PLAYBOOK_FILE = "playbook.toml"
_ESCAPES = {'"': r'\\?"', "\\": r"\\\\?", "\n": r"(?:\r?\n|\\n)", "\t": r"(?:\t|\\t)"}


def is_playbook(folder: Path) -> bool:
    return (folder / PLAYBOOK_FILE).is_file()


def playbook_file(path: Path) -> Path:
    return path / PLAYBOOK_FILE if path.is_dir() else path


def read_playbook(path: Path) -> Playbook:
    try:
        return Playbook.model_validate(read_toml(path))
    except ValidationError as error:
        raise DeskError(f"{path}: {first_problem(error)}.") from None
    except PatternError as error:
        where = locate(path, error.pattern, error.offset)
        raise DeskError(f"{where}: {error.problem}" if where else f"{path}: {error}") from None


def locate(path: Path, pattern: str, offset: int = 0) -> str | None:
    """The file, line and column of a place in a pattern. TOML readers do not keep them."""

    def as_written(text: str) -> str:
        return "".join(_ESCAPES.get(character) or re.escape(character) for character in text)

    content = decode(path.read_bytes())
    value = (
        rf"""(?m)^(?:[^#\n]*?[=\[,])?\s*["']+\s*{as_written(pattern[:offset])}(){as_written(pattern[offset:])}\s*["']"""
    )
    found = re.search(value, content)
    return f"{path}, {place(content, found.start(1))}" if found else None


def write_playbook(playbook: Playbook, path: Path) -> None:
    """The built-in `always_ask` patterns are written too, so that they can be edited."""
    import tomlkit

    content = playbook.changed(always_ask=playbook.always_ask_in_force).model_dump(mode="json", exclude_defaults=True)
    for id_, answer in content.get("answers", {}).items():
        content["answers"][id_] = {"sending": playbook.answers[id_].sending} | answer
    with replacing(path) as file:
        file.write(tomlkit.dumps(_editable(content)).encode())


def _editable(value: Any) -> Any:
    import tomlkit

    if isinstance(value, dict):
        return {key: _editable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_editable, value))
    if not isinstance(value, str) or not value.replace("\n", "").isprintable():
        return value
    is_long = "\n" in value
    fits_unescaped = "'''" not in value and not value.endswith("'") if is_long else "'" not in value
    return tomlkit.string(value, literal='"' in value and fits_unescaped, multiline=is_long)
