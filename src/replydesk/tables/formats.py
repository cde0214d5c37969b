"""Reads each file format as a grid of cells."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import Any

from replydesk.errors import DeskError
from replydesk.files import decode
from replydesk.records import NONE, Remark
from replydesk.tables.columns import Layout, NoHeaderError, lay_out
from replydesk.tables.grid import Grid, Row, check_layout, find_header, name_cells, no_header, read_grid
from replydesk.text.language import CODES_BY_NAME, detect

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", *_WORKBOOKS)
_SEPARATORS = ",;\t|"
_UTF8_LETTER = re.compile(rb"\xc3[\xa0-\xbf][a-z]")
_COMMON_LANGUAGES = sorted(set(CODES_BY_NAME.values()))
_WRITTEN_IN_WINDOWS_1250 = ("hr", "bs", "sr", "sl", "cs", "sk", "pl", "hu", "ro")

csv.field_size_limit(2**31 - 1)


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
    if was_guessed and (_UTF8_LETTER.search(content) or detect(text, _COMMON_LANGUAGES) in _WRITTEN_IN_WINDOWS_1250):
        raise DeskError(f'{name}: its letters cannot be read for certain. Save it as "CSV UTF-8" or as .xlsx.')


def _read_separated(text: str, name: str, chosen: Mapping[str, str]) -> Iterator[Row | Remark]:
    def split(separator: str, quote: str | None = '"') -> Iterator[list[str]]:
        lines = io.StringIO(text, newline=None)
        return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)

    grids: dict[str, Grid] = {separator: partial(split, separator) for separator in _SEPARATORS}
    grid, header = find_header(grids.values(), name, chosen)
    if len(header.cells) == 1:  # Commas are then part of the text, and no text holds this separator.
        grid = partial(split, "\x1f")
    elif grid is grids["\t"] and not _is_whole(grid):  # Many programs write TSV with no quoting at all.
        grid = partial(split, "\t", None)
    return read_grid(grid, header, name)


def _is_whole(grid: Grid) -> bool:
    try:
        return sum(1 for _ in grid()) > 0
    except csv.Error:
        return False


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
            yield from read_grid(*find_header([grid], place, chosen), place)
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
                raise no_header(origin, keys)
            layouts[keys] = layout
            yield from check_layout(layout, origin)
        problem = "" if layouts[keys].is_whole else 'it has no "text". Add one'
        yield name_cells(origin, [_as_text(value) for value in record.values()], layouts[keys], problem)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(_as_text, value)) or NONE
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
