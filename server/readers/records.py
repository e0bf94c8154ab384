"""JSON Lines and JSON arrays as tables, with the true lines of each record."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..wording import listed, well_formed
from .table import FILE, FieldError, Row, Table, matching_fields

_BARE = "value"
_MAX_DEPTH = 4
_MAX_FAILURES = 200
_COMMENT = re.compile("//|#|```")
_PREAMBLE = re.compile(rf"\s*+(?:(?:{_COMMENT.pattern})[^\n]*+\s*+)*+")
_TWO_RECORDS = re.compile(r"\{[^\n]*+(?<=\})\s*+\{|\[[^\n]*+(?<=\])\s*+\[")
_NEXT_AT_MARGIN = re.compile(r"\n\},?\s*\{")
_ESCAPES = re.compile(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+')
_GAP = re.compile(r"[\s,]*")
_NEXT_RECORD = re.compile(r"\n[ \t]*(?=\{)|(?<=\}), ?(?=\{)")
_MEMBER = re.compile(r'[\s,]*"((?:[^"\\]|\\.)*+)"\s*:\s*')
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
                yield Row({}, number, number, broken=True, raw=line)

    return Table(rows)


def read_json(text: str, field: str | None, *, unwrap: bool, by_line: bool = False) -> Table | None:
    """An array, or records one after another. With `unwrap`, also the rows inside an object. Else None.

    Arrays that follow one another are pages of one table, unless `by_line` makes each a row.
    """
    preamble = _PREAMBLE.match(text)
    start = preamble.end() if preamble else 0
    if _TWO_RECORDS.match(text, start) and (by_line or text[start] == "{"):
        return read_json_lines(text)
    if text.startswith("[", start):
        note = "its rows are lists, which have no fields; for columns, save it as CSV" * _is_list(text, start + 1)
        return Table(lambda: _elements(text, start + 1, is_whole_file=True), note=note)
    if not text.startswith("{", start) or not (unwrap or by_line or _NEXT_AT_MARGIN.search(text)):
        return None
    try:
        value, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        return None
    one_by_one = Table(lambda: _elements(text, start, is_whole_file=True))
    if text.startswith("{", _skip(text, end)) or (by_line and not unwrap):
        return one_by_one
    return (_unwrapped(text, start, value, field) or (one_by_one if field else None)) if unwrap else None


def _unwrapped(text: str, start: int, value: dict[str, Any], field: str | None) -> Table | None:
    if (records := _as_pandas_writes(value, field)) is not None:
        # The cells of one row may lie all over the file.
        lines = text.count("\n", 0, start) + 1, text.rstrip().count("\n") + 1
        return Table(lambda: (Row(_cells(record), *lines) for record in records))
    tables = {name: Table(partial(_elements, text, at + 1, is_whole_file=False)) for name, at in _arrays(text, start)}
    if "schema.fields" in tables and "data" in tables:
        return tables["data"]
    if len(tables) > 1 and field:
        wanted = field.split(",")[0]
        tables = {name: own for name, own in tables.items() if matching_fields(own.fields(100), wanted)} or tables
    if len(tables) > 1:
        raise FieldError(
            f"{FILE} holds several lists ({listed(list(tables))}). Set `field` to a key that only one of them has, "
            "or `split` to passages to read it as text."
        )
    name, table = next(iter(tables.items()), ("", None))
    return table and replace(table, note=f"the rows are those of `{name}`")


def _as_pandas_writes(value: dict[str, Any], field: str | None) -> list[dict[str, Any]] | None:
    """The records of its `split`, `columns` and `index` shapes, or of an object of equally long columns."""
    if isinstance(names := value.get("columns"), list) and isinstance(data := value.get("data"), list):
        rows = [row for row in data if isinstance(row, list)]
        return [dict(zip(map(str, names), row, strict=False)) for row in rows] if len(rows) == len(data) else None
    parts = list(value.values())
    if parts and all(isinstance(part, dict) and part for part in parts):
        wanted, is_even = (field or "").split(",")[0], all(part.keys() == parts[0].keys() for part in parts)
        if is_even and (all(map(str.isdigit, parts[0])) or (wanted and matching_fields(list(value), wanted))):
            return [{name: column[key] for name, column in value.items()} for key in parts[0]]
        is_keyed = is_even or (wanted and matching_fields(list(parts[0]), wanted))
        return [{"index": key} | part for key, part in value.items()] if is_keyed and len(parts) > 1 else None
    if len(parts) > 1 and all(isinstance(part, list) and len(part) == len(parts[0]) > 0 for part in parts):
        is_flat = not any(isinstance(part[0], dict | list) for part in parts)
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)] if is_flat else None
    return None


def elements_of(text: str, name: str) -> Iterator[tuple[Any, int, int]]:
    """Each element of an array in the top object, with its first and last line. Raises ValueError."""
    position = _skip(text, 0) + 1
    while (member := _MEMBER.match(text, position)) and member[1] != name:
        position = _DECODER.raw_decode(text, member.end())[1]
    if not member:
        raise ValueError(name)
    position, line, counted = member.end() + 1, 1, 0
    while text[position := _skip(text, position)] != "]":
        value, end = _DECODER.raw_decode(text, position)
        line, counted = line + text.count("\n", counted, position), position
        yield value, line, line + text.count("\n", position, end)
        position = end


def unescaped(text: str) -> str:
    """JSON's strings as a person reads them, on the lines where they are."""

    def plain(escapes: re.Match[str]) -> str:
        return re.sub(r"[\x00-\x1f]", " ", well_formed(json.loads(f'"{escapes[0]}"')))

    return _ESCAPES.sub(plain, text)


def _elements(text: str, position: int, *, is_whole_file: bool) -> Iterator[Row]:
    counted, line, failures = 0, 1, 0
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


def _arrays(text: str, brace: int, above: str = "") -> Iterator[tuple[str, int]]:
    """The name and place of each array in a sound object, however nested. Lists of records outrank plain lists."""
    found, position = list[tuple[bool, str, int]](), brace + 1
    while member := _MEMBER.match(text, position):
        value, position = _DECODER.raw_decode(text, member.end())
        if isinstance(value, list) and value:
            found.append((isinstance(value[0], dict), above + member[1], member.end()))
        elif isinstance(value, dict) and above.count(".") < _MAX_DEPTH:
            inner = _arrays(text, member.end(), f"{above}{member[1]}.")
            found += [(text[_skip(text, at + 1)] == "{", name, at) for name, at in inner]
    has_records = any(is_records for is_records, _, _ in found)
    return ((name, at) for is_records, name, at in found if is_records == has_records)


def _is_list(text: str, position: int) -> bool:
    return text.startswith("[", _skip(text, position))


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
    return unescaped(json.dumps(value, ensure_ascii=False))
