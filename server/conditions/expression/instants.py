"""Instants as SQL holds them, and what is computed from them.

An instant is `2026-11-30 14:00:00.000000`, as the clock showed it, followed by its zone if it has one.
"""

import calendar
import re
from datetime import UTC, datetime, timedelta

from ...text.dates import date_meant_by, instant_of
from ...text.days import DayOrder
from ...text.marks import is_mark
from ...text.refusals import MismatchError, UnclearError
from ...text.wording import excerpt

CLOCK_CHARS = 26
MIDNIGHT = " 00:00:00.000000"
SECONDS_IN = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_STEP = re.compile(r"([-+]?\d+(?:\.\d+)?) +(second|minute|hour|day|week|month|year)s?")
_CLOCK_STEP = re.compile(r"([-+]?)(\d\d):(\d\d)(?::(\d\d))?")
_WEEKDAY = re.compile(r"weekday ([0-6])")
_FORMAT_CODE = re.compile(r"%-?.?", re.DOTALL)
# Windows knows only these of C's codes.
_PORTABLE_CODES = "aAbBdGHIjmMpSuUVwWyYz%"
_OTHER_CODES = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M"}


def instant_in(text: str) -> str | None:
    """The instant of a text that an expression has made."""
    spelled = date_meant_by(text)
    try:
        moment = spelled.moment(DayOrder()) if spelled else None
    except UnclearError as error:
        raise UnclearError(f"{error}. Use strptime(text, '%d/%m/%Y'), or '%m/%d/%Y'.") from None
    return instant_of(moment) if moment else None


def parsed(text: str, pattern: str) -> str | None:
    """The instant of a text that is spelled as a pattern of strptime says."""
    if not text or is_mark(text):
        return None
    try:
        return instant_of(datetime.strptime(text, pattern))
    except (ValueError, re.error):
        raise MismatchError(f"{excerpt(text, 40)!r} is not spelled as {pattern!r}. Give strptime its form.") from None


def as_text(instant: str) -> str:
    """The short form that people write: no zone, no fraction of zero, and no time at midnight."""
    clock = instant[:CLOCK_CHARS].removesuffix(MIDNIGHT)
    return clock.rstrip("0").removesuffix(".") if "." in clock else clock


def _zoned(instant: str) -> datetime:
    moment = datetime.fromisoformat(instant)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def in_utc(instant: str) -> str:
    """The instant as a clock in UTC showed it."""
    return instant_of(_zoned(instant).astimezone(UTC))[:CLOCK_CHARS]


def microseconds(instant: str) -> int:
    """The time since 1970. An instant without a zone is taken as UTC."""
    return (_zoned(instant) - _EPOCH) // timedelta(microseconds=1)


def from_unix_time(seconds: float) -> str:
    return instant_of(_EPOCH + timedelta(seconds=seconds))


def shifted(instant: str, months: int, seconds: float) -> str:
    """An instant so much later. A month after 31 January is the last of February."""
    moment = datetime.fromisoformat(instant)
    first = _first_of_month(moment, months)
    _, last_day = calendar.monthrange(first.year, first.month)
    moved = first.replace(day=min(moment.day, last_day))
    return instant_of(moved + timedelta(seconds=seconds))


def _first_of_month(moment: datetime, months_later: int) -> datetime:
    year, month = divmod(12 * moment.year + moment.month - 1 + months_later, 12)
    return moment.replace(year=year, month=month + 1, day=1)


def truncated(instant: str, unit: str) -> str:
    """The start of the instant's minute, hour, day, week, month, quarter or year. A week starts on Monday."""
    moment = datetime.fromisoformat(instant).replace(microsecond=0)
    midnight = moment.replace(hour=0, minute=0, second=0)
    if unit in MONTHS_IN:
        months_over = (moment.month - 1) % MONTHS_IN[unit]
        return instant_of(_first_of_month(midnight, -months_over))
    if unit == "week":
        return instant_of(midnight - timedelta(days=moment.weekday()))
    seconds_over = (moment - midnight).seconds % SECONDS_IN[unit]
    return instant_of(moment - timedelta(seconds=seconds_over))


def modified(instant: str, modifier: str) -> str | None:
    """An instant after one of SQLite's modifiers, such as `-7 days`. None if there is no such modifier."""
    moment = datetime.fromisoformat(instant)
    modifier = modifier.strip().lower()
    if modifier in ("start of day", "start of month", "start of year"):
        return truncated(instant, modifier.removeprefix("start of "))
    if modifier == "localtime":
        return instant_of(_zoned(instant).astimezone())
    if modifier == "utc":
        return instant_of(moment.astimezone(UTC))
    weekday = _WEEKDAY.fullmatch(modifier)
    if weekday:
        days = (int(weekday[1]) - moment.isoweekday()) % 7
        return instant_of(moment + timedelta(days=days))
    clock = _CLOCK_STEP.fullmatch(modifier)
    if clock:
        step = timedelta(hours=int(clock[2]), minutes=int(clock[3]), seconds=int(clock[4] or 0))
        return instant_of(moment - step if clock[1] == "-" else moment + step)
    step = _STEP.fullmatch(modifier)
    return _stepped(moment, float(step[1]), step[2]) if step else None


def _stepped(moment: datetime, count: float, unit: str) -> str | None:
    if unit in SECONDS_IN:
        return instant_of(moment + timedelta(seconds=count * SECONDS_IN[unit]))
    months = count * MONTHS_IN[unit]
    if not months.is_integer():
        return None
    # To SQLite, a month after 31 January is in March.
    first = _first_of_month(moment, int(months))
    return instant_of(first + timedelta(days=moment.day - 1))


def formatted(instant: str, pattern: str) -> str:
    """What SQLite's strftime gives, with the codes that only its newer versions or C know."""
    moment = datetime.fromisoformat(instant)

    def field(match: re.Match[str]) -> str:
        code = match[0].replace("-", "")
        if code == "%s":
            return str(microseconds(instant) // 10**6)
        if code == "%f":
            return instant[17:23]
        if code not in _OTHER_CODES and code[1:] not in set(_PORTABLE_CODES):
            raise MismatchError(f"strftime has no code {match[0]}. It has %Y, %m, %d, %H, %M, %S, %w, %W and %j.")
        text = moment.strftime(_OTHER_CODES.get(code, code))
        return text.removeprefix("0") if "-" in match[0] and len(text) > 1 else text

    return _FORMAT_CODE.sub(field, pattern)
