"""Tells what kind of source a path is, and reads it."""

import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from replydesk import mail, tables
from replydesk.errors import DeskError
from replydesk.files import decode
from replydesk.playbook import Playbook
from replydesk.playbook.folder import is_playbook, read_playbook
from replydesk.records import Example, FaqEntry, Message, Remark
from replydesk.sources.folders import team_of
from replydesk.sources.rows import read_rows

Item = Example | FaqEntry | Playbook | Remark

STANDARD_INPUT = "standard input"
_MAIL_SUFFIXES = (".eml", ".mbox", ".mbx", ".msg")
_SNIFF_BYTES = 1 << 16


@dataclass(frozen=True)
class Reader:
    columns: Mapping[str, str] = field(default_factory=dict)
    """The user's own names for columns, by role."""
    forwarders: Collection[str] = ()
    """The desk's own group addresses and forwarders."""
    forgiving: bool = False
    """A broken row becomes a message for a person, and plain text on standard input is one message."""
    folders_as_teams: bool = False

    def __post_init__(self) -> None:
        for role, name in self.columns.items():
            if role.partition(" ")[0] not in tables.ROLES or not name:
                raise DeskError(f"--column {role}={name}: write ROLE=NAME, with one of {', '.join(tables.ROLES)}.")

    def read(self, *sources: Path | str) -> Iterator[Item]:
        for source in map(Path, sources):
            try:
                yield from self._read_source(source)
            except OSError as error:
                remedy = "Check its name and permissions."
                raise DeskError(f"{error.filename or source}: {error.strerror}. {remedy}") from None

    def examples(self, *sources: Path | str) -> Iterator[Example]:
        for source in sources:
            for item in self.read(source):
                if isinstance(item, Example):
                    yield item
                elif not isinstance(item, Remark):
                    raise DeskError(f"{source}: this holds answers, not messages. Take it in with replydesk import.")

    def messages(self, *sources: Path | str) -> Iterator[Message]:
        return (example.message for example in self.examples(*sources))

    def _read_source(self, source: Path) -> Iterator[Item]:
        if source == Path("-"):
            yield from self._read_pipe(sys.stdin.buffer, STANDARD_INPUT)
        elif source.is_dir():
            yield from self._read_folder(source)
        else:
            yield from self._read_filed(source, source)

    def _read_folder(self, folder: Path) -> Iterator[Item]:
        whole, found = is_playbook(folder), False
        for path in _files_in(folder):
            suffix = path.suffix.lower()
            if (whole and suffix in (".toml", *tables.SUFFIXES)) or _is_mail_file(path):
                found = True
                yield from self._read_filed(path, folder)
            else:
                yield Remark(f"skipped {path}: it is not mail. To read a table, name it as a source of its own.")
        if not found and not (folder / "cur").is_dir():
            raise DeskError(f"{folder}: this folder holds no mail and no playbook.toml. Name the files to read.")

    def _read_filed(self, path: Path, source: Path) -> Iterator[Item]:
        team = None
        if self.folders_as_teams and path.is_file() and _is_mail_file(path):
            team = team_of(path, source, is_mailbox=_is_mailbox(path))
        for item in self._read_file(path):
            yield replace(item, team=team) if team and isinstance(item, Example) else item

    def _read_file(self, path: Path) -> Iterator[Item]:
        if path.suffix.lower() == ".toml":
            yield read_playbook(path)
        else:
            with path.open("rb") as stream:
                yield from (self._read_stream if stream.seekable() else self._read_pipe)(stream, str(path))

    def _read_pipe(self, stream: IO[bytes], name: str) -> Iterator[Item]:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield from self._read_stream(copy, name)

    def _read_stream(self, stream: IO[bytes], name: str) -> Iterator[Item]:
        stream.seek(0)
        is_mail = _is_mail(Path(name), stream.read(_SNIFF_BYTES))
        stream.seek(0)
        if is_mail:
            is_single = Path(name).suffix.lower() == ".eml" or _is_in_maildir(Path(name))
            for number, raw in enumerate(mail.split_mailbox(stream, is_single), 1):
                yield Example(mail.read_mail(raw, self.forwarders, name if is_single else f"{name}, mail {number}"))
            return
        content = stream.read()
        try:
            yield from read_rows(tables.read_table(content, name, self.columns), self.forgiving, self.forwarders)
        except tables.NoHeaderError:
            if name != STANDARD_INPUT or not self.forgiving:
                raise
            yield Example(mail.read_text(decode(content), origin=name))


def _files_in(folder: Path) -> Iterator[Path]:
    is_maildir = (folder / "cur").is_dir()
    for path in sorted(folder.iterdir()):
        if not path.is_dir():
            if not path.name.startswith(".") and (not is_maildir or _is_mail_file(path)):
                yield path
        # In a Maildir, subfolders are hidden, and tmp holds mail that is still being written.
        elif not path.is_symlink() and (path.name != "tmp" if is_maildir else not path.name.startswith(".")):
            yield from _files_in(path)


def _is_in_maildir(path: Path) -> bool:
    return path.parent.name in ("cur", "new") and (path.parent.parent / "cur").is_dir()


def _is_mail(path: Path, start: bytes) -> bool:
    suffix = path.suffix.lower()
    return suffix not in tables.SUFFIXES and (suffix in _MAIL_SUFFIXES or _is_in_maildir(path) or mail.is_mail(start))


def _is_mailbox(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(5) == b"From " and path.suffix.lower() != ".eml" and not _is_in_maildir(path)


def _is_mail_file(path: Path) -> bool:
    with path.open("rb") as stream:
        return _is_mail(path, stream.read(_SNIFF_BYTES))
