"""One file as a list of items. It does not know how the file was named, so it can be stored and shared."""

import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from ...workers import frames

FORMAT_VERSION = 1
"""Of a packed document."""
READER_VERSION = 1
"""Raise it whenever the same file would give another document, so that none that is stored is used."""

_ITEM_OVERHEAD = 200


@dataclass
class Document:
    texts: list[str] = field(default_factory=list[str])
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
    is_passages: bool = False
    is_code: bool = False
    record_of: list[int] = field(default_factory=list[int])
    """For each item of a table, its place in `records`."""
    sheets: list[tuple[str, int]] = field(default_factory=list[tuple[str, int]])
    """The name of each sheet that has records, and how many."""
    arrays: dict[str, bytes] = field(default_factory=dict[str, bytes])
    """`records` as JSON; for a search, each kind of terms as uint32, and how many of them each item has."""

    @cached_property
    def records(self) -> list[dict[str, str]]:
        """Every row of a table with all its cells, those without text too."""
        runs: list[tuple[list[str], list[list[str]]]] = json.loads(self.arrays.get("records", b"[]"))
        return [dict(zip(names, row, strict=True)) for names, rows in runs for row in rows]

    @cached_property
    def cost(self) -> int:
        """Bytes of memory, with the records that may be unpacked."""
        text = sum(len(text) if text.isascii() else 2 * len(text) for text in self.texts)
        arrays = sum(map(len, self.arrays.values())) + 6 * len(self.arrays.get("records", b""))
        return text + arrays + _ITEM_OVERHEAD * len(self.texts) + 1000

    def place(self, n: int) -> dict[str, Any]:
        return {name: value for name, column in self.places.items() if (value := column[n]) is not None}

    def pack(self) -> bytes:
        head = {own.name: getattr(self, own.name) for own in fields(self)}
        head["arrays"] = {name: len(array) for name, array in self.arrays.items()}
        return frames.pack(head, b"".join(self.arrays.values()))

    @classmethod
    def unpack(cls, packed: bytes) -> "Document":
        (head, body), start = frames.unpack(packed), 0
        for name, size in head["arrays"].items():
            head["arrays"][name], start = body[start : start + size], start + size
        return cls(**head)
