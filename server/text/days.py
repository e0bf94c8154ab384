"""Days as people spell them: `2026-11-30`, `11/30/26`, `30 Nov 2026`, `2026年11月30日`."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from .calendar_names import MONTHS
from .refusals import UnclearError

DAY = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    r"|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]"
    r"|\d\d?(?:\.|st|nd|rd|th)?[ /-][A-Za-z]{3,9}[.,]?[ /-]\d{2,4}"
    r"|[A-Za-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}"
    r"|\d{4}[ /-][A-Za-z]{3,9}[ /-]\d\d?"
)

_DAY_FIRST = "day first"
_MONTH_FIRST = "month first"
_IN_DIGITS = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.](\d\d|\d{4})")
_NUMBER = re.compile(r"\d+")
_MONTH_NAME = re.compile(r"[A-Za-z]{3,}")
# As in C's strptime, 68 is 2068 and 69 is 1969.
_FIRST_OLD_YEAR = 69


def month_named(word: str) -> int | None:
    for number, name in enumerate(map(str.lower, MONTHS), 1):
        if name.startswith(word.lower()):
            return number
    return None


def has_short_year(spelling: str) -> bool:
    """Whether a day is all digits with a year of two, which could also stand first."""
    match = _IN_DIGITS.fullmatch(spelling)
    return match is not None and len(match[4]) == 2


@lru_cache(maxsize=4096)
def possible_days(spelling: str) -> dict[str, date]:
    """What a spelling can mean, by the order of day and month that it takes. Empty if it is no day."""
    match = _IN_DIGITS.fullmatch(spelling)
    if match:
        first, _, second, year = match.groups()
        days = {_DAY_FIRST: _day(year, int(second), first), _MONTH_FIRST: _day(year, int(first), second)}
    else:
        days = dict.fromkeys((_DAY_FIRST, _MONTH_FIRST), _plain_day(spelling))
    return {order: day for order, day in days.items() if day}


def _plain_day(spelling: str) -> date | None:
    """A day whose month has a name, or whose year stands first."""
    numbers = _NUMBER.findall(spelling)
    name = _MONTH_NAME.search(spelling)
    is_year_first = len(numbers[0]) == 4
    if name is None:
        return _day(numbers[0], int(numbers[1]), numbers[2]) if is_year_first else None
    month = month_named(name[0])
    if month is None:
        return None
    if is_year_first:
        return _day(numbers[0], month, numbers[1])
    return _day(numbers[1], month, numbers[0])


def _day(year: str, month: int, day: str) -> date | None:
    full_year = int(year)
    if len(year) == 2:
        full_year += 1900 if full_year >= _FIRST_OLD_YEAR else 2000
    try:
        return date(full_year, month, int(day))
    except ValueError:
        return None


class DayOrder:
    """The order of day and month in a column. Raises UnclearError if its days do not show it."""

    def __init__(self, spellings: Iterable[str] = ()) -> None:
        self._orders: dict[bool, set[str]] = {True: {_DAY_FIRST, _MONTH_FIRST}, False: {_DAY_FIRST, _MONTH_FIRST}}
        """What is still possible, for days with points and for those without."""
        self._days: dict[str, date | None] = {}
        spellings = list(dict.fromkeys(spellings))
        for spelling in spellings:
            days = possible_days(spelling)
            if days:
                self._orders["." in spelling] &= days.keys()
        if not all(self._orders.values()):
            raise UnclearError("its dates fit no one order of day and month")
        for spelling in spellings:
            self._days[spelling] = self.day(spelling)

    def day(self, spelling: str) -> date | None:
        """Raises UnclearError."""
        if spelling in self._days:
            return self._days[spelling]
        days = possible_days(spelling)
        if len(set(days.values())) < 2:
            return next(iter(days.values()), None)
        orders = self._orders["." in spelling]
        if len(orders) == 1:
            return days[next(iter(orders))]
        # With points, the day comes first nearly everywhere.
        if "." in spelling:
            return days[_DAY_FIRST]
        raise UnclearError(f"{spelling} can be day/month or month/day")
