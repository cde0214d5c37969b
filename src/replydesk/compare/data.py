"""The labelled rows of a comparison. Whatever the task, its labels stand in an example's `answers`."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Literal

from replydesk.errors import DeskError
from replydesk.evaluate.sorting import acts_of
from replydesk.records import NONE, Example
from replydesk.sources.reader import STANDARD_INPUT, Reader
from replydesk.sources.rows import read_rows
from replydesk.tables import Row, read_table

Task = Literal["answers", "teams", "acts"]
Level = Literal["sentence", "paragraph", "message"]

PLACES = ("mail", "paragraph")
"""The roles of the columns that say where in its thread a sentence stands."""
_COLUMNS: dict[Task, str] = {"answers": "label", "teams": "team", "acts": "acts"}
_DOTTED = re.compile(r"(\d+)(\.\d+)+")


def task_of(examples: Sequence[Example]) -> Task:
    """The first task that there are labels for."""
    return next((task for task in _COLUMNS if any(_labels(each, task) is not None for each in examples)), "answers")


def labelled(examples: Iterable[Example], task: Task, source: Path) -> list[Example]:
    found = [Example(each.message, labels) for each in examples if (labels := _labels(each, task)) is not None]
    column = _COLUMNS[task]
    if not found:
        remedy = f'Add the column "{column}", or name it with --column {column}=NAME.'
        raise DeskError(f"{source}, row 1: no message has a label for {task}. {remedy}")
    if not any(each.answers for each in found):
        raise DeskError(f'{source}: the "{column}" column holds nothing but "{NONE}". Label some messages.')
    return found


def _labels(example: Example, task: Task) -> tuple[str, ...] | None:
    if task != "teams":
        return example.answers if task == "answers" else acts_of(example)
    if not example.team:
        return None
    # A team may have a name that no answer can have.
    return (f"({example.team})" if example.team.lower() == NONE else example.team.replace("|", "/"),)


def table_rows(source: Path, columns: Mapping[str, str]) -> list[Row]:
    content, name = (sys.stdin.buffer.read(), STANDARD_INPUT) if source == Path("-") else (source.read_bytes(), source)
    rows = [row for row in read_table(content, str(name), columns) if isinstance(row, Row)]
    if broken := next((row for row in rows if row.problem), None):
        raise DeskError(f"{broken.origin}: {broken.problem}.")
    return rows


def read_level(source: Path, reader: Reader, places: Mapping[str, str], level: Level) -> list[Example]:
    """At the sentence level, rows are taken as they are. At the others, neighbours are joined."""
    if level == "sentence":
        return list(reader.examples(source))
    needed = {"paragraph": "paragraph"} if level == "paragraph" else {}
    rows = table_rows(source, {**reader.columns, **needed, **places})
    units = (_joined(list(unit)) for _, unit in groupby(rows, key=lambda row: _place(row, level)))
    return [each for each in read_rows(units, False, reader.forwarders) if isinstance(each, Example)]


def _place(row: Row, level: Level) -> tuple[str, ...]:
    thread, mail, paragraph = (row.cells.get(role, "") for role in ("thread", *PLACES))
    if not (paragraph if level == "paragraph" else thread or mail):
        remedy = "Fill its paragraph cell." if level == "paragraph" else "Give it a thread, or --column mail=NAME."
        raise DeskError(f"{row.origin}: nothing says which {level} this sentence belongs to. {remedy}")
    if dotted := _DOTTED.fullmatch(mail):  # Sentence 2.14 is in mail 2.
        mail = dotted[1]
    return (thread, mail, paragraph) if level == "paragraph" else (thread, mail)


def _joined(rows: Sequence[Row]) -> Row:
    """With the acts of all its sentences. If one of them is unlabelled, so is the whole."""
    cells = [row.cells.get("acts", "") for row in rows]
    acts = "|".join(cell for cell in cells if cell.lower() != NONE) or NONE
    return rows[0]._replace(cells=rows[0].cells | {"text": "".join(_text(rows)), "acts": acts if all(cells) else ""})


def _text(rows: Sequence[Row]) -> Iterator[str]:
    for number, (_, paragraph) in enumerate(groupby(rows, key=lambda row: row.cells.get("paragraph"))):
        yield "\n\n" * bool(number) + " ".join(row.cells.get("text", "") for row in paragraph)
