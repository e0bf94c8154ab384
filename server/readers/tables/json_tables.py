"""Find the table in JSON: an array, objects one after another, or rows inside an object."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from ...text.wording import listed
from . import FILE, FieldError, Row, Table
from .json_rows import COMMENTS, MOST_DEPTH, cells_of, rows_of_elements, rows_of_lines
from .json_text import DECODER, NOT_JSON, Member, members_of, skip_gap
from .names import starts_with_a_field
from .raw_rows import parts_of

_SAMPLE_ROWS = 100
_TWO_LINES_OF_OBJECTS = re.compile(r"\{[^\n]*+(?<=\})\s*+\{")
_TWO_LINES_OF_ARRAYS = re.compile(r"\[[^\n]*+(?<=\])\s*+\[")
_NEXT_OBJECT_AT_MARGIN = re.compile(r"\n\},?\s*\{")

JsonObject = dict[str, Any]


def read_lines(text: str) -> Table:
    """A table with a row for each line."""
    return Table(lambda: rows_of_lines(parts_of(text)))


def read_json_lines(text: str) -> Table:
    """The table in a file whose name says JSON Lines. It may still be pretty-printed, or one array."""
    if has_a_value_on_each_line(text):
        return read_lines(text)
    start = start_of(text)
    if text.startswith("[", start):
        return _array_table(text, start)
    return _sequence_table(text, start)


def has_a_value_on_each_line(text: str) -> bool:
    """Whether a text begins as true JSON Lines, and not as one array or as objects that are pretty-printed."""
    start = start_of(text)
    if _TWO_LINES_OF_OBJECTS.match(text, start) or _TWO_LINES_OF_ARRAYS.match(text, start):
        return True
    return not text.startswith("[", start) and _first_object(text, start) is None


def read_json(text: str, field: str | None, *, unwrap: bool) -> Table | None:
    """The table in JSON, or None. Only with `unwrap` are rows looked for inside of one object. Raises FieldError."""
    start = start_of(text)
    if _TWO_LINES_OF_OBJECTS.match(text, start):
        return read_lines(text)
    if text.startswith("[", start):
        return _array_table(text, start)
    if not unwrap and not _NEXT_OBJECT_AT_MARGIN.search(text):
        return None
    first = _first_object(text, start)
    if first is None:
        return None
    members, end = first
    if text.startswith("{", skip_gap(text, end)):
        return _sequence_table(text, start)
    if not unwrap:
        return None
    inner = _frame_table(text, start, members, field) or _inner_array_table(text, start, members, field)
    if inner is None and field:
        return _sequence_table(text, start)
    return inner


def start_of(text: str) -> int:
    comments = COMMENTS.match(text)
    return comments.end() if comments else 0


def _first_object(text: str, start: int) -> tuple[dict[str, Any], int] | None:
    """The object at `start` and its end, if a sound one is there."""
    if not text.startswith("{", start):
        return None
    try:
        return DECODER.raw_decode(text, start)
    except NOT_JSON:
        return None


def _array_table(text: str, bracket: int) -> Table:
    """Arrays that follow one another are pages of one table."""
    rows = partial(rows_of_elements, text, bracket + 1, is_whole_file=True)
    if _first_element_opens(text, bracket, "["):
        return Table(rows, notes=("its rows are lists, which have no fields; for columns, save it as CSV",))
    return Table(rows)


def _sequence_table(text: str, start: int) -> Table:
    return Table(partial(rows_of_elements, text, start, is_whole_file=True))


def _frame_table(text: str, start: int, members: dict[str, Any], field: str | None) -> Table | None:
    objects = objects_of_frame(members, field or "")
    if objects is None:
        return None
    # The cells of one row may lie all over the file.
    first_line = text.count("\n", 0, start) + 1
    last_line = text.rstrip().count("\n") + 1
    return Table(lambda: (Row(cells_of(value), first_line, last_line) for value in objects))


def _inner_array_table(text: str, brace: int, members: dict[str, Any], field: str | None) -> Table | None:
    tables: dict[str, Table] = {}
    for array in _arrays_in(text, brace):
        tables[array.key] = Table(partial(rows_of_elements, text, array.start + 1, is_whole_file=False))
    if "schema.fields" in tables and "data" in tables:
        # This is pandas' shape `table`.
        return tables["data"]
    keys = list(tables)
    if len(keys) > 1 and field:
        keys = [key for key in keys if starts_with_a_field(tables[key].fields(_SAMPLE_ROWS), field)] or keys
    if len(keys) > 1:
        raise FieldError(
            f"{FILE} holds several lists ({listed(keys)}). Set `field` to a key that only one of them has, "
            "or `split` to passages to read it as text."
        )
    if not keys:
        return None
    [key] = keys
    outside_rows = tuple(f"{name}: {cell}" for name, cell in cells_of(_without(members, key)).items())
    return replace(tables[key], notes=(f"the rows are those of `{key}`",), outside_rows=outside_rows)


def _without(members: dict[str, Any], path: str) -> dict[str, Any]:
    """An object without one member, which may be nested, as `outer.inner` is."""
    others = {key: value for key, value in members.items() if key != path}
    for key, value in others.items():
        if isinstance(value, dict) and path.startswith(f"{key}."):
            others[key] = _without(value, path.removeprefix(f"{key}."))
    return others


def _arrays_in(text: str, brace: int, prefix: str = "") -> list[Member]:
    """The arrays in a sound object, however nested, that are not empty. Those of objects outrank the others."""
    arrays: list[Member] = []
    for key, start in members_of(text, brace):
        if text[start] == "[" and not _first_element_opens(text, start, "]"):
            arrays.append(Member(prefix + key, start))
        elif text[start] == "{" and prefix.count(".") < MOST_DEPTH:
            arrays += _arrays_in(text, start, f"{prefix}{key}.")
    of_objects = [array for array in arrays if _first_element_opens(text, array.start, "{")]
    return of_objects or arrays


def _first_element_opens(text: str, bracket: int, mark: str) -> bool:
    return text.startswith(mark, skip_gap(text, bracket + 1))


def objects_of_frame(frame: JsonObject, field: str) -> list[JsonObject] | None:
    """An object for each row, or None if the frame has none of these shapes."""
    if isinstance(frame.get("columns"), list) and isinstance(frame.get("data"), list):
        return _of_names_and_rows(frame["columns"], frame["data"])
    values = list(frame.values())
    if values and all(isinstance(value, dict) and value for value in values):
        return _of_objects(frame, field)
    if len(values) > 1 and all(isinstance(value, list) and value for value in values):
        return _of_lists(frame)
    return None


def _of_names_and_rows(columns: list[Any], rows: list[Any]) -> list[JsonObject] | None:
    """The shape `split`."""
    if not all(isinstance(row, list) for row in rows):
        return None
    names = [str(name) for name in columns]
    return [dict(zip(names, row, strict=False)) for row in rows]


def _of_objects(frame: dict[str, JsonObject], field: str) -> list[JsonObject] | None:
    """The shapes `columns` and `index`. The inner keys, or else `field`, tell which way the table runs."""
    first = next(iter(frame.values()))
    is_even = all(inner.keys() == first.keys() for inner in frame.values())
    has_numbered_rows = all(key.isdigit() for key in first)
    if is_even and (has_numbered_rows or starts_with_a_field(list(frame), field)):
        return [_row_at(frame, key) for key in first]
    if len(frame) > 1 and (is_even or starts_with_a_field(list(first), field)):
        return [{"index": key} | row for key, row in frame.items()]
    return None


def _of_lists(frame: dict[str, list[Any]]) -> list[JsonObject] | None:
    """Columns that are equally long lists."""
    lengths = {len(column) for column in frame.values()}
    is_nested = any(isinstance(column[0], dict | list) for column in frame.values())
    if len(lengths) > 1 or is_nested:
        return None
    return [_row_at(frame, index) for index in range(lengths.pop())]


def _row_at(frame: JsonObject, key: str | int) -> JsonObject:
    return {name: column[key] for name, column in frame.items()}
