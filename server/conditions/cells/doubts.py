"""Cells that can be read in two ways, such as `1.250` and `01/02/2026`, and those that tell which way is meant."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .dates import date_meant_by
from .days import possible_days
from .numbers import amount_in

_SEARCHED_CHARS = 60


class Doubt(NamedTuple):
    """One thing that a column's spelling can leave open."""

    sign: re.Pattern[str]
    """A cell without it has no bearing, and need not be parsed."""
    is_unclear: Callable[[str], bool]
    is_telling: Callable[[str], bool]

    def first_unclear(self, cells: Iterable[str]) -> str | None:
        return next(filter(self.is_unclear, self._with_sign(cells)), None)

    def first_telling(self, cells: Iterable[str]) -> str | None:
        return next(filter(self.is_telling, self._with_sign(cells)), None)

    def _with_sign(self, cells: Iterable[str]) -> Iterable[str]:
        return (cell for cell in cells if self.sign.search(cell, 0, _SEARCHED_CHARS))


def _is_unclear_number(cell: str) -> bool:
    amount = amount_in(cell)
    return amount is not None and amount.is_unclear


def _tells_the_decimal_mark(cell: str) -> bool:
    amount = amount_in(cell)
    return amount is not None and len(amount.marks) == 1


def _is_unclear_date(cell: str) -> bool:
    spelled = date_meant_by(cell)
    return spelled is not None and len(set(possible_days(spelled.day).values())) > 1


def _tells_the_order(cell: str) -> bool:
    spelled = date_meant_by(cell)
    return spelled is not None and len(possible_days(spelled.day)) == 1


DOUBTS = (
    Doubt(re.compile(r"[.,]\d"), _is_unclear_number, _tells_the_decimal_mark),
    # Days with points have an order of their own.
    Doubt(re.compile(r"(?<!\d)\d\d?[-/]\d\d?[-/]\d\d"), _is_unclear_date, _tells_the_order),
    Doubt(re.compile(r"(?<!\d)\d\d?\.\d\d?\.\d\d"), _is_unclear_date, _tells_the_order),
)
