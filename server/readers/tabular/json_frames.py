"""The shapes in which pandas and its like write a table as one JSON object."""

from typing import Any

from .names import starts_with_a_field

JsonObject = dict[str, Any]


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
