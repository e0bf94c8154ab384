"""A table: what a reader gives for a file of rows."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ....errors import InputError

FILE = "\0"
"""Stands in a message for the file's name, which depends on how the caller spelled it."""


class FieldError(InputError):
    """The field that holds a table's text cannot be found."""


class Row(NamedTuple):
    """One row of a table, with its first and last line in the file."""

    cells: dict[str, str]
    line: int
    end_line: int
    broken: bool = False
    section: str | None = None
    raw: str = ""
    """The text of a broken row that is one line."""
    wording: Mapping[str, str] = {}
    """What stands for some cells in the text of an item, such as the new words of a mail for its body."""
    stored: Mapping[str, str] = {}
    """The value behind each cell of a sheet that shows something else, such as 0.15 behind 15%."""
    hidden: str | None = None
    """Why a spreadsheet does not show it: "row" or "sheet"."""


@dataclass(frozen=True)
class Table:
    """Rows under the names of their fields."""

    rows: Callable[[], Iterator[Row]]
    """Reads from the start each time. Empty rows are left out."""
    header: tuple[str, ...] = ()
    """Empty where each row names its own fields."""
    notes: tuple[str, ...] = ()
    """What was guessed of its layout, or is special in it."""
    sheet: str | None = None
    text_fields: tuple[str, ...] = ()
    """Where the text is, if the format itself says so."""
    outside_rows: tuple[str, ...] = ()
    """The lines of text that belong to no row, such as a title."""

    def fields(self, most_rows: int | None = None) -> list[str]:
        """The header, or else the names that the first rows use."""
        if self.header:
            return list(self.header)
        names: dict[str, str] = {}
        for row in itertools.islice(self.rows(), most_rows):
            names.update(row.cells)
        return list(names)

    def located_notes(self, *more: str) -> list[str]:
        """Its notes and any more, each with the sheet that it is about."""
        where = f" (sheet {self.sheet})" if self.sheet else ""
        return [note + where for note in (*self.notes, *more)]

    def printed(self) -> str:
        """The table as lines of cells with tabs between them."""
        fields = self.fields()
        lines = [f"# {self.sheet}"] if self.sheet else []
        lines.append("\t".join(fields))
        for row in self.rows():
            cells = [row.cells.get(name, "") for name in fields]
            lines.append("\t".join(map(_on_one_line, cells)))
        return "\n".join(lines)


def _on_one_line(cell: str) -> str:
    return " ".join(cell.split())
