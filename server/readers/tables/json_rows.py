"""JSON values as rows, with their true lines: one on each line, or the elements of an array."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...text.wording import well_formed
from . import Row
from .json_text import DECODER, NOT_JSON, LineCounter, skip_gap
from .nested import is_one_value, words_of

MOST_DEPTH = 4
"""Objects that are nested deeper are one cell."""
COMMENTS = re.compile(r"\s*+(?:(?://|#|```)[^\n]*+\s*+)*+")

_COMMENT_MARKS = ("//", "#", "```")
_BARE_FIELD = "value"
_MOST_FAILURES = 200
_NEXT_OBJECT = re.compile(r"\n[ \t]*(?=\{)|(?<=\}), ?(?=\{)")


def rows_of_lines(parts: Iterable[str]) -> Iterator[Row]:
    """A row for each line of JSON Lines, in parts that end with a line."""
    number = 0
    for part in parts:
        for line in part.removesuffix("\n").split("\n"):
            number += 1
            text = line.strip().lstrip("\ufeff ").removesuffix(",")
            if not text or text.startswith(_COMMENT_MARKS):
                continue
            try:
                value, end = DECODER.raw_decode(text)
                cells = None if text[end:].strip() else cells_of(value)
            except NOT_JSON:
                cells = None
            if cells is None:
                yield Row({}, number, number, broken=True, raw=text)
            else:
                yield Row(cells, number, number)


def rows_of_elements(text: str, position: int, *, is_whole_file: bool) -> Iterator[Row]:
    """A row for each value from `position` to the end of its array, or of the file."""
    lines = LineCounter(text)
    failures = 0
    position = skip_gap(text, position)
    while position < len(text):
        if text[position] == "]":
            position = skip_gap(text, position + 1)
            if not is_whole_file or COMMENTS.fullmatch(text, position):
                return
            # Pages of results may follow one another. Anything else is reported as broken.
            if text[position] == "[":
                position = skip_gap(text, position + 1)
                continue
        line = lines.line_at(position)
        try:
            value, end = DECODER.raw_decode(text, position)
        except NOT_JSON:
            # Each failure costs a pass over the text, so a file that is broken throughout is given up.
            failures += 1
            end = _end_of_broken(text, position) if failures < _MOST_FAILURES else len(text.rstrip())
            yield Row({}, line, lines.line_at(end), broken=True)
        else:
            yield Row(cells_of(value), line, lines.line_at(end))
        position = skip_gap(text, end)


def cells_of(value: Any) -> dict[str, str]:
    """A JSON value as the cells of a row. Nested keys become `outer.inner`."""
    if value is None:
        return {}
    if not isinstance(value, dict):
        return {_BARE_FIELD: _as_cell(value)}
    cells: dict[str, str] = {}
    _add_members(cells, value, prefix="", depth=1)
    return cells


def _add_members(cells: dict[str, str], members: dict[str, Any], prefix: str, depth: int) -> None:
    for key, value in members.items():
        name = prefix + key or '""'
        if not name.isascii():
            name = well_formed(name)
        if type(value) is str and value.isascii():
            cells[name] = value.strip()
        elif isinstance(value, dict) and depth < MOST_DEPTH and not is_one_value(value):
            _add_members(cells, value, f"{name}.", depth + 1)
        else:
            cells[name] = _as_cell(value)


def _as_cell(value: Any) -> str:
    return well_formed(words_of(value)).strip()


def _end_of_broken(text: str, position: int) -> int:
    """Where the next object begins that is indented no deeper than this one, or that follows on the same line."""
    indent = position - text.rfind("\n", 0, position)
    for gap in _NEXT_OBJECT.finditer(text, position + 1):
        if gap[0].startswith(",") or len(gap[0]) <= indent:
            return gap.start()
    return len(text.rstrip())
