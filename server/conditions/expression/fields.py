"""A column as an operand, and the table that SQLite is given for it."""

from collections.abc import Callable, Sequence

from ..typed_column import TypedColumn
from ..types import Type, Value
from . import instants
from .operands import Operand, Zones


class Slots:
    """The columns of the table that SQLite is given. A caller's names never reach SQL."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.values: list[Sequence[Value | None]] = []

    def add(self, values: Sequence[Value | None]) -> str:
        self.values.append(values)
        self.names.append(f"c{len(self.values)}")
        return self.names[-1]


class Field(Operand):
    """A column, as an expression uses it."""

    def __init__(self, column: TypedColumn, slots: Slots) -> None:
        self.column = column
        self.asked_for: set[str] = set()
        """The literals that its cells must equal letter for letter."""
        self.meant_exactly: set[str] = set()
        """Those of them that are surely meant so, as '007' is."""
        self._slots = slots
        self._slot_of: dict[object, str] = {}

    @property
    def type(self) -> Type | None:
        return self.column.type

    @property
    def columns(self) -> tuple[TypedColumn, ...]:
        return (self.column,)

    def sql(self, wanted: Type) -> str:
        if wanted is Type.MONTH:
            return f"substr({self.sql(Type.INSTANT)}, 1, 7)"
        if wanted is Type.NUMBER and self.type is Type.TRUTH:
            return self.sql(Type.TRUTH)
        if wanted is Type.TRUTH and self.type is Type.NUMBER:
            return f"({self.sql(Type.NUMBER)} != 0)"
        if wanted is Type.TEXT:
            return self._slot(wanted, self._texts) if self.type is Type.INSTANT else self.shown()
        return self._slot(wanted, lambda: self._values(wanted))

    def shown(self) -> str:
        """SQL for the cells as they are written."""
        return self._slot("shown", lambda: self.column.shown)

    def stored(self) -> str:
        """The same, but for a sheet what it stores."""
        return self._slot("stored", lambda: self.column.cells) if self.column.stored_for else self.shown()

    def is_empty(self) -> str:
        return self._slot("empty", self.column.is_empty)

    @property
    def zones(self) -> Zones:
        if not self.column.values(Type.INSTANT):
            return Zones()
        dates = self.column.dates
        # A file's own time is in this computer's zone, which changes with the seasons.
        has_several = len(dates.zones) > 1 and not self.column.is_given
        return Zones(
            are_given=dates.has_zones,
            several_in=self.columns if has_several else (),
            lacking_in=self.columns if dates.lacks_zones else (),
        )

    def _slot(self, form: object, values: Callable[[], Sequence[Value | None]]) -> str:
        if form not in self._slot_of:
            self._slot_of[form] = self._slots.add(values())
        return self._slot_of[form]

    def _values(self, wanted: Type) -> list[Value | None]:
        values = self.column.values(wanted)
        return [values.get(cell) for cell in self.column.cells]

    def _texts(self) -> Sequence[str]:
        """The cells with their dates in ISO form, so that substr() finds the year in front."""
        column = self.column
        if not column.is_clear_as(Type.INSTANT):
            return column.shown
        texts = {cell: instants.as_text(column.dates.instants[cell]) for cell in column.dates.respelled}
        for cell in column.dates.respelled[:1]:
            column.note("as text", f"{cell} was read as {texts[cell]}.")
        return [texts.get(cell, cell) for cell in column.cells]
