"""Dates and numbers by their values, in any spelling that `where` reads. Many of them are put in bins."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from ..conditions.columns import Columns
from ..text.refusals import ExpressionError

_MOST_BARS = 40
_PERIODS = (
    (timedelta(minutes=1), "%Y-%m-%d %H:%M"),
    (timedelta(hours=1), "%Y-%m-%d %H:00"),
    (timedelta(days=1), "%Y-%m-%d"),
    (timedelta(weeks=1), "%G week %V"),
    (timedelta(days=30), "%Y-%m"),
    (timedelta(days=365), "%Y"),
)
_LEAST_READ = 0.9


def order_of(cells: Sequence[str]) -> list[float | None] | None:
    """None unless nearly all are dates, or nearly all are numbers."""
    return _seconds(cells) or _numbers(cells)


def bins_of(values: Sequence[str]) -> tuple[list[str], list[float | None] | None]:
    """For each value its bar, which is itself where there are few, and what to sort that by."""
    seconds = _seconds(values)
    order = seconds or _numbers(values)
    known = [number for number in order or () if number is not None]
    if order is None or len(values) <= _MOST_BARS:
        return list(values), order
    span = max(known) - min(known)
    if seconds:
        form = next((form for step, form in _PERIODS if span <= _MOST_BARS * step.total_seconds()), "%Y")
        moments = [None if one is None else datetime.fromtimestamp(0, UTC) + timedelta(seconds=one) for one in seconds]
        return ["" if moment is None else moment.strftime(form) for moment in moments], order
    step = 10 ** math.ceil(math.log10((span or 1) / _MOST_BARS))
    starts = [None if number is None else math.floor(number / step) * step for number in order]
    return ["" if start is None else f"{start:,.10g} to {start + step:,.10g}" for start in starts], order


def _seconds(cells: Sequence[str]) -> list[float | None] | None:
    are_plain_numbers = all(cell.replace(".", "").isdigit() for cell in cells if cell)
    return None if are_plain_numbers else _values(cells, "unixepoch(cell)")


def _numbers(cells: Sequence[str]) -> list[float | None] | None:
    return _values(cells, "cell + 0")


def _values(cells: Sequence[str], expression: str) -> list[float | None] | None:
    filled = sum(map(bool, cells))
    has_digits = sum(any(map(str.isdigit, cell[:30])) and len(cell) < 50 for cell in cells)
    if not filled or has_digits < _LEAST_READ * filled:
        return None
    try:
        texts = Columns([{"cell": cell} for cell in cells]).expression(expression).texts()
        values = [float(text) if text else None for text in texts]
    except (ExpressionError, ValueError):
        return None
    return values if sum(value is not None for value in values) >= _LEAST_READ * filled else None
