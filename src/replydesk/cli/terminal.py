"""Printing for people. Users' text is never taken for markup or for terminal commands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from replydesk.progress import watcher
from replydesk.report.blocks import Block, Facts, Note, Report, Table
from replydesk.report.page import write_page

if TYPE_CHECKING:
    from pydantic import BaseModel

T = TypeVar("T")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROLS.sub("\ufffd", text), style)


def one_line(text: str) -> str:
    return " ".join(text.split())


def shortened(text: str, width: int = 90) -> str:
    line = one_line(text)
    return line if len(line) <= width else f"{line[: width - 1]}…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def fields() -> Grid:
    """Rows of a name and its content."""
    rows = Grid.grid(padding=(0, 2))
    rows.add_column(style="dim", no_wrap=True)
    rows.add_column(overflow="fold")
    return rows


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> RenderableType:
    grid = Grid(box=box.SIMPLE_HEAD, show_header=any(header), pad_edge=False)
    for column, name in enumerate(header):
        grid.add_column(name, justify="left" if column < text_columns else "right", overflow="fold")
    for row in rows:
        grid.add_row(*map(plain, row))
    return Group(plain(title, "bold"), grid) if grid.rows else Group()


def show(content: RenderableType) -> None:
    Console(markup=False, emoji=False, highlight=False).print(content)


def say(text: str) -> None:
    Console().print(plain(text), soft_wrap=True)


def warn(text: str) -> None:
    Console(stderr=True).print(plain(f"Warning: {text}", "yellow"), soft_wrap=True)


def complain(text: str) -> None:
    Console(stderr=True).print(plain(f"replydesk: {one_line(text)}", "red"), soft_wrap=True)


def publish(report: Report, page: Path | None, as_json: "BaseModel | None" = None) -> None:
    """Print the report, or else its figures as JSON. That comes first, lest it be lost if the page fails."""
    if as_json:
        print(as_json.model_dump_json())
    else:
        show(Group(*map(_drawn, report.blocks)))
    if page:
        write_page(report, page)


def _drawn(block: Block) -> RenderableType:
    match block:
        case Table(rows=[_, *_]):
            note = [plain(f"{block.note}\n", "dim")] if block.note else []
            return Group(table(block.title, block.header, block.rows, block.text_columns), *note)
        case Facts():
            return table(block.title, ["", ""], block.values.items())
        case Note():
            return plain(block.text)
    return Group()


@contextmanager
def progress_bars() -> Iterator[None]:
    """One bar at a time: work within tracked work goes unreported."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bars = Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    )

    def watch(items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
        if bars.tasks:
            yield from items
            return
        task = bars.add_task(description.replace("[", "\\["), total=total)
        try:
            with bars:
                for item in items:
                    yield item
                    bars.advance(task)
        finally:
            bars.remove_task(task)

    token = watcher.set(watch)
    try:
        yield
    finally:
        watcher.reset(token)
        bars.stop()
