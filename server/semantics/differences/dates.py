"""The months, weekdays and halves of the day that a text names. The digits of a date count as numbers."""

import re

from .numbers import is_figure

_MONTHS = "January February March April May June July August September October November December".split()
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_NAMES = {
    **{name.lower(): name for name in _MONTHS + _WEEKDAYS},
    **{name[:3].lower(): name for name in _MONTHS + _WEEKDAYS},
    "sept": "September",
    "tues": "Tuesday",
    "thurs": "Thursday",
    "today": "today",
    "tonight": "today",
    "tomorrow": "tomorrow",
    "yesterday": "yesterday",
}
_ALSO_PLAIN_WORDS = {"may", "march", "mar", "sat", "sun", "wed", "mon", "dec", "sep"}
_BEFORE_A_DATE = {"in", "of", "by", "until", "since", "for", "last", "next"}

_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?:T|\b)")
_HALF_OF_DAY = re.compile(r"\d ?([ap])\.?m\b", re.IGNORECASE)


def with_months_named(text: str) -> str:
    """The text with `2026-03-04` written as `04 March 2026`."""
    return _ISO_DATE.sub(_written_out, text)


def dates_in(text: str, tokens: list[str]) -> list[str]:
    """The dates of a text, in one spelling. `tokens` are its tokens as they are written."""
    dates: list[str] = []
    for position, token in enumerate(tokens):
        name = _NAMES.get(token.lower())
        if name and is_date(tokens, position):
            dates.append(name)
    for half in _HALF_OF_DAY.findall(text):
        dates.append(half.lower() + "m")
    return dates


def _written_out(date: re.Match[str]) -> str:
    year, month, day = date.groups()
    return f"{day} {_MONTHS[int(month) - 1]} {year} "


def is_date(tokens: list[str], position: int) -> bool:
    """Whether a token that can name a month or a day does so here."""
    token = tokens[position]
    if token.lower() not in _ALSO_PLAIN_WORDS:
        return True
    if position > 0 and token.istitle():
        return True
    if position > 0 and tokens[position - 1].lower() in _BEFORE_A_DATE:
        return True
    neighbours = tokens[max(position - 1, 0) : position + 2]
    return token != "may" and any(map(is_figure, neighbours))
