"""Dates as people spell them, in a form that sorts: `2026-11-30` or `2026-11-30 14:00:00`."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache

from ...errors import InputError

DATE = re.compile(
    r"(?:[A-Za-z]{3,9},? )?(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    r"|\d\d?(?:\.|st|nd|rd|th)?[ /-][A-Za-z]{3,9}\.?[ /-]\d{2,4}"
    r"|[A-Za-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4})"
    r"(?:(?:,? (?:at )?|[T:])(?P<hour>\d\d?)(?P<minute>:\d\d)(?P<second>:\d\d(?:[.,]\d+)?)? ?(?P<half>[AaPp][Mm])?"
    r"(?: ?(?P<zone>(?:UTC|GMT)?[-+]\d\d(?::?\d\d)?|Z|UTC|GMT))?.{0,16})?"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)")
_YEAR_LAST = re.compile(r"(\w{3} \w{3}) +(\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})")
_COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)")
# From 2001 to 2065, in seconds or in their thousandths, millionths or billionths.
_UNIX_TIME = re.compile(r"([12]\d{9})(?:(?:\d{3}){0,3}|\.\d+)")
_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%d %b %Y", "%b %d %Y", "%d %b %y")


def spelled_out(cell: str) -> str:
    """What is a date only if it is used as one: 20261130, a Unix time, which is then in UTC, or what `date` prints."""
    if found := _YEAR_LAST.fullmatch(cell):
        return found.expand(r"\1 \2 \4 \3")
    if found := _UNIX_TIME.fullmatch(cell):
        return datetime.fromtimestamp(int(found[1]), UTC).isoformat()
    return "-".join(found.groups()) if (found := _COMPACT.fullmatch(cell)) else cell


def zone_of(text: str) -> str | None:
    """As `+0100`."""
    return _offset(found["zone"]) if (found := DATE.fullmatch(text)) else None


def _offset(zone: str | None) -> str | None:
    return zone and (zone.lstrip("ZUTCGM").replace(":", "") or "+").ljust(5, "0")


def date_reader(name: str, cells: list[str], *, in_utc: bool) -> Callable[[str], str | None] | None:
    """None if these are no dates after all. Raises InputError if day and month cannot be told apart."""

    @cache
    def day(date: str, order: str) -> str | None:
        parts = " ".join(
            part[:3] if part.isalpha() else part for part in re.findall(r"[A-Za-z]+|\d+", _ORDINAL.sub("", date))
        )
        try:
            return datetime.strptime(parts, order).date().isoformat()
        except ValueError:
            return None

    dates = {found["date"] for cell in cells if (found := DATE.fullmatch(cell)) and not _ISO.match(cell)}
    in_digits = sorted(date for date in dates if not re.search("[A-Za-z]", date))
    orders = [order for order in _ORDERS[:5] if all(day(date, order) for date in in_digits)]
    # With points, the day always comes first. Such a column may also hold versions, which fit no order.
    if in_digits and all("." in date for date in in_digits):
        orders = [order for order in orders if not order.startswith("%m")]
        if not orders:
            return None
    unclear = next((date for date in in_digits if len({day(date, order) for order in orders}) > 1), None)
    if unclear or not orders:
        cause = f"{unclear} can be day/month or month/day" if orders else "its dates fit no one order of day and month"
        raise InputError(f"The column {name} cannot be compared: {cause}. Save its dates as YYYY-MM-DD.")

    def read(cell: str) -> str | None:
        if not (found := DATE.fullmatch(cell)):
            return re.sub(r"^(.{10})T", r"\1 ", cell) if _ISO.match(cell) else None
        # The cells are clear by now. What they are compared with may not be.
        likely = [own for own in orders if "." not in found["date"] or not own.startswith("%m")] or orders
        days = {found["date"]} if _ISO.match(cell) else {day(found["date"], own) for own in (*likely, *_ORDERS[5:])}
        if len(days := days - {None}) > 1:
            raise InputError(f"{cell} can be day/month or month/day. Write it as YYYY-MM-DD.")
        date = next(iter(days), None)
        return _with_time(date, found, in_utc=in_utc) if date and found["hour"] else date

    return read


def _with_time(date: str, found: re.Match[str], *, in_utc: bool) -> str | None:
    hour = int(found["hour"]) % 12 + 12 * (found["half"].lower() == "pm") if found["half"] else int(found["hour"])
    second = (found["second"] or ":00").replace(",", ".")
    moment = f"{date} {hour:02}{found['minute']}{second[:3]}"
    if in_utc and (zone := _offset(found["zone"])):
        try:
            moment = str(datetime.fromisoformat(f"{moment}{zone}").astimezone(UTC).replace(tzinfo=None))
        except (ValueError, OverflowError):
            return None
    return (moment + second[3:].rstrip("0").rstrip(".")).removesuffix(" 00:00:00")
