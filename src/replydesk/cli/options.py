"""The arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from replydesk.errors import DeskError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from replydesk.decide.settings import Settings
    from replydesk.records import Message
    from replydesk.sources import Reader

SOURCE_HELP = (
    "A table (CSV, TSV, xlsx, JSON Lines), a mail file, an mbox, a Maildir, a folder, or - for standard input."
)
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The desk's folder.")]
Source = Annotated[Path, typer.Argument(metavar="SOURCE", help=SOURCE_HELP)]
Sources = Annotated[list[Path] | None, typer.Argument(metavar="[SOURCE]...", help=SOURCE_HELP)]
Texts = Annotated[list[str] | None, typer.Option("--text", help="The text of a message.")]
Client = Annotated[str, typer.Option(metavar="NAME", help="Which of the clients in DIR.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="ROLE=NAME", help="Your name for a column, as in text=Fråga."),
]
Encoder = Annotated[str | None, typer.Option(metavar="MODEL", help="auto, fast, none, or a model name or folder.")]


def _web_page(path: Path | None) -> Path | None:
    """A slip must not replace the table of labels, or the desk's database."""
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise DeskError(f"{path}: a report's name must end in .html.")
    return path


Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Also write the results as a web page.", callback=_web_page)
]


def reader(columns: list[str] | None, settings: "Settings", **options: bool) -> "Reader":
    from replydesk.sources import Reader

    pairs = [column.partition("=") for column in columns or []]
    return Reader({role.strip().lower(): name for role, _, name in pairs}, settings.forwarders, **options)


def given_messages(
    sources: list[Path] | None, texts: list[str] | None, columns: list[str] | None, settings: "Settings"
) -> "Iterator[Message]":
    from replydesk.mail import read_text

    if not sources and not texts:
        raise DeskError('There is no message. Name a SOURCE, or give --text "a message".')
    yield from reader(columns, settings, forgiving=True).messages(*sources or [])
    yield from map(read_text, texts or [])


def require_labels(source: Path, found: bool) -> None:
    if not found:
        raise DeskError(
            f'{source}, row 1: no message has a label. Add a "label" column, or name it with --column label=NAME.'
        )
