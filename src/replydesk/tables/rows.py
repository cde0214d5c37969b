"""Reads the rows of a table, with their cells named by role."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import PurePath
from typing import Any, NamedTuple

from replydesk.errors import DeskError
from replydesk.files import decode
from replydesk.records import NONE, Remark
from replydesk.tables.columns import Layout, NoHeaderError, lay_out
from replydesk.text.language import CODES_BY_NAME, detect

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", *_WORKBOOKS)
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 20
_UTF8_LETTER = re.compile(rb"\xc3[\xa0-\xbf][a-z]")
_WRITTEN_IN_WINDOWS_1250 = ("hr", "bs", "sr", "sl", "cs", "sk", "pl", "hu", "ro")
_Grid = Callable[[], Iterator[list[str]]]

csv.field_size_limit(2**31 - 1)


class Row(NamedTuple):
    origin: str
    cells: dict[str, str]
    is_faq: bool = False
    problem: str = ""


class _Header(NamedTuple):
    number: int
    cells: list[str]
    layout: Layout


def read_table(content: bytes, name: str, chosen: Mapping[str, str]) -> Iterator[Row | Remark]:
    if content.startswith(b"PK\3\4") or PurePath(name).suffix.lower() in _WORKBOOKS:
        return _read_workbook(content, name, chosen)
    text = decode(content)
    _check_letters(content, text, name)
    if text.lstrip().startswith("{") or PurePath(name).suffix.lower() in (".jsonl", ".ndjson"):
        return _read_json_lines(text, name, chosen)
    return _read_separated(text, name, chosen)


def _check_letters(content: bytes, text: str, name: str) -> None:
    """Any bytes pass for Windows-1252, so other encodings would go unnoticed until a customer read them."""
    was_guessed = len(text) == len(content) and not content.isascii()
    if was_guessed and (
        _UTF8_LETTER.search(content) or detect(text, list(set(CODES_BY_NAME.values()))) in _WRITTEN_IN_WINDOWS_1250
    ):
        raise DeskError(f'{name}: its letters cannot be read for certain. Save it as "CSV UTF-8" or as .xlsx.')


def _read_separated(text: str, name: str, chosen: Mapping[str, str]) -> Iterator[Row | Remark]:
    def split(separator: str) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline=None)
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)

    grid, header = _find_header([partial(split, separator) for separator in _SEPARATORS], name, chosen)
    if len(header.cells) == 1:  # Commas are then part of the text, and no text holds this separator.
        grid = partial(split, "\x1f")
    return _read_grid(grid, header, name)


def _read_workbook(content: bytes, name: str, chosen: Mapping[str, str]) -> Iterator[Row | Remark]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        hidden = [each.name for each in book.sheets_metadata if each.visible != SheetVisibleEnum.Visible]
        merges = not name.lower().endswith(".ods")
        shown = [title for title in book.sheet_names if title not in hidden]
        sheets = {title: _cells_of(book.get_sheet_by_name(title, load_merged_cells=merges)) for title in shown}
    except CalamineError as error:
        raise DeskError(f"{name}: this workbook cannot be read ({error}). Save it again, without a password.") from None
    headless = []
    for title, rows in sheets.items():
        place = f"{name}, sheet {title}" if len(sheets) > 1 else name
        grid = partial(iter, [list(map(_as_text, row)) if any(cell != "" for cell in row) else [] for row in rows])
        try:
            yield from _read_grid(*_find_header([grid], place, chosen), place)
        except NoHeaderError as error:
            headless.append(error)
            if len(headless) == len(sheets):
                raise headless[0] from None
    yield from (Remark(f"skipped {error}") for error in headless)
    yield from (Remark(f"skipped {name}, sheet {title}: it is hidden.") for title in hidden)


def _cells_of(sheet: Any) -> list[list[Any]]:
    """A cell that is merged over several rows belongs to each of them."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _read_json_lines(text: str, name: str, chosen: Mapping[str, str]) -> Iterator[Row | Remark]:
    layouts: dict[tuple[str, ...], Layout] = {}
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        origin, record = f"{name}, row {number}", None
        with suppress(ValueError, RecursionError):
            record = json.loads(line)
        if not isinstance(record, dict):
            yield Row(origin, {}, problem='this is not a JSON object. Write one such as {"text": "…"} on each line')
            continue
        keys = tuple(record)
        if keys not in layouts:
            layout = lay_out(keys, chosen)
            if not layouts and not layout.is_whole:
                raise _no_header(origin, keys)
            layouts[keys] = layout
            yield from _check(layout, origin)
        problem = "" if layouts[keys].is_whole else 'it has no "text". Add one'
        yield _row(origin, [_as_text(value) for value in record.values()], layouts[keys], problem)


def _find_header(grids: Iterable[_Grid], name: str, chosen: Mapping[str, str]) -> tuple[_Grid, _Header]:
    """Of all ways to split the first rows, the row that names the most known columns."""
    found = []
    for grid in grids:
        with suppress(csv.Error):
            for number, cells in enumerate(islice(grid(), _HEADER_WITHIN), 1):
                if any(map(str.strip, cells)):
                    found.append((grid, _Header(number, cells, lay_out(cells, chosen))))
    if not found:
        raise NoHeaderError(f"{name}, row 1: there is no header. Begin with a row such as text,label.")
    best = max(found, key=lambda each: (len(each[1].layout.columns), -each[1].number, len(each[1].cells)))
    header = best[1]
    # A lone "question" under wider rows is somebody's cell, not the header of a table of one column.
    stray = len(header.layout.columns) == 1 and any(
        grid is best[0] and other.number < header.number and sum(map(bool, other.cells)) >= max(2, len(header.cells))
        for grid, other in found
    )
    if stray or not header.layout.is_whole:
        header = next(other for grid, other in found if grid is best[0]) if stray else header
        raise _no_header(f"{name}, row {header.number}", header.cells)
    return best


def _no_header(origin: str, cells: Sequence[str]) -> NoHeaderError:
    seen = ", ".join(" ".join(cell.split()) for cell in cells if cell.strip())[:80]
    return NoHeaderError(
        f'{origin}: there is no "text" column, nor "question" and "answer", among: {seen}. '
        "Rename a column, or name it with --column text=NAME."
    )


def _check(layout: Layout, origin: str) -> Iterator[Remark]:
    if layout.problem:
        raise DeskError(f"{origin}: {layout.problem}.")
    if layout.unused:
        yield Remark(f"{origin}: columns not used: {', '.join(layout.unused)}. To use one, give --column ROLE=NAME.")


def _read_grid(grid: _Grid, header: _Header, name: str) -> Iterator[Row | Remark]:
    yield from _check(header.layout, f"{name}, row {header.number}")
    number = header.number
    width = max(column for column, name in enumerate(header.cells, 1) if name.strip())
    try:
        for number, cells in enumerate(islice(grid(), header.number, None), header.number + 1):
            # In a table of one column, "" is a blank message. Other rows without content are just spacing.
            if (any(map(str.strip, cells)) or cells == [""] == [""] * len(header.cells)) and cells != header.cells:
                spills = any(map(str.strip, cells[width:]))
                problem = "it has more cells than the header. Put quotes around text that holds the separator"
                yield _row(f"{name}, row {number}", cells, header.layout, problem if spills else "")
    except csv.Error:
        raise DeskError(
            f"{name}, row {number + 1}: a quoted cell does not end properly. Close it, and double any quotes inside it."
        ) from None


def _row(origin: str, cells: Sequence[str], layout: Layout, problem: str) -> Row:
    named = {role: cells[column].strip() for role, column in layout.columns.items() if column < len(cells)}
    return Row(origin, named, layout.is_faq, problem)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(_as_text, value)) or NONE
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
