"""Cut delimited text into rows of cells, with their true lines."""

import importlib.util
import io
import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ... import limits

_PART_CHARS = 1 << 16


def _private_csv() -> Any:
    """An instance of csv's C module for us alone: its limit on a cell is a setting of the whole module."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(limits.FILE_BYTES)
    return module


any_size_csv = _private_csv()


class RawRow(NamedTuple):
    """Cells by their position, before it is known which row is the header."""

    cells: list[str]
    line: int
    end_line: int
    broken: bool = False

    @property
    def reach(self) -> int:
        """The width without trailing empty cells."""
        reach = len(self.cells)
        while reach and not self.cells[reach - 1].strip():
            reach -= 1
        return reach

    @property
    def filled(self) -> list[str]:
        """The cells that hold more than space."""
        return [cell for cell in self.cells if cell.strip()]


def parts_of(text: str) -> Iterator[str]:
    """A text in parts that end with a line, so that whoever wants only its first rows pays only for those."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PART_CHARS) + 1 or len(text)
        yield text[start:end]
        start = end


def split_rows(parts: Iterable[str], separator: str, most_row_chars: int = limits.FILE_BYTES) -> Iterator[RawRow]:
    """The rows that are not empty, of a text in parts that end with a line.

    A lone carriage return ends a row too, but is not counted as a line.
    """
    quoted = _QuotedRows(parts, separator, most_row_chars)
    number = 1
    for line in quoted.first_lines():
        if '"' in line:
            row, line = quoted.row_from(line, number)
        else:
            cells = line.rstrip("\r\n").split(separator)
            row = RawRow(cells, number, number)
        if row.cells[0].strip() or row.filled:
            yield row
        number = row.end_line
        if line[-1] == "\n":
            number += 1


class _QuotedRows:
    """Reads rows with quotes, which may span lines. An unclosed quote costs its own line, and not those after it."""

    def __init__(self, parts: Iterable[str], separator: str, most_row_chars: int) -> None:
        self._separator = separator
        self._most_row_chars = most_row_chars
        self._put_back: deque[str] = deque()
        self._unread = itertools.chain.from_iterable(io.StringIO(part, newline="") for part in parts)
        self._first_line = ""
        self._taken: list[str] = []
        self._taken_chars = 0
        self._is_in_vain = False
        """Whether a quote that is open in the lines that were put back is known to stay open."""
        self._reader = any_size_csv.reader(self, delimiter=separator, strict=True, skipinitialspace=True)

    def first_lines(self) -> Iterator[str]:
        """The lines that begin a row."""
        for line in self._unread:
            yield line
            while self._put_back:
                yield self._put_back.popleft()

    def row_from(self, line: str, number: int) -> tuple[RawRow, str]:
        """The row that begins with a line, and its last line."""
        self._first_line = line
        self._taken = []
        self._taken_chars = 0
        try:
            cells = next(self._reader)
        except any_size_csv.Error:
            self._is_in_vain = self._is_in_vain or bool(self._taken)
            return self._row_of_one_line(line, number), line
        if not self._taken:
            return RawRow(cells, number, number), line
        lines = "".join([line, *self._taken]).rstrip("\r\n").split("\n")
        if self._separator == "\t" and _are_whole_rows(lines, len(cells)):
            # Two stray quotes, and not one cell.
            return self._row_of_one_line(line, number), line
        return RawRow(cells, number, number + len(lines) - 1), self._taken[-1]

    def __iter__(self) -> "_QuotedRows":
        return self

    def __next__(self) -> str:
        """The next line of the current row, for the csv module."""
        line = self._first_line
        if line:
            self._first_line = ""
            return line
        if not self._put_back:
            self._is_in_vain = False
        if self._is_in_vain or self._taken_chars > self._most_row_chars:
            raise StopIteration
        line = self._put_back.popleft() if self._put_back else next(self._unread)
        self._taken.append(line)
        self._taken_chars += len(line)
        return line

    def _row_of_one_line(self, line: str, number: int) -> RawRow:
        self._put_back.extendleft(reversed(self._taken))
        cells = [cell.strip() for cell in line.rstrip("\r\n").split(self._separator)]
        # Balanced quotes are part of the text, as in: "Hello" she said
        has_stray_quote = any(cell.count('"') % 2 for cell in cells)
        # TSV is often written with no quoting at all.
        return RawRow(cells, number, number, broken=has_stray_quote and self._separator != "\t")


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Whether each line of what was read as one row is a whole row by itself."""
    is_telling = width > 2 or all(line[:1].isdigit() for line in lines)
    return len(lines) > 1 and is_telling and all(line.count("\t") == width - 1 for line in lines)
