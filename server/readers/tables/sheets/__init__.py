"""A sheet as every reader of workbooks gives it. Only filled cells are kept, so their distance costs nothing."""

import datetime
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...content import UnreadableError
from ...decoding import with_newlines

ERROR_TEXTS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
"""The errors by their numbers in binary workbooks."""

_LARGEST_WHOLE = 1e18

MOST_CELLS = 30_000_000
"""In the rows and columns that a sheet uses."""


class Cell(NamedTuple):
    """What a cell shows, and the value behind that: a plain number, an ISO date, or text."""

    shown: str
    stored: str


@dataclass(slots=True)
class SheetRow:
    """The filled cells of one row, by their column from 0."""

    number: int
    """From 1, as a spreadsheet shows it."""
    shown: dict[int, str] = field(default_factory=dict)
    stored: dict[int, str] = field(default_factory=dict)
    """Only the values that differ from what is shown."""
    is_hidden: bool = False
    is_bold: bool = False
    """Whether its last filled cell is. A bold first cell is often just the label of its row."""

    def put(self, column: int, cell: Cell) -> None:
        shown, stored = cell
        if shown:
            self.shown[column] = shown
        if stored != shown:
            self.stored[column] = stored


class Area(NamedTuple):
    """A rectangle of cells, with its last row and column. Rows count from 1, and columns from 0."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    """One sheet of a workbook."""

    name: str
    is_hidden: bool = False
    rows: list[SheetRow] = field(default_factory=list)
    """Those that show something, in order."""
    merged: list[Area] = field(default_factory=list)
    declared_tables: list[Area] = field(default_factory=list)
    """Where the file itself says that a table is."""
    hidden_columns: list[tuple[int, int]] = field(default_factory=list)
    """The first and the last of each run."""

    def add(self, row: SheetRow) -> None:
        if row.shown:
            self.rows.append(row)

    def is_column_hidden(self, column: int) -> bool:
        return any(first <= column <= last for first, last in self.hidden_columns)

    def as_json(self) -> list[Any]:
        # Numbers as the keys of JSON's objects would be slow both ways.
        rows = [
            (row.number, [*row.shown], [*row.shown.values()], [*row.stored.items()], row.is_hidden, row.is_bold)
            for row in self.rows
        ]
        return [self.name, self.is_hidden, rows, self.merged, self.declared_tables, self.hidden_columns]

    @classmethod
    def from_json(cls, value: list[Any]) -> "Sheet":
        name, is_hidden, rows, merged, declared_tables, hidden_columns = value
        sheet = cls(name, is_hidden)
        for number, columns, cells, stored, is_row_hidden, is_bold in rows:
            shown = dict(zip(columns, cells, strict=True))
            sheet.add(SheetRow(number, shown, dict(stored), is_row_hidden, is_bold))
        sheet.merged = [Area(*area) for area in merged]
        sheet.declared_tables = [Area(*area) for area in declared_tables]
        sheet.hidden_columns = [(first, last) for first, last in hidden_columns]
        return sheet


def plain_cell(text: str) -> Cell:
    """A cell that shows its value as it is."""
    text = with_newlines(text).strip()
    return Cell(text, text)


def truth_cell(is_true: bool) -> Cell:
    return plain_cell(value_text(is_true))


def error_cell(text: str) -> Cell:
    """A cell that shows an error such as #N/A. It has no value."""
    return Cell(text, "")


def number_text(number: float) -> str:
    if number.is_integer() and abs(number) < _LARGEST_WHOLE:
        return str(int(number))
    # A spreadsheet shows 15 digits, which hides the noise of binary fractions.
    return f"{number:.15g}"


def moment_text(moment: datetime.datetime) -> str:
    return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def duration_text(seconds: float) -> str:
    """Hours, minutes and seconds. The hours may pass 24."""
    sign = "-" if seconds < 0 else ""
    minutes, rest = divmod(round(abs(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{sign}{hours:02}:{minutes:02}:{rest:02}"


def value_text(value: Any) -> str:
    """Any of Python's values."""
    if value is None:
        return ""
    if isinstance(value, str):
        return with_newlines(value)
    if isinstance(value, bytes):
        try:
            return with_newlines(value.decode())
        except UnicodeDecodeError:
            return "0x" + value.hex()
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, datetime.datetime):
        return moment_text(value)
    if isinstance(value, datetime.timedelta):
        return duration_text(value.total_seconds())
    return with_newlines(str(value))


class TooManyCellsError(UnreadableError):
    def __init__(self) -> None:
        super().__init__(f"has a sheet of over {MOST_CELLS:,} cells; split it, or save it as CSV")
