"""Cut delimited text into records of cells, with their true lines."""

import importlib.util
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .. import limits

_BLANK_LINES = re.compile(r"\n+")
_LINE = re.compile(r"[^\r\n]*[\r\n]?")


def _own_csv() -> Any:
    """An instance of csv's C module for us alone: its limit on a cell is a setting of the whole module."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(limits.FILE_BYTES)
    return module


csv = _own_csv()


class Record(NamedTuple):
    cells: list[str]
    line: int
    end_line: int
    broken: bool = False

    @property
    def reach(self) -> int:
        """The width without trailing empty cells."""
        return next((n + 1 for n in reversed(range(len(self.cells))) if self.cells[n].strip()), 0)


class _Lines:
    """The text's lines, with a position that can be put back. A lone carriage return ends one, but is not counted."""

    def __init__(self, text: str) -> None:
        self.offset = self.number = 0
        self._text = text

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        start = self.offset
        if start >= len(self._text):
            raise StopIteration
        self.offset = found.end() if (found := _LINE.match(self._text, start)) else len(self._text)
        self.number += not start or self._text[start - 1] == "\n"
        return self._text[start : self.offset]


def split_records(text: str, separator: str) -> Iterator[Record]:
    """Records that are not empty. An unclosed quote costs its own line, and not the rest of the file."""
    lines = _Lines(text)
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    while lines.offset < len(text):
        if text.startswith("\n\n", lines.offset) and (blank := _BLANK_LINES.match(text, lines.offset)):
            lines.number += len(blank[0]) - (lines.offset > 0 and text[lines.offset - 1] != "\n")
            lines.offset = blank.end()
            continue
        offset, number, broken = lines.offset, lines.number, False
        try:
            cells = next(reader)
            raw = text[offset : lines.offset].rstrip("\r\n")
            if '"' not in raw:
                cells = raw.split(separator)
            elif separator == "\t" and _are_rows(raw.split("\n"), len(cells)):
                raise csv.Error("two stray quotes, not one cell")
        except csv.Error:
            lines.offset, lines.number = offset, number
            line = next(lines).rstrip("\r\n")
            # Balanced quotes are part of the text, as in: "Hello" she said
            cells = [cell.strip() for cell in line.split(separator)]
            # TSV is often written with no quoting at all.
            broken = separator != "\t" and any(cell.count('"') % 2 for cell in cells)
        if any(map(str.strip, cells)):
            yield Record(cells, number + (not offset or text[offset - 1] == "\n"), lines.number, broken)


def _are_rows(lines: list[str], width: int) -> bool:
    """Whether each line of what was read as one record is a whole row by itself."""
    is_telling = len(lines) > 1 and (width > 2 or all(line[:1].isdigit() for line in lines))
    return is_telling and all(line.count("\t") == width - 1 for line in lines)
