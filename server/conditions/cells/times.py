"""Times of day and lengths of time, as seconds: `9:05`, `2:30 pm`, `30:00:00`."""

import re

from .marks import narrowed

HALF_OF_DAY = r"(?P<half>[AaPp])\.?[Mm]\b\.?"
_TIME = re.compile(
    rf"(?P<sign>-)?(?P<hour>\d{{1,4}})(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?)?"
    rf" ?(?:{HALF_OF_DAY})?"
)
_LONGEST = 30


def hour_of_day(hour: int, half: str | None) -> int:
    """The hour from 0 to 23, where `half` is the A of AM or the P of PM."""
    if half is None:
        return hour
    return hour % 12 + (12 if half in "Pp" else 0)


def time_in(cell: str) -> float | None:
    match = _TIME.fullmatch(narrowed(cell)) if len(cell) <= _LONGEST else None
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
