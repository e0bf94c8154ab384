"""The functions that the SQL calls and SQLite lacks, or has in a form that would choose wrong rows."""

import math
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal

from ...files.real_paths import composed
from ...text.dates import time_as_text, time_in
from ...text.numbers import LARGEST_WHOLE, leading_number_in, number_in, tidied
from ..types import Value, truth_in, version_key
from . import instants

# A double holds 15 digits for sure. A result is settled at one fewer, so that three thirds make one.
_SURE_DIGITS = 15
# From here on, settling would cost digits before the point or just after it.
_TOO_LARGE_TO_SETTLE = 1e11


def _in_range(whole: int) -> float:
    """A whole number as SQLite can hold it."""
    return whole if abs(whole) <= LARGEST_WHOLE else float(whole)


def _sum(*numbers: float) -> float:
    """The sum as on paper, where 1234.6 - 1234.5 is 0.1."""
    total = sum(numbers)
    if isinstance(total, int):
        return _in_range(total)
    largest = max(map(abs, numbers))
    if not 0 < largest < _TOO_LARGE_TO_SETTLE:
        return total
    return round(total, _SURE_DIGITS - 1 - math.floor(math.log10(largest)))


def _settled(number: float) -> float:
    """A result without the noise of binary fractions."""
    if isinstance(number, float) and abs(number) < _TOO_LARGE_TO_SETTLE:
        number = float(f"{number:.{_SURE_DIGITS - 1}g}")
    return tidied(number)


def _remainder(number: float, divisor: float) -> float | None:
    """What is left of a division, with the number's sign. SQLite's % first drops the fractions."""
    if not divisor:
        return None
    left = Decimal(repr(_settled(abs(number)))) % Decimal(repr(_settled(abs(divisor))))
    remainder = int(left) if left == int(left) else float(left)
    return -remainder if number < 0 else remainder


def _rounded(number: float, decimals: int = 0) -> float:
    """The number as on paper, where 2.675 becomes 2.68. SQLite's round() takes -1 decimals for none."""
    whole = Decimal(repr(number)).scaleb(decimals).to_integral_value(ROUND_HALF_UP)
    return float(whole.scaleb(-decimals))


def _order(left: str, right: str) -> int:
    """-1, 0 or 1, by the numbers if both texts are such, and else letter by letter."""
    first = number_in(left)
    second = number_in(right)
    if first is None or second is None:
        return (left > right) - (left < right)
    return (first > second) - (first < second)


def _truth_in(text: str) -> int | None:
    number = number_in(text)
    return truth_in(text) if number is None else int(number != 0)


def _split_part(text: str, separator: str, place: int) -> str:
    parts = text.split(separator)
    if not 0 < abs(place) <= len(parts):
        return ""
    return parts[place - 1] if place > 0 else parts[place]


SQL_FUNCTIONS: dict[str, Callable[..., Value | None]] = {
    # SQLite knows the cases of ASCII's letters alone.
    "lower": lambda text: composed(str(text)).lower(),
    "upper": lambda text: composed(str(text)).upper(),
    # Not every build of SQLite has these.
    "floor": lambda number: _in_range(math.floor(number)),
    "ceil": lambda number: _in_range(math.ceil(number)),
    "round": _rounded,
    "_sum": _sum,
    "_settled": _settled,
    "_remainder": _remainder,
    "_order": _order,
    "_starts_with": str.startswith,
    "_ends_with": str.endswith,
    "_contains": str.__contains__,
    "_left": lambda text, count: text[:count],
    "_right": lambda text, count: text[-count:] if count else "",
    "_split_part": _split_part,
    "_number_in": number_in,
    "_leading_number_in": leading_number_in,
    "_truth_in": _truth_in,
    "_version_key": version_key,
    "_time_in": time_in,
    "_time_as_text": time_as_text,
    "_instant_in": instants.instant_in,
    "_instant_as_text": instants.as_text,
    "_parsed": instants.parsed,
    "_in_utc": instants.in_utc,
    "_microseconds": instants.microseconds,
    "_from_unix_time": instants.from_unix_time,
    "_shifted": instants.shifted,
    "_truncated": instants.truncated,
    "_modified": instants.modified,
    "_formatted": instants.formatted,
}
"""None is called with NULL: it then gives NULL."""

READERS = {
    "_number_in": "number",
    "_leading_number_in": "number",
    "_truth_in": "word for true or false",
    "_version_key": "version",
    "_time_in": "time",
    "_instant_in": "date",
    "_modified": "step in time",
}
"""Those that give NULL for a text that is not what they read, and what that is."""
