"""The few cells that decide how a column is read, where its table comes in parts. Every part is read beside them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..text.dates import date_meant_by
from ..text.days import possible_days
from ..text.numbers import amount_in
from ..text.refusals import UnclearError
from .types import Type, Value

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


class CellsOfFile(NamedTuple):
    """Some cells of one column."""

    path: str
    cells: Sequence[str]


ReadColumn = Callable[[str], Iterable[CellsOfFile]]
"""Goes through the whole table for the column of this name."""


class Evidence:
    """That of one column."""

    def __init__(self, read_whole: Callable[[], Iterable[CellsOfFile]]) -> None:
        self._read_whole = read_whole
        self._unclear: dict[Doubt, str] = {}
        self._telling: dict[Doubt, tuple[str, str]] = {}
        self._first_values: dict[tuple[Type, str], Value] = {}

    @property
    def cells(self) -> list[str]:
        return [*self._unclear.values(), *(cell for _, cell in self.telling_rows)]

    @property
    def telling_rows(self) -> list[tuple[str, str]]:
        """The path and the cell of each row that settled a doubt."""
        return list(self._telling.values())

    def meet(self, part: CellsOfFile) -> None:
        """Take in a part. At the first cell that nothing so far explains, look through the whole column."""
        for doubt in DOUBTS:
            self._look_for_telling(doubt, [part])
            if doubt in self._unclear or doubt in self._telling:
                continue
            unclear = doubt.first_unclear(part.cells)
            if unclear:
                self._unclear[doubt] = unclear
                self._look_for_telling(doubt, self._read_whole())

    def confirm(self, wanted: Type, values: Mapping[str, Value]) -> None:
        """Raises UnclearError if an earlier part gave an unclear cell another value."""
        for cell in self._unclear.values():
            if cell in values and self._first_values.setdefault((wanted, cell), values[cell]) != values[cell]:
                raise UnclearError(f"later rows show that {cell} is not to be read as it was in the first")

    def _look_for_telling(self, doubt: Doubt, parts: Iterable[CellsOfFile]) -> None:
        if doubt in self._telling:
            return
        for part in parts:
            cell = doubt.first_telling(part.cells)
            if cell:
                self._telling[doubt] = (part.path, cell)
                return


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
