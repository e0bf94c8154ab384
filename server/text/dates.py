"""Dates, which are days with perhaps a time and a zone, and times of day on their own."""

import re
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from .days import DAY, DayOrder, month_named, possible_days
from .marks import narrowed

HALF_OF_DAY = r"(?P<half>[AaPp])\.?[Mm]\b\.?"
_TIME = re.compile(
    rf"(?P<sign>-)?(?P<hour>\d{{1,4}})(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?)?"
    rf" ?(?:{HALF_OF_DAY})?"
)
_LONGEST_TIME = 30

# CST, IST and BST each name several zones.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "UT": 0, "GMT": 0, "WET": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}


def hour_of_day(hour: int, half: str | None) -> int:
    """The hour from 0 to 23, where `half` is the A of AM or the P of PM."""
    if half is None:
        return hour
    return hour % 12 + (12 if half in "Pp" else 0)


def time_in(cell: str) -> float | None:
    match = _TIME.fullmatch(narrowed(cell)) if len(cell) <= _LONGEST_TIME else None
    if match is None or not (match["minute"] or match["half"]):
        return None
    hour = hour_of_day(int(match["hour"]), match["half"])
    minute = int(match["minute"] or 0)
    second = float((match["second"] or "0").replace(",", "."))
    seconds = 3600 * hour + 60 * minute + second
    return -seconds if match["sign"] else seconds


def time_as_text(seconds: float) -> str:
    minutes, second = divmod(int(abs(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{hour:02}:{minute:02}:{second:02}"


_ZONE_HOURS |= {"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_DATE = re.compile(
    rf"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}}\.?,? +)?(?P<day>{DAY})"
    r"(?:(?:,? +(?:at |- )?|[Tt:_])(?P<hour>\d\d?)(?=:\d\d|$| ?[AaPp]\.?[Mm]\b)"
    rf"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,:](?P<fraction>\d+))?)?)? ?(?:{HALF_OF_DAY})?"
    r"(?: ?(?P<zone>(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?|[Zz]\b|UTC\b|[A-Z]{1,3}T\b))?"
    r"(?: ?(?:[A-Z]{3,4}T?\b(?<=[TC])|Uhr|h\b|\([\w /+:-]{1,40}\)|\[[\w/]{1,40}/\w{1,30}\]))?)?"
)
_OFFSET = re.compile(r"([-+])(\d\d??):?(\d\d)?$")
_PRINTED = re.compile(r"(\w{3} \w{3}) +(\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})")
_COMPACT = re.compile(r"((?:19|20)\d\d)([01]\d)([0-3]\d)(?:T?(\d\d)(\d\d)(\d\d)(Z?))?")
# From 2001 to 2065, in seconds or in their thousandths, millionths or billionths.
_UNIX_TIME = re.compile(r"([12]\d{9})(?:((?:\d{3}){0,3})|\.(\d+))")
_MONTH = re.compile(r"(?P<year>\d{4})[-/](?P<number>0[1-9]|1[0-2])|(?P<name>[A-Za-z]{3,9})[ -](?P<named_year>\d{4})")
_DIGIT_NEXT = re.compile(r"[-.T ]?\d")
_LONGEST = 100


class SpelledDate(NamedTuple):
    """A date whose order of day and month is still open."""

    day: str
    time: timedelta = timedelta()
    zone: str | None = None

    def moment(self, order: DayOrder) -> datetime | None:
        """Raises UnclearError."""
        day = order.day(self.day)
        if day is None or (day == date.max and self.time.days):
            return None
        return datetime(day.year, day.month, day.day, tzinfo=_zone_named(self.zone)) + self.time


def instant_of(moment: datetime) -> str:
    """A moment as SQL holds it."""
    return moment.isoformat(" ", "microseconds")


def date_in(cell: str) -> SpelledDate | None:
    """The date that a cell plainly is."""
    if len(cell) > _LONGEST:
        return None
    text = narrowed(cell)
    printed = _PRINTED.fullmatch(text)
    if printed:
        # The `date` command puts the year last.
        text = printed.expand(r"\1 \2 \4 \3")
    match = _DATE.fullmatch(text)
    return _spelled(match) if match else None


def date_meant_by(cell: str, *, may_go_on: bool = True) -> SpelledDate | None:
    """The date that a cell is if it is used as one: also 20261130, a Unix time or a month.

    With `may_go_on`, other text may follow the date, as in a log's line.
    """
    plain = date_in(cell)
    if plain:
        return plain
    text = narrowed(cell[:_LONGEST])
    whole = _compact_date(text) or _unix_time(text) or _first_of_month(text)
    if whole is None and may_go_on:
        return _leading_date(text)
    return whole


def month_in(text: str) -> str | None:
    """`2026-11`, for that or for `Nov 2026`."""
    match = _MONTH.fullmatch(text)
    if match is None:
        return None
    if match["year"]:
        return f"{match['year']}-{match['number']}"
    month = month_named(match["name"])
    return f"{match['named_year']}-{month:02}" if month else None


def _spelled(match: re.Match[str]) -> SpelledDate | None:
    if not possible_days(match["day"]):
        return None
    if match["hour"] is None:
        return SpelledDate(match["day"])
    hour = hour_of_day(int(match["hour"]), match["half"])
    minute = int(match["minute"] or 0)
    second = int(match["second"] or 0)
    if hour > 24 or minute > 59 or second > 60:
        return None
    microseconds = int((match["fraction"] or "")[:6].ljust(6, "0"))
    time = timedelta(0, 3600 * hour + 60 * minute + second, microseconds)
    return SpelledDate(match["day"], time, match["zone"])


def _compact_date(text: str) -> SpelledDate | None:
    match = _COMPACT.fullmatch(text)
    if match is None:
        return None
    return date_in(match.expand(r"\1-\2-\3 \4:\5:\6\7" if match[4] else r"\1-\2-\3"))


def _unix_time(text: str) -> SpelledDate | None:
    match = _UNIX_TIME.fullmatch(text)
    if match is None:
        return None
    moment = datetime.fromtimestamp(int(match[1]), UTC)
    fraction = match[2] or match[3] or "0"
    return date_in(f"{moment:%Y-%m-%d %H:%M:%S}.{fraction}Z")


def _first_of_month(text: str) -> SpelledDate | None:
    month = month_in(text)
    return SpelledDate(f"{month}-01") if month else None


def _leading_date(text: str) -> SpelledDate | None:
    text = text.removeprefix("[")
    match = _DATE.match(text)
    if match is None:
        return None
    # With a digit next, the day would be part of something longer, or its time was not understood.
    if not match["minute"] and _DIGIT_NEXT.match(text, match.end()):
        return None
    return _spelled(match)


@lru_cache(maxsize=256)
def _zone_named(name: str | None) -> timezone | None:
    if name is None:
        return None
    if name.upper() in _ZONE_HOURS:
        return timezone(timedelta(hours=_ZONE_HOURS[name.upper()]))
    match = _OFFSET.search(name)
    if match is None or int(match[2]) > 18:
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)
