"""When each event of a log happened."""

import re
from datetime import UTC, datetime

from ...text.calendar_names import MONTHS

_SEARCHED_CHARS = 200
_MONTH_NUMBERS = {name[:3]: f"{number:02}" for number, name in enumerate(MONTHS, 1)}
_MONTH = "|".join(_MONTH_NUMBERS)
_CLOCK = r"(?P<clock>\d\d?:\d\d(?::\d\d)?)"
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d)[-/.](?P<day>\d\d)(?:T|[ ,-]+){_CLOCK}",
        rf"(?P<day>\d\d)[/ -](?P<month>{_MONTH})[/ -](?P<year>\d{{4}})[: ]{_CLOCK}",
        rf"(?P<month>{_MONTH}) +(?P<day>\d\d?),? {_CLOCK}(?: (?P<year>20\d\d)\b)?",
        rf"^[IWEF]?(?P<month>[01]\d)-?(?P<day>[0-3]\d) {_CLOCK}",
        r"^\W?(?P<seconds>1\d{9})\b",
        rf"(?<![\d:]){_CLOCK}",
    )
]


class Clock:
    """Takes a log's events in their order. One without a time has that of the one before."""

    def __init__(self, modified: str) -> None:
        """`modified` is the file's time, which gives the year to a log that has none."""
        self._modified = modified or datetime.now().isoformat()
        self._latest = ""

    def times_of(self, events: list[str]) -> list[str]:
        """As the log's own clock has them: `2026-03-04 10:00:00`, or without the day if it gives none."""
        times: list[str] = []
        for event in events:
            matches = (form.search(event, 0, _SEARCHED_CHARS) for form in _FORMS)
            match = next(filter(None, matches), None)
            if match:
                self._latest = self._written(match.groupdict())
            times.append(self._latest)
        return times

    def _written(self, parts: dict[str, str]) -> str:
        if "seconds" in parts:
            return datetime.fromtimestamp(int(parts["seconds"]), UTC).strftime("%Y-%m-%d %H:%M:%S")
        clock = (parts["clock"] + ":00" * (parts["clock"].count(":") == 1)).zfill(8)
        if "month" not in parts:
            return clock
        day = f"{_MONTH_NUMBERS.get(parts['month'], parts['month'])}-{parts['day'].zfill(2)}"
        year = parts.get("year") or int(self._modified[:4]) - (day > self._modified[5:10])
        return f"{year}-{day} {clock}"
