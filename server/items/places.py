"""Where an item is, in the fields of an answer.

It is `path:line`. Where that is not enough, `path#Sheet:line` names a sheet, and `path#item3:line` the third of the
items that begin on one line.
"""

import re
from typing import NamedTuple, TypedDict

import numpy as np

from .document import Document

_OPENED_CHARS = 3000
_ADDRESS = re.compile(
    r"(?P<path>.+?)(?:#item(?P<ordinal>[1-9]\d{0,8}))?:(?P<line>\d{1,12})(?:-(?P<last>\d{1,12})|:\d+)?", re.DOTALL
)


class Place(TypedDict, total=False):
    """An inline text has none of these. An item of a file has at least `path`, `line` and `end_line`."""

    root: str
    path: str
    line: int
    end_line: int
    row: int
    section: str
    page: int
    page_label: str
    slide: int
    sheet: str
    cell: int
    time: str
    attachment: str
    hidden: str
    read_by: str
    template: str
    count: int
    last_line: int
    last_path: str
    columns: dict[str, str]


PARTS_OF_A_FILE = ("page", "slide", "sheet", "cell", "attachment", "page_label", "time", "hidden", "read_by")
"""The fields by which a person finds an item in a document. Summaries, tables and the command line all show them."""


class Address(NamedTuple):
    """Where an item begins."""

    path: str
    """As `paths` takes it, so perhaps with a sheet."""
    line: int
    ordinal: int | None = None
    """Which of the items that begin on that line, from 1."""
    last_line: int | None = None
    """Set for a range of lines."""

    def __str__(self) -> str:
        if self.last_line not in (None, self.line):
            return f"{self.path}:{self.line}-{self.last_line}"
        if self.ordinal is None:
            return f"{self.path}:{self.line}"
        return f"{self.path}#item{self.ordinal}:{self.line}"


def parse_address(written: str) -> Address | None:
    """None if it is no address. A column after the line is passed over."""
    parts = _ADDRESS.fullmatch(written.strip())
    if parts is None:
        return None
    ordinal = int(parts["ordinal"]) if parts["ordinal"] else None
    last_line = int(parts["last"]) if parts["last"] else None
    return Address(parts["path"], int(parts["line"]), ordinal, last_line)


def address_of(path: str, document: Document, position: int) -> Address:
    """The shortest address that opens an item."""
    sheets = document.places.get("sheet")
    if sheets and len(document.sheets) > 1:
        path = f"{path}#{sheets[position]}"
    lines = document.places["line"]
    on_its_line = document.sharing_a_line(position)
    if position == on_its_line.start or opened_at(document, position) == on_its_line:
        return Address(path, lines[position])
    return Address(path, lines[on_its_line.start], position - on_its_line.start + 1)


def opened_at(document: Document, position: int) -> range:
    """The items that the line of this one opens: all the passages on it, if they are prose and not too long."""
    alone = range(position, position + 1)
    on_its_line = document.sharing_a_line(position)
    if not document.is_passages or document.is_code or len(on_its_line) > _OPENED_CHARS:
        return alone
    chars = sum(len(document.texts[other]) for other in on_its_line)
    return on_its_line if chars <= _OPENED_CHARS else alone


def starts_at(document: Document, line: int, sheet: str | None) -> list[int]:
    """The position of the item that begins on a line or else covers it. A workbook has one for each sheet."""
    if not document.texts:
        return []
    first_lines = np.array(document.places["line"])
    is_there = first_lines == line
    if not is_there.any():
        is_there = (first_lines < line) & (np.array(document.places["end_line"]) >= line)
    sheets = document.places.get("sheet")
    first_in_sheet: dict[str | None, int] = {}
    for position in np.flatnonzero(is_there).tolist():
        first_in_sheet.setdefault(sheets[position] if sheets else None, position)
    return [position for name, position in first_in_sheet.items() if sheet in (None, name)]


def nearest_to(document: Document, line: int) -> int:
    """The position of the item that begins closest to a line."""
    distances = np.abs(np.array(document.places["line"]) - line)
    return int(np.argmin(distances))
