"""An answer's table as a workbook, with a sheet of its counts. No text ever becomes a formula."""

import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import xlsxwriter

from ..readers.tables.formulas import unguarded
from ..readers.tables.raw_rows import any_size_csv
from .table import Cell

_MOST_ROWS = 1_048_576
_MOST_CHARS = 32_767
_MOST_DIGITS = 15
"""A spreadsheet changes longer numbers."""
_SAMPLE_ROWS = 1000
_WIDEST = 70
_NUMBER = re.compile(r"-?([$€£]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(\.\d+)?(%?)", re.ASCII)
_SCIENTIFIC = re.compile(r"-?\d(?:\.\d{1,14})?[eE][-+]\d\d", re.ASCII)
_MOMENT = re.compile(r"(?!1900)(?:19|2\d)\d\d-\d\d-\d\d([ T]\d\d:\d\d(?::\d\d)?)?")
_FIXED_DATE = datetime(2000, 1, 1)
"""With the true one, the same call would name another file each time."""


def workbook_bytes(lines: Iterable[str], counts: Sequence[Sequence[Cell]], notes: list[str]) -> bytes:
    """`lines` are those of the CSV table. `notes` hears of what a sheet cannot hold."""
    file = io.BytesIO()
    book = _Book(file)
    rows = _rows_of(lines)
    header = next(rows)
    for number in itertools.count(1):
        first_rows = list(itertools.islice(rows, _SAMPLE_ROWS))
        if number > 1 and not first_rows:
            break
        rest = itertools.islice(rows, _MOST_ROWS - 1 - _SAMPLE_ROWS)
        book.add_sheet("Rows" if number == 1 else f"Rows {number}", header, first_rows, rest)
    if counts:
        texts = [["" if cell is None else str(cell) for cell in row] for row in counts]
        book.add_sheet("Counts", texts[0], texts[1:], [])
    book.workbook.close()
    if book.cut_cells:
        notes.append(f"A cell holds {_MOST_CHARS:,} characters, so the workbook cuts {book.cut_cells:,}. See `table`.")
    return file.getvalue()


def _rows_of(lines: Iterable[str]) -> Iterator[list[str]]:
    return ([unguarded(cell) for cell in row] for row in any_size_csv.reader(lines))


class _Book:
    def __init__(self, file: io.BytesIO) -> None:
        self.workbook: Any = xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True})
        self.workbook.set_properties({"created": _FIXED_DATE})
        self.cut_cells = 0
        self._formats: dict[str, Any] = {}

    def add_sheet(self, name: str, header: list[str], first_rows: list[list[str]], rest: Iterable[list[str]]) -> None:
        """The first rows tell which columns hold values. In any other, even 12 stays a text."""
        sheet = self.workbook.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        bold = self.workbook.add_format({"bold": True})
        holds_values: list[bool] = []
        for column, title in enumerate(header):
            cells = [row[column] for row in first_rows if row[column]]
            holds_values.append(sum(_value_of(cell) is not None for cell in cells) >= 0.9 * len(cells))
            sheet.set_column(column, column, min(_WIDEST, 3 + max(map(len, [title, *cells]))))
            sheet.write_string(0, column, title, bold)
        number = 0
        for number, row in enumerate(itertools.chain(first_rows, rest), 1):
            for column, cell in enumerate(row):
                self._write(sheet, number, column, cell, may_be_value=holds_values[column])
        sheet.autofilter(0, 0, number, len(header) - 1)

    def _write(self, sheet: Any, row: int, column: int, cell: str, *, may_be_value: bool) -> None:
        typed = _value_of(cell) if may_be_value else None
        if typed:
            value, code = typed
            if code not in self._formats:
                self._formats[code] = self.workbook.add_format({"num_format": code})
            sheet.write(row, column, value, self._formats[code])
        elif cell:
            self.cut_cells += len(cell) > _MOST_CHARS
            sheet.write_string(row, column, cell[:_MOST_CHARS])


def _value_of(cell: str) -> tuple[float | datetime, str] | None:
    """A number or a date, with the format that shows it as it was written."""
    number = _NUMBER.fullmatch(cell)
    if number and sum(map(str.isdigit, cell)) <= _MOST_DIGITS:
        currency, whole, fraction, percent = number.groups("")
        value = float(re.sub(r"[^-\d.]", "", cell)) / (100 if percent else 1)
        digits = ("#,##0" if "," in whole else "0") + re.sub(r"\d", "0", fraction)
        return value, (f'"{currency}"' if currency else "") + digits + percent
    if _SCIENTIFIC.fullmatch(cell):
        return float(cell), "General"
    moment = _MOMENT.fullmatch(cell)
    if moment:
        with suppress(ValueError):
            return datetime.fromisoformat(cell), "yyyy-mm-dd" + " hh:mm:ss"[: len(moment[1] or "")]
    return None
