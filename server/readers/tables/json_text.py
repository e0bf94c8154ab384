"""Walk JSON as text, which keeps the place of each value in the file."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...text.wording import well_formed

# Numbers stay as they were written, and strings may hold a raw tab.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
NOT_JSON = (ValueError, RecursionError)
"""What the decoder raises."""

_GAP = re.compile(r"[\s,]*")
_KEY = re.compile(r'[\s,]*"((?:[^"\\]|\\.)*+)"\s*:\s*')
_ESCAPES = re.compile(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+')
_CONTROL = re.compile(r"[\x00-\x1f]")


class Member(NamedTuple):
    """A member of a JSON object."""

    key: str
    start: int
    """Where its value begins."""


class Element(NamedTuple):
    """An element of a JSON array, with its first and last line."""

    value: Any
    line: int
    end_line: int


class LineCounter:
    """The line of each position in a text, for positions that only grow."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.position = 0
        self._line = 1

    def line_at(self, position: int) -> int:
        self._line += self._text.count("\n", self.position, position)
        self.position = position
        return self._line


def skip_gap(text: str, position: int) -> int:
    """The position after any space and commas."""
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def members_of(text: str, brace: int) -> Iterator[Member]:
    """The members of the object that opens at `brace`. Raises ValueError."""
    key = _KEY.match(text, brace + 1)
    while key:
        yield Member(key[1], key.end())
        _, end = DECODER.raw_decode(text, key.end())
        key = _KEY.match(text, end)


def spans_of_elements(text: str, bracket: int) -> Iterator[tuple[Any, int, int]]:
    """Each element of the array that opens at `bracket`, with its start and its end. Raises ValueError."""
    position = skip_gap(text, bracket + 1)
    while not text.startswith("]", position):
        value, end = DECODER.raw_decode(text, position)
        yield value, position, end
        position = skip_gap(text, end)


def elements_of(text: str, key: str) -> Iterator[Element]:
    """The elements of an array in the top object. Raises ValueError."""
    members = members_of(text, skip_gap(text, 0))
    array = next((member for member in members if member.key == key), None)
    if array is None:
        raise ValueError(key)
    lines = LineCounter(text)
    for value, start, end in spans_of_elements(text, array.start):
        yield Element(value, lines.line_at(start), lines.line_at(end))


def unescaped(text: str) -> str:
    """JSON with its strings as a person reads them, on the lines where they are."""
    return _ESCAPES.sub(_plain, text)


def _plain(escapes: re.Match[str]) -> str:
    characters = well_formed(json.loads(f'"{escapes[0]}"'))
    return _CONTROL.sub(" ", characters)
