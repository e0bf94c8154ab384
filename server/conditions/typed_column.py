"""One column with its type, which is decided once, from all its cells."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ..text.marks import is_mark, is_sure_mark
from ..text.refusals import MismatchError, MixedUnitsError, UnclearError
from ..text.wording import excerpt, listed
from .column_profile import Survey
from .column_values import ColumnDates, ColumnNumbers
from .evidence import CellsOfFile
from .findings import Findings
from .types import Type, Value

_ADVICE = {
    Type.NUMBER: "To compare text, put it in single quotes; CAST({name} AS REAL) takes the number that it begins with.",
    Type.INSTANT: "Give their form, as in strptime({name}, '%d.%m.%Y'), or save them as YYYY-MM-DD.",
    Type.TRUTH: "Compare it with a value in single quotes, or write {name} IS NOT NULL.",
}
_ADVICE_IF_UNCLEAR = {
    Type.NUMBER: "Say what the sign is: replace({name}, '.', '') drops thousands' points.",
    Type.INSTANT: "Write strptime({name}, '%d/%m/%Y') or '%m/%d/%Y', or save its dates as YYYY-MM-DD.",
}
_ADVICE_ON_UNITS = "Take one at a time, as in {name} LIKE '%ms' AND CAST({name} AS REAL) > 100."


class ColumnCells(NamedTuple):
    """The text of one column, row by row."""

    name: str
    shown: Sequence[str]
    stored: Sequence[str]
    """What a sheet stores. For any other file, it is `shown` itself."""
    paths: Sequence[str]
    """The file of each row."""
    is_given: bool = False
    """It is a field of every item, such as `path`, and no table has it."""


class TypedColumn:
    """A column's cells, and their values in each type that they can be read as."""

    def __init__(self, source: ColumnCells, findings: Findings, marks_nearby: Callable[[], set[str]]) -> None:
        """`marks_nearby` gives the decimal marks of the table's other columns."""
        self.name = source.name
        self.shown = source.shown
        self.cells = source.stored
        self.is_given = source.is_given
        self._paths = source.paths
        self._findings = findings
        self._marks_nearby = marks_nearby
        self._values: dict[Type, Mapping[str, Value]] = {}
        self._is_clear: dict[Type, bool] = {}
        self._counts = Counter(self.cells)
        self._counts.pop("", None)
        first_path = source.paths[0] if source.paths else ""
        self._counts.update(findings.other_cells(self.name, CellsOfFile(first_path, list(self._counts))))
        self.survey = Survey(self.name, self._counts)

    @property
    def type(self) -> Type | None:
        return self.survey.type

    @property
    def spellings(self) -> Iterable[str]:
        """The different cells that are not empty."""
        return self._counts.keys()

    @cached_property
    def stored_for(self) -> dict[str, str]:
        """What a sheet stores, for each cell that it shows otherwise."""
        if self.shown is self.cells:
            return {}
        return {shown: cell for shown, cell in zip(self.shown, self.cells, strict=True) if shown != cell}

    @cached_property
    def numbers(self) -> ColumnNumbers:
        """Raises UnclearError."""
        return ColumnNumbers(self.survey.amounts, self.stored_for, self._marks_nearby)

    @cached_property
    def dates(self) -> ColumnDates:
        """Raises UnclearError."""
        return ColumnDates(self.survey.dates)

    def has(self, cell: str) -> bool:
        return cell in self._counts

    def has_value(self, cell: str) -> bool:
        """Whether a cell is surely a value of the column's type."""
        return self.type is not None and self.is_clear_as(self.type) and cell in self._read(self.type)

    def is_clear_as(self, wanted: Type) -> bool:
        """Whether the cells can be read as a type, and in only one way."""
        if wanted not in self._is_clear:
            try:
                self._is_clear[wanted] = self.survey.can_be(wanted) and self._read(wanted) is not None
            except UnclearError:
                self._is_clear[wanted] = False
        return self._is_clear[wanted]

    def values(self, wanted: Type) -> Mapping[str, Value]:
        """The value of each cell that has one. What was guessed or left out is noted. Raises MismatchError."""
        if wanted not in self._values:
            values = self._clear_values(wanted) if self.survey.can_be(wanted) else self._no_values(wanted)
            self._note_left_out([cell for cell in self._counts if cell not in values and cell.strip()])
            self._values[wanted] = values
        return self._values[wanted]

    def is_empty(self) -> list[bool]:
        """For each row, whether it has no value."""
        if self.type not in (Type.TEXT, None) and self.is_clear_as(self.type):
            values = self.values(self.type)
            return [cell not in values for cell in self.cells]
        has_words = 2 * len(self.survey.with_digits) < len(self.survey.filled)
        marks = list(filter(is_sure_mark if has_words else is_mark, self._counts))
        self._note_left_out(marks)
        return [cell in marks or not cell.strip() for cell in self.cells]

    def note(self, topic: str, remark: str) -> None:
        """Say something of this column, once for each topic."""
        self._findings.note(f"{self.name} {topic}", f"In the column {self.name}, {remark}")

    def _read(self, wanted: Type) -> Mapping[str, Value]:
        if wanted is Type.NUMBER:
            return self.numbers.values
        if wanted is Type.INSTANT:
            return self.dates.instants
        if wanted is Type.TRUTH:
            return self.survey.truths
        if wanted is Type.TIME:
            return self.survey.times
        return self.survey.versions

    def _clear_values(self, wanted: Type) -> Mapping[str, Value]:
        try:
            values = self._read(wanted)
            if values:
                self._findings.accept(self.name, wanted, values)
        except UnclearError as cause:
            advice = _ADVICE_ON_UNITS if isinstance(cause, MixedUnitsError) else _ADVICE_IF_UNCLEAR[wanted]
            advice = advice.format(name=as_identifier(self.name))
            raise UnclearError(f"The column {self.name} cannot be compared: {cause}. {advice}") from None
        for place, remark in enumerate(self._guesses(wanted)):
            self.note(f"{wanted.value} {place}", remark)
        return values

    def _no_values(self, wanted: Type) -> Mapping[str, Value]:
        """Refuse the column. Only where rows come in parts does this return."""
        alike = self.survey.cells_like(wanted)
        others = [cell for cell in self.survey.filled if cell not in alike]
        examples = _examples(others or self.survey.filled)
        advice = _ADVICE.get(wanted, "").format(name=as_identifier(self.name))
        cause = f"The column {self.name} cannot be compared as {wanted.value}: it has values such as {examples}."
        self._findings.refuse(self.name, MismatchError(f"{cause} {advice}".strip()))
        return {}

    def _guesses(self, wanted: Type) -> list[str]:
        if wanted is Type.NUMBER:
            return self.numbers.remarks + self._borrowed_reading(self.numbers, self.numbers.values)
        if wanted is Type.INSTANT:
            return self.dates.remarks + self._borrowed_reading(self.dates, self.dates.instants)
        if wanted is Type.TIME:
            # Beside 1:02:03, the cell 3:45 may be minutes and seconds.
            by_colons = {cell.count(":"): cell for cell in self.survey.times}
            if by_colons.keys() >= {1, 2}:
                return [f"{by_colons[1]} was read as hours and minutes."]
        return []

    def _borrowed_reading(self, column: ColumnNumbers | ColumnDates, values: Mapping[str, Value]) -> list[str]:
        """A remark if only other files show how to read some file's cells. It may come from another country."""
        if not (column.unclear and column.telling):
            return []
        rows = list(zip(self._paths, self.cells, strict=False))
        every_row = [*rows, *self._findings.telling_rows(self.name)]
        clear_files = {path for path, cell in every_row if cell in column.telling}
        for path, cell in rows:
            if clear_files and cell in column.unclear and path not in clear_files:
                value = str(values[cell]).partition(" ")[0]
                return [f"{cell} in {path} was read as {value}, in the way of the other files."]
        return []

    def _note_left_out(self, cells: list[str]) -> None:
        if cells:
            # Those with digits come first, since they are likely values that were lost.
            with_digits = set(self.survey.with_digits)
            cells = sorted(cells, key=lambda cell: cell not in with_digits)
            self.note("empty", f"{_examples(cells)} counted as empty.")


def _examples(cells: list[str]) -> str:
    shortened = [excerpt(cell, 30) for cell in cells[:3]]
    return listed([*shortened, *cells[3:]], 3)


def as_identifier(name: str) -> str:
    """A column's name as an expression spells it."""
    return name if name.isidentifier() else '"' + name.replace('"', '""') + '"'
