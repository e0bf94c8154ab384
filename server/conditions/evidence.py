"""The few cells that decide how a column is read, where its table comes in parts. Every part is read beside them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from .cells.doubts import DOUBTS, Doubt
from .refusals import UnclearError
from .types import Type, Value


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
