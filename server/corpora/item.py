"""One item of a file, before it is stored in a document."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Item(NamedTuple):
    text: str
    place: Mapping[str, Any]
    defines: tuple[str, ...] = ()
    record: int = 0
