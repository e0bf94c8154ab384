"""Show a number of days as a date, a time of day or a duration."""

import datetime
from collections.abc import Callable
from typing import NamedTuple

from .....text.calendar_names import MONTHS, WEEKDAYS
from .. import duration_text, moment_text
from .codes import Role, Section, Token

_DAY_SECONDS = 86_400
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_MOST_DECIMALS = 3
_DAY_ZERO = datetime.datetime(1899, 12, 30)
_DAY_ZERO_OF_1904 = datetime.datetime(1904, 1, 1)
_LAST_DAY = (datetime.datetime(9999, 12, 30) - _DAY_ZERO_OF_1904).days
_FALSE_LEAP_DAY = 60
"""Excel counts a 29 February 1900."""


class _Time(NamedTuple):
    """A number of days, rounded to the smallest part of a second that is shown."""

    moment: datetime.datetime
    seconds: int
    """Since day zero."""
    decimals: str


_ShowPart = Callable[[_Time], str]

_DATE_PARTS: dict[str, _ShowPart] = {
    "yy": lambda time: f"{time.moment.year % 100:02}",
    "yyyy": lambda time: str(time.moment.year),
    "m": lambda time: str(time.moment.month),
    "mm": lambda time: f"{time.moment.month:02}",
    "mmm": lambda time: MONTHS[time.moment.month - 1][:3],
    "mmmm": lambda time: MONTHS[time.moment.month - 1],
    "mmmmm": lambda time: MONTHS[time.moment.month - 1][0],
    "d": lambda time: str(time.moment.day),
    "dd": lambda time: f"{time.moment.day:02}",
    "ddd": lambda time: WEEKDAYS[time.moment.weekday()][:3],
    "dddd": lambda time: WEEKDAYS[time.moment.weekday()],
    "am/pm": lambda time: "AM" if time.moment.hour < 12 else "PM",
    "a/p": lambda time: "a" if time.moment.hour < 12 else "p",
}


class TimeLayout:
    """A section such as `d mmm yyyy`, `h:mm AM/PM` or `[h]:mm:ss`."""

    def __init__(self, section: Section, is_from_1904: bool) -> None:
        self._tokens = section.tokens
        self._is_from_1904 = is_from_1904
        self._is_duration = section.has(Role.ELAPSED)
        self._has_half_days = any(token.role is Role.TIME and "/" in token.text for token in self._tokens)
        self._decimal_places = 0
        self._parts: list[_ShowPart] = []
        for position in range(len(self._tokens)):
            self._parts.append(self._part_at(position))

    def can_show(self, days: float) -> bool:
        """Whether a number is in the range of dates. Only a duration can be negative."""
        is_signed = self._is_duration or self._is_from_1904
        earliest = -_LAST_DAY // 10 if is_signed else 0
        return earliest <= days <= _LAST_DAY

    def show(self, days: float) -> str:
        """The text for a number of days that is not negative."""
        ticks_per_second = 10**self._decimal_places
        seconds, ticks = divmod(round(days * _DAY_SECONDS * ticks_per_second), ticks_per_second)
        time = _Time(_moment(seconds, self._is_from_1904), seconds, str(ticks).zfill(self._decimal_places))
        return "".join([part(time) for part in self._parts])

    def stored(self, days: float) -> str:
        """The same in ISO form, whichever of its parts are shown."""
        if self._is_duration or days < 0:
            return duration_text(days * _DAY_SECONDS)
        return iso_text(days, self._is_from_1904)

    def _part_at(self, position: int) -> _ShowPart:
        role, text = self._tokens[position]
        code = text.lower()
        if role is Role.ELAPSED:
            return lambda time: str(time.seconds // _UNIT_SECONDS[code[0]]).zfill(len(code))
        if role is Role.DIGIT and self._decimal_places < _MOST_DECIMALS:
            place = self._decimal_places
            self._decimal_places += 1
            return lambda time: time.decimals[place]
        if role is not Role.TIME:
            return lambda _: text
        width = min(len(code), 2)
        if code[0] == "h":
            return lambda time: str(self._hour(time)).zfill(width)
        if code[0] == "s":
            return lambda time: str(time.moment.second).zfill(width)
        if code in ("m", "mm") and self._is_minutes(position):
            return lambda time: str(time.moment.minute).zfill(width)
        if code[0] in "ye":
            # The year of an era is shown as the common one.
            return _DATE_PARTS["yy" if code in ("y", "yy") else "yyyy"]
        return _DATE_PARTS.get(code) or _DATE_PARTS[code[:4]]

    def _hour(self, time: _Time) -> int:
        if self._has_half_days:
            return time.moment.hour % 12 or 12
        return time.moment.hour

    def _is_minutes(self, position: int) -> bool:
        """Whether an `m` follows hours or comes before seconds. Otherwise it is the month."""
        before = _letters_of(self._tokens[:position])
        after = _letters_of(self._tokens[position + 1 :])
        return before.endswith("h") or after.startswith("s")


def iso_text(days: float, is_from_1904: bool) -> str:
    """A number of days as an ISO date. Less than one day is a time of day."""
    moment = _moment(round(days * _DAY_SECONDS, _MOST_DECIMALS), is_from_1904)
    if 0 <= days < 1:
        return moment.time().isoformat()
    return moment_text(moment)


def days_of(iso: str, is_from_1904: bool) -> float:
    """An ISO date or time of day as a number of days. Raises ValueError."""
    day_zero = _DAY_ZERO_OF_1904 if is_from_1904 else _DAY_ZERO
    if iso[2:3] == ":":
        moment = datetime.datetime.combine(day_zero, datetime.time.fromisoformat(iso))
    else:
        moment = datetime.datetime.fromisoformat(iso)
    days = (moment.replace(tzinfo=None) - day_zero) / datetime.timedelta(days=1)
    if not is_from_1904 and 1 <= days <= _FALSE_LEAP_DAY:
        return days - 1
    return days


def _moment(seconds: float, is_from_1904: bool) -> datetime.datetime:
    if is_from_1904:
        return _DAY_ZERO_OF_1904 + datetime.timedelta(seconds=seconds)
    if 0 <= seconds < _FALSE_LEAP_DAY * _DAY_SECONDS:
        seconds += _DAY_SECONDS
    return _DAY_ZERO + datetime.timedelta(seconds=seconds)


def _letters_of(tokens: list[Token]) -> str:
    return "".join(token.text[0].lower() for token in tokens if token.role in (Role.TIME, Role.ELAPSED))
