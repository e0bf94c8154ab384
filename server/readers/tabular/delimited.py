"""CSV and TSV as people save them: any separator, a title above the header, empty rows, a broken line."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from ... import limits
from ..table import Table
from .body import table_of
from .raw_rows import RawRow, parts_of, split_rows
from .separator import USUAL_SEPARATORS, find_layout

ReadParts = Callable[[], Iterator[str]]
"""Gives a text from its start, in parts that end with a line."""

_HEAD_CHARS = 1 << 20
_DECLARATION = re.compile(r'"?sep=(.)"?(?=\n)', re.IGNORECASE)


def read_delimited(text: str, field: str | None) -> Table:
    """The table in a text. `field` helps to find its header."""
    return read_delimited_parts(partial(parts_of, text), field)


def read_delimited_parts(read_parts: ReadParts, field: str | None, most_row_chars: int = limits.FILE_BYTES) -> Table:
    """The table in a text that need not fit in memory."""
    head = _head_of(read_parts())
    separators = USUAL_SEPARATORS
    start = 0
    declaration = _DECLARATION.match(head)
    if declaration:
        separators = declaration[1]
        start = declaration.end()
    layout = find_layout(head[start : start + _HEAD_CHARS], separators, field)

    def read_rows() -> Iterator[RawRow]:
        return split_rows(_from(start, read_parts()), layout.separator, most_row_chars)

    return table_of(read_rows, layout.sample, layout.header_index, field, layout.separator)


def _head_of(parts: Iterator[str]) -> str:
    head = ""
    for part in parts:
        head += part
        if len(head) > _HEAD_CHARS:
            break
    return head


def _from(start: int, parts: Iterator[str]) -> Iterator[str]:
    yield next(parts, "")[start:]
    yield from parts
