"""XLSX, XLS and ODS: the cells of each sheet, as they would stand in a CSV file."""

import datetime
import io
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import python_calamine

from ..wording import counted
from . import text, webpage
from .archive import open_archive
from .content import BinaryError, Content, PasswordError, Source
from .decode import with_newlines


def read(source: Source) -> Content:
    if source.ending == ".xls" and not source.data.startswith((b"PK", b"\xd0\xcf")):
        # Many programs export HTML or separated text under this name.
        with suppress(BinaryError):
            is_page = source.data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
            return webpage.read(source) if is_page else text.read(source._replace(ending=".csv"))
    content = Content()
    if (source.ending != ".xls" or source.data.startswith(b"PK")) and _has_asides(open_archive(source.data)):
        content.notes.append("only cells were read, and not its comments or text boxes")
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data))
    except python_calamine.PasswordError:
        raise PasswordError from None
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == python_calamine.SheetTypeEnum.WorkSheet]
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if rows := as_cells(sheet.to_python(skip_empty_area=False)):
            content.grids[name] = rows
        if merged := _fill_down(rows, sheet.merged_cell_ranges or []):
            content.notes.append(f"each row of {counted(merged, 'merged cell')} has its value (sheet {name})")
    return content


def _has_asides(archive: zipfile.ZipFile) -> bool:
    names = [name for name in archive.namelist() if name.endswith(".xml")]
    boxes = (b"txBody" in archive.read(name) for name in names if name.startswith("xl/drawings/"))
    return any(name.startswith("xl/comments") for name in names) or any(boxes)


def _fill_down(rows: list[list[str]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> int:
    """A label that spans rows, such as a team beside its tickets, belongs to each. Returns how many there were."""
    filled = 0
    for (top, column), (bottom, _) in ranges:
        # A tall title or header has nothing else in its lower rows.
        below = [row for row in rows[top + 1 : bottom + 1] if column < len(row) and any(row)]
        if below and (value := rows[top][column]):
            filled += 1
            for row in below:
                row[column] = value
    return filled


def as_cells(rows: Iterable[Iterable[Any]]) -> list[list[str]]:
    return [[value if type(value) is str and "\r" not in value else _as_text(value) for value in row] for row in rows]


def _as_text(value: Any) -> str:
    if type(value) is float:
        # A spreadsheet shows 15 digits, which hides the noise of binary fractions.
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if type(value) is datetime.date:
        return value.isoformat()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value).upper() if isinstance(value, bool) else with_newlines(str(value))
