"""What an item is."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple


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


class Item(NamedTuple):
    """One item of a file, before it is stored in a document."""

    text: str
    place: Mapping[str, Any]
    defines: tuple[str, ...] = ()
    """The names of code that it defines."""
    record: int = 0
    """For a row, its position among the document's records."""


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
