"""JSON Lines and JSON arrays as tables, with the true lines of each record."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...wording import well_formed
from .table import Row, Table

_BARE = "value"
_MAX_DEPTH = 4
_MAX_FAILURES = 200
_COMMENT = re.compile("//|#|```")
_PREAMBLE = re.compile(rf"\s*+(?:(?:{_COMMENT.pattern})[^\n]*+\s*+)*+")
_TWO_RECORDS = re.compile(r"\{[^\n]*+(?<=\})\s*+\{|\[[^\n]*+(?<=\])\s*+\[")
_GAP = re.compile(r"[\s,]*")
_NEXT_RECORD = re.compile(r"\n[ \t]*(?=\{)|(?<=\}), ?(?=\{)")
_MEMBER = re.compile(r'[\s,]*"(?:[^"\\]|\\.)*+"\s*:\s*')
# Numbers stay as they were written, and strings may hold a raw tab.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def read_json_lines(text: str) -> Table:
    def rows() -> Iterator[Row]:
        start = number = 0
        while start < len(text):
            end = text.find("\n", start) + 1 or len(text)
            line, start, number = text[start:end].strip().lstrip("\ufeff").removesuffix(","), end, number + 1
            try:
                if line and not _COMMENT.match(line):
                    yield Row(_cells(_DECODER.decode(line)), number, number)
            except (ValueError, RecursionError):
                yield Row({}, number, number, broken=True)

    return Table(rows)


def read_json(text: str, *, unwrap: bool, by_line: bool = False) -> Table | None:
    """An array, or JSON Lines under another name. With `unwrap`, also an object's only array. Else None.

    Arrays that follow one another are pages of one table, unless `by_line` makes each a row.
    """
    preamble = _PREAMBLE.match(text)
    start = preamble.end() if preamble else 0
    if _TWO_RECORDS.match(text, start) and (by_line or text[start] == "{"):
        return read_json_lines(text)
    if text.startswith("[", start):
        return Table(lambda: _elements(text, start, is_whole_file=True))
    if unwrap and text.startswith("{", start):
        arrays = _member_arrays(text, start)
        return Table(lambda: _elements(text, arrays[0], is_whole_file=False)) if len(arrays) == 1 else None
    return None


def _elements(text: str, bracket: int, *, is_whole_file: bool) -> Iterator[Row]:
    position, counted, line, failures = bracket + 1, 0, 1, 0
    while (position := _skip(text, position)) < len(text):
        if text[position] == "]":
            # Pages of results may follow one another. Anything else is reported as broken.
            position = _skip(text, position + 1)
            if not is_whole_file or _PREAMBLE.fullmatch(text, position):
                return
            if text[position] == "[":
                position += 1
                continue
        line += text.count("\n", counted, position)
        counted = position
        try:
            value, end = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError):
            # Each failure costs a pass over the text, so a file that is broken throughout is given up.
            failures += 1
            end = (_next_record(text, position) if failures < _MAX_FAILURES else None) or len(text.rstrip())
            yield Row({}, line, line + text.count("\n", position, end), broken=True)
        else:
            yield Row(_cells(value), line, line + text.count("\n", position, end))
        position = end


def _next_record(text: str, position: int) -> int | None:
    """The next record that is indented no deeper than the one at `position`, or that follows on the same line."""
    column = position - text.rfind("\n", 0, position)
    later = _NEXT_RECORD.finditer(text, position + 1)
    return next((found.start() for found in later if found[0][0] == "," or len(found[0]) <= column), None)


def _member_arrays(text: str, brace: int) -> list[int]:
    arrays, position = list[int](), brace + 1
    try:
        while member := _MEMBER.match(text, position):
            value, position = _DECODER.raw_decode(text, member.end())
            arrays += [member.end()] if isinstance(value, list) and value else []
    except (ValueError, RecursionError):
        return []
    return arrays


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _cells(value: Any, name: str = "", depth: int = 0) -> dict[str, str]:
    """Nested keys become `outer.inner`."""
    if not isinstance(value, dict) or depth == _MAX_DEPTH:
        return {name or _BARE: well_formed(_as_text(value)).strip()} if name or value is not None else {}
    cells: dict[str, str] = {}
    for key, inner in value.items():
        cells |= _cells(inner, well_formed(f"{name}.{key}" if name else key or '""'), depth + 1)
    return cells


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n".join(value)
    return json.dumps(value, ensure_ascii=False)
