"""One file as a list of items. It does not know how the file was named, so it can be stored and shared."""

import bisect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

from ...workers import frames
from ..readers.content import Genre

T = TypeVar("T")

FORMAT_VERSION = 2
"""Of a packed document. Raise it when a field goes or changes its meaning, or when a text gets other terms."""

_ITEM_OVERHEAD_BYTES = 200
_DOCUMENT_OVERHEAD_BYTES = 1000
_UNPACKED_RECORDS = 6
"""How many times as large records are in memory as in JSON."""


class ItemKind(StrEnum):
    """What the items of a document are."""

    TEXT = "text"
    """A text that the caller sent inline."""
    ROW = "row"
    """A row of a table, or a part of one."""
    LINE = "line"
    PASSAGE = "passage"
    TEMPLATE = "template"
    FILE = "file"


@dataclass
class Document:
    """The items of one file, and what the caller should know of how it was read."""

    texts: list[str] = field(default_factory=list[str])
    kind: ItemKind = ItemKind.TEXT
    places: dict[str, list[Any]] = field(default_factory=dict[str, list[Any]])
    """The fields of the items, such as `line` and `page`, as columns. None where an item has no such field."""
    notes: list[str] = field(default_factory=list[str])
    skipped: str = ""
    """Why a walk counts it instead of reading it."""
    field_error: str = ""
    unmet: str = ""
    """What to tell the caller if no other file has a line that meets `where` either."""
    guessed_encoding: str | None = None
    is_passing: bool = False
    """Its fault may be gone at the next try, so it is not stored."""
    may_heal: bool = False
    """Trying again costs little, so it is not even kept in memory."""
    is_table: bool = False
    is_code: bool = False
    genre: Genre = "prose"
    gaps: list[str] = field(default_factory=list[str])
    """For the passages of a search, the white space before each, so that a hit can show the text around it."""
    record_of: list[int] = field(default_factory=list[int])
    """For each item of a table, its position in `records`."""
    sheets: list[tuple[str, int]] = field(default_factory=list[tuple[str, int]])
    """The name of each sheet that has records, and how many."""
    outside_rows: list[str] = field(default_factory=list[str])
    """The lines of a table's file that belong to no row, such as a title."""
    arrays: dict[str, bytes] = field(default_factory=dict[str, bytes])
    """`records` and `stored` as JSON; for a search, each kind of terms as uint32, and how many each item has."""

    @property
    def is_passages(self) -> bool:
        return self.kind is ItemKind.PASSAGE

    @cached_property
    def records(self) -> list[dict[str, str]]:
        """Every row of a table with all its cells, those without text too."""
        return _unpacked_records(self.arrays.get("records", b"[]"))

    @cached_property
    def stored_records(self) -> list[dict[str, str]]:
        """For each record of a sheet, the values that differ from what its cells show. Empty if none does."""
        return _unpacked_records(self.arrays.get("stored", b"[]"))

    @cached_property
    def cost(self) -> int:
        """Bytes of memory, with the records that may be unpacked."""
        text_bytes = sum(map(_bytes_in_memory, [*self.texts, *self.outside_rows]))
        array_bytes = sum(map(len, self.arrays.values()))
        record_bytes = _UNPACKED_RECORDS * sum(len(self.arrays.get(name, b"")) for name in ("records", "stored"))
        overhead = _DOCUMENT_OVERHEAD_BYTES + _ITEM_OVERHEAD_BYTES * len(self.texts)
        return text_bytes + array_bytes + record_bytes + overhead

    def once(self, derive: Callable[["Document"], T]) -> T:
        """What is derived from it alone. That is kept for as long as it is."""
        derived = vars(self).setdefault("_derived", {})
        if derive not in derived:
            derived[derive] = derive(self)
        return derived[derive]

    def place(self, position: int) -> dict[str, Any]:
        """The fields that say where an item is in its file."""
        return {name: column[position] for name, column in self.places.items() if column[position] is not None}

    def sharing_a_line(self, position: int) -> range:
        """This item with those that one line number cannot tell from it, such as the parts of a long paragraph."""
        return _run_around(self._line_starts, position)

    def sheet_around(self, position: int) -> range:
        """The items of this one's sheet. Outside a workbook, that is all."""
        return _run_around(self._sheet_starts, position)

    @cached_property
    def _line_starts(self) -> list[int]:
        lines = self.places["line"]
        end_lines = self.places["end_line"]
        starts = set(self._sheet_starts)
        for position in range(1, len(lines)):
            begins_alike = lines[position] == lines[position - 1]
            is_rest_of_line = self.is_passages and end_lines[position - 1] == end_lines[position]
            if not begins_alike and not is_rest_of_line:
                starts.add(position)
        return sorted(starts)

    @cached_property
    def _sheet_starts(self) -> list[int]:
        sheets = self.places.get("sheet", [])
        changes = [position for position in range(1, len(sheets)) if sheets[position] != sheets[position - 1]]
        return [0, *changes, len(self.texts)]

    def pack(self) -> bytes:
        head = {attribute.name: getattr(self, attribute.name) for attribute in fields(self)}
        head["arrays"] = {name: len(array) for name, array in self.arrays.items()}
        return frames.pack(head, b"".join(self.arrays.values()))

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        head, body = frames.unpack(packed)
        arrays: dict[str, bytes] = {}
        start = 0
        for name, size in head["arrays"].items():
            arrays[name] = body[start : start + size]
            start += size
        head["arrays"] = arrays
        head["kind"] = ItemKind(head["kind"])
        return cls(**head)


def _unpacked_records(packed: bytes) -> list[dict[str, str]]:
    """They are packed in runs of rows that have the same columns."""
    runs: list[tuple[list[str], list[list[str]]]] = json.loads(packed)
    records: list[dict[str, str]] = []
    for names, rows in runs:
        records += [dict(zip(names, row, strict=True)) for row in rows]
    return records


def _run_around(starts: list[int], position: int) -> range:
    """`starts` has where each run begins, and then the end of the last."""
    following = bisect.bisect_right(starts, position)
    return range(starts[following - 1], starts[following])


def _bytes_in_memory(text: str) -> int:
    return len(text) if text.isascii() else 2 * len(text)


class Item(NamedTuple):
    """One item of a file, before it is stored in a document."""

    text: str
    place: Mapping[str, Any]
    defines: tuple[str, ...] = ()
    """The names of code that it defines."""
    record: int = 0
    """For a row, its position among the document's records."""
    gap: str = "\n\n"
    """The white space before it."""


def item_kind(split: str, *, is_table: bool) -> ItemKind:
    """The kind of item that a file gives. For a file that is no table, `split` is not `auto` or `rows`."""
    if split == "templates":
        return ItemKind.TEMPLATE
    if split == "files":
        return ItemKind.FILE
    if is_table:
        return ItemKind.ROW
    if split == "lines":
        return ItemKind.LINE
    return ItemKind.PASSAGE
