"""The way in: the items of a call as a table, which `where`, `by` and `columns` refer to."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ...errors import InputError
from ..readers.tables.names import fold, matching_fields, resolve_fields
from ..text.marks import is_mark
from ..text.numbers import mark_shown_by
from ..text.refusals import ExpressionError, MismatchError
from ..text.wording import excerpt, listed
from .findings import Findings
from .typed_column import ColumnCells, TypedColumn

if TYPE_CHECKING:
    from .expression import Expression

Cells = Mapping[str, str]
"""One row, by the names of its columns."""

Spellings = dict[str, list[str]]
"""For each column, how the rows spell its name."""

_CLOCK = re.compile(r"\b(?:now|today|curdate|current_\w+)\b|\(\s*\)|strftime\s*\(\s*'[^']*'\s*\)", re.IGNORECASE)
_SAMPLE_ROWS = 1000
_COLUMNS_DESCRIBED = 25
_PERIOD = re.compile(r"(?i)(day|week|quarter)\s*\(([^()]*)\)")
_PERIODS = {"day": "date({})", "week": "strftime('%G-W%V', {})", "quarter": "year({}) || '-Q' || quarter({})"}
"""To count by, these are stretches of the calendar. In a condition they are numbers, as in SQL."""
_BETWEEN_PARTS = re.compile(r"""'[^']*'|"[^"]*"|[(),]""")
_MAX_LABEL_CHARS = 200


def may_read_the_clock(expression: str) -> bool:
    """Whether an expression may choose other rows later, as date('now') does. Its result must then not be kept."""
    return bool(_CLOCK.search(expression))


class Columns:
    """The columns of some rows. Every method raises InputError for what cannot be used."""

    def __init__(
        self,
        cells: Sequence[Cells],
        given: Mapping[str, Sequence[str]] | None = None,
        stored: Sequence[Cells] | None = None,
        findings: Findings | None = None,
        spellings: Spellings | None = None,
    ) -> None:
        """`given` has the fields of every item, such as `path` and `text`. A table's own column comes before them.

        `stored` has, for each row of a sheet, the values of those cells that are shown otherwise.
        `findings` and `spellings` are those of the whole table, if these rows are only a part of it.
        """
        self._rows = cells
        self._given = given or {}
        self._stored = stored
        self._spellings = spellings_by_name(cells) if spellings is None else spellings
        self._findings = findings or Findings()
        self._typed: dict[str, TypedColumn] = {}

    @property
    def notes(self) -> list[str]:
        """What was guessed or left out so far."""
        return self._findings.notes

    @cached_property
    def names(self) -> list[str]:
        of_tables = list(self._spellings)
        return [*of_tables, *(name for name in self._given if not matching_fields(of_tables, name))]

    def resolve(self, wanted: Sequence[str], argument: str) -> list[str]:
        """The columns that a caller names. Each entry may list several, with commas."""
        resolution = resolve_fields(self.names, wanted)
        if resolution.unclear:
            unknown = excerpt(resolution.unclear[0], 60)
            raise InputError(self._with_columns(f"`{argument}` names no column {unknown!r}."))
        return resolution.names

    def shown(self, name: str) -> Sequence[str]:
        """The cells of one of `names`, as they are written."""
        if name not in self._spellings:
            return self._given[name]
        cells = _cells_of(self._rows, self._spellings[name])
        fallback = self._given.get(name.lower())
        if fallback:
            for row in self._rows_of_files_without(name):
                cells[row] = fallback[row]
        return cells

    def filtered(self, where: str) -> list[int]:
        """The rows that meet a condition."""
        try:
            return self.expression(where).true_rows()
        except ExpressionError as cause:
            raise self.refusal("where", cause) from None

    def labels(self, by: str) -> list[str]:
        """For each row, the cell of a column as it is written, or the value of an expression."""
        if matching_fields(self.names, by.strip()):
            (name,) = self.resolve([by], "by")
            return list(self.shown(name))
        parts = _outside_brackets(by)
        if len(parts) > 1:
            return list(map(" / ".join, zip(*map(self.labels, parts), strict=True)))
        period = _PERIOD.fullmatch(by.strip())
        if period:
            by = _PERIODS[period[1].lower()].replace("{}", period[2])
        try:
            return [excerpt(text, _MAX_LABEL_CHARS) for text in self.expression(by).texts()]
        except ExpressionError as cause:
            raise self.refusal("by", cause) from None

    def none_meets(self) -> InputError:
        return InputError(self._with_columns(" ".join(["No row meets `where`.", *self.notes])))

    def expression(self, written: str) -> "Expression":
        # sqlglot takes a fifth of a second to load.
        from .expression import Expression

        return Expression(written, self.names, self._typed_column, self._findings, len(self._rows))

    def refusal(self, argument: str, cause: ExpressionError) -> InputError:
        if isinstance(cause, MismatchError):
            return InputError(f"`{argument}` cannot be used. {cause}")
        return InputError(self._with_columns(f"`{argument}` cannot be used: {cause}"))

    def _typed_column(self, name: str) -> TypedColumn:
        if name not in self._typed:
            shown = self.shown(name)
            is_given = name not in self._spellings
            source = ColumnCells(name, shown, self._stored_cells(name, shown), self._given.get("path", ()), is_given)
            self._typed[name] = TypedColumn(source, self._findings, self._decimal_marks)
            self._note_files_without(name)
        return self._typed[name]

    def _stored_cells(self, name: str, shown: Sequence[str]) -> Sequence[str]:
        if not self._stored or name not in self._spellings:
            return shown
        cells = list(shown)
        for spelling in self._spellings[name]:
            for row, values in enumerate(self._stored):
                if spelling in values:
                    cells[row] = values[spelling]
        return cells

    def _decimal_marks(self) -> set[str]:
        """The decimal marks that some column of the table shows clearly."""
        sample = self._rows[:: 1 + len(self._rows) // _SAMPLE_ROWS]
        marks: set[str] = set()
        for spellings in self._spellings.values():
            cells = _cells_of(sample, spellings)
            mark = mark_shown_by(cell for cell in cells if cell and not is_mark(cell))
            if mark:
                marks.add(mark)
        return marks

    def _rows_of_files_without(self, name: str) -> list[int]:
        paths = self._given.get("path", ())
        having: set[str] = set()
        for spelling in self._spellings[name]:
            having.update(path for path, cells in zip(paths, self._rows, strict=False) if spelling in cells)
        return [row for row, path in enumerate(paths) if path not in having]

    def _note_files_without(self, name: str) -> None:
        if name not in self._spellings or name.lower() in self._given:
            return
        paths = dict.fromkeys(self._given["path"][row] for row in self._rows_of_files_without(name))
        if paths:
            self._findings.note(f"{name} absent", f"No column {name} in {listed(list(paths), 3)}: it counted as empty.")

    def _with_columns(self, cause: str) -> str:
        described = "; ".join(map(self._described, self.names[:_COLUMNS_DESCRIBED]))
        message = f"{cause} The columns, with some values: {described}."
        others = self.names[_COLUMNS_DESCRIBED:]
        return f"{message} Also {listed(others, 40)}." if others else message

    def _described(self, name: str) -> str:
        values = [cell for cell in dict.fromkeys(self.shown(name)[:5000]) if cell]
        # Few values are all shown, since one of them is likely what was meant.
        examples = values if len(values) <= 8 else values[:2]
        return f"{name} ({', '.join(repr(excerpt(cell, 24)) for cell in examples)})"


def _cells_of(rows: Sequence[Cells], spellings: list[str]) -> list[str]:
    cells = [row.get(spellings[0], "") for row in rows]
    for spelling in spellings[1:]:
        cells = [row.get(spelling, cell) for row, cell in zip(rows, cells, strict=True)]
    return cells


def spellings_by_name(rows: Iterable[Iterable[str]]) -> Spellings:
    """`Status` in one file and `status` in another are one column."""
    headers = dict.fromkeys(map(tuple, rows))
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for header in headers for name in header):
        alike.setdefault(fold(name), []).append(name)
    columns: dict[str, list[str]] = {}
    for spellings in alike.values():
        if len(spellings) > 1 and any(len(set(spellings).intersection(header)) > 1 for header in headers):
            # A row has two of them, so they are different columns.
            columns |= {name: [name] for name in spellings}
        else:
            columns[spellings[0]] = spellings
    return columns


def _outside_brackets(listing: str) -> list[str]:
    """The parts between its commas."""
    cuts = [-1]
    depth = 0
    for mark in _BETWEEN_PARTS.finditer(listing):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if mark[0] == "," and not depth:
            cuts.append(mark.start())
    return [listing[start + 1 : end] for start, end in itertools.pairwise([*cuts, len(listing)])]
