"""One column with its type, which is decided once, from all its cells."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from ..wording import excerpt, listed
from .cells.column_dates import ColumnDates
from .cells.column_numbers import ColumnNumbers
from .cells.dates import SpelledDate, date_in, date_meant_by
from .cells.marks import is_mark, is_sure_mark
from .cells.numbers import Amount, amount_in
from .cells.times import time_in
from .cells.truths import are_truths, truth_in
from .cells.versions import is_named_as_versions, version_key
from .findings import Findings
from .refusals import MismatchError, MixedUnitsError, UnclearError
from .types import Type, Value

T = TypeVar("T")

# The share of a column's different cells with digits that must be of a type, for it to be read as that.
_MOSTLY = 0.8
# As in "Wednesday, September 30".
_DIGIT_WITHIN = 24
_SURE_DATE = re.compile(r"\d\d\.\d\d\.\d\d|\d\d?\.\d\d?\.\d{4}")
_DIGIT = re.compile(r"\d")
_ADVICE = {
    Type.NUMBER: "To compare text, put it in single quotes; CAST({name} AS REAL) takes the number that it begins with.",
    Type.INSTANT: "Give their form, as in strptime({name}, '%d.%m.%Y'), or save them as YYYY-MM-DD.",
    Type.TRUTH: "Compare it with a value in single quotes, or write {name} IS NOT NULL.",
}
_ADVICE_ON_UNITS = "Take one at a time, as in {name} LIKE '%ms' AND CAST({name} AS REAL) > 100."
_ADVICE_IF_UNCLEAR = {
    Type.NUMBER: "Say what the sign is: replace({name}, '.', '') drops thousands' points.",
    Type.INSTANT: "Write strptime({name}, '%d/%m/%Y') or '%m/%d/%Y', or save its dates as YYYY-MM-DD.",
}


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
        self._counts.update(findings.earlier_cells(self.name, list(self._counts)))

    @cached_property
    def filled(self) -> list[str]:
        """The different cells that are neither empty nor a mark such as N/A."""
        return [cell for cell in self._counts if cell.strip() and not is_mark(cell)]

    @cached_property
    def stored_for(self) -> dict[str, str]:
        """What a sheet stores, for each cell that it shows otherwise."""
        if self.shown is self.cells:
            return {}
        return {shown: cell for shown, cell in zip(self.shown, self.cells, strict=True) if shown != cell}

    def has(self, cell: str) -> bool:
        return cell in self._counts

    def has_value(self, cell: str) -> bool:
        """Whether a cell is surely a value of the column's type."""
        return self.type is not None and self.is_clear_as(self.type) and cell in self._read(self.type)

    @property
    def spellings(self) -> Iterable[str]:
        return self._counts.keys()

    @cached_property
    def type(self) -> Type | None:
        """None if no cell has a value."""
        if not self.filled:
            return None
        if self._has_truths and not all(map(str.isdigit, self.filled)):
            return Type.TRUTH
        if self._is_mostly(self._plain_dates) and not self._has_dotted_versions:
            return Type.INSTANT
        if self._is_mostly(self._times):
            return Type.TIME
        if self._is_mostly(self._amounts) and not (self.has_codes or self._has_dotted_versions):
            has_units = any(amount.unit for amount in self._amounts.values())
            return Type.TEXT if has_units else Type.NUMBER
        return Type.TEXT

    @cached_property
    def has_codes(self) -> bool:
        """Whether it has digits that are no plain number: 007, or too many to stay exact."""
        return any(amount.is_code for amount in self._amounts.values())

    @cached_property
    def has_one_width(self) -> bool:
        """Whether zeros only fill its numbers up to one width, as they do for hours."""
        return len(set(map(len, self._amounts))) == 1

    @property
    def has_digits(self) -> bool:
        return bool(self._with_digits)

    @property
    def has_only_numbers(self) -> bool:
        return len(self._amounts) == len(self.filled)

    @cached_property
    def has_versions(self) -> bool:
        is_named_so = is_named_as_versions(self.name) and self.type is not Type.INSTANT
        return self._has_dotted_versions or (is_named_so and self._are_most_with_digits(self._versions))

    @cached_property
    def numbers(self) -> ColumnNumbers:
        """Raises UnclearError."""
        return ColumnNumbers(self._amounts, self.stored_for, self._marks_nearby)

    @cached_property
    def dates(self) -> ColumnDates:
        """Raises UnclearError."""
        return ColumnDates(self._dates)

    def can_be(self, wanted: Type) -> bool:
        """Whether its cells look like that type. They may still be unclear."""
        if wanted is Type.TRUTH:
            return self._has_truths
        if wanted is Type.MONTH:
            return self.can_be(Type.INSTANT)
        return not self.filled or self._are_most_with_digits(self._cells_like(wanted))

    def is_clear_as(self, wanted: Type) -> bool:
        if wanted not in self._is_clear:
            try:
                self._is_clear[wanted] = self.can_be(wanted) and self._read(wanted) is not None
            except UnclearError:
                self._is_clear[wanted] = False
        return self._is_clear[wanted]

    def values(self, wanted: Type) -> Mapping[str, Value]:
        """The value of each cell that has one. What was guessed or left out is noted. Raises MismatchError."""
        if wanted not in self._values:
            self._values[wanted] = self._checked_values(wanted)
        return self._values[wanted]

    def is_empty(self) -> list[bool]:
        """For each row, whether it has no value."""
        if self.type is None or (self.type is not Type.TEXT and self.is_clear_as(self.type)):
            values = self.values(self.type or Type.NUMBER)
            return [cell not in values for cell in self.cells]
        has_words = 2 * len(self._with_digits) <= len(self.filled)
        is_a_mark = is_sure_mark if has_words else is_mark
        marks = [cell for cell in self._counts if is_a_mark(cell)]
        self._note_left_out(marks)
        return [cell in marks or not cell.strip() for cell in self.cells]

    def note(self, topic: str, remark: str) -> None:
        """Say something of this column, once for each topic."""
        self._findings.note(f"{self.name} {topic}", f"In the column {self.name}, {remark}")

    def _checked_values(self, wanted: Type) -> Mapping[str, Value]:
        name = as_identifier(self.name)
        if not self.can_be(wanted):
            like = self._cells_like(wanted)
            others = [cell for cell in self.filled if cell not in like] or self.filled
            advice = _ADVICE.get(wanted, "").format(name=name)
            cause = f"The column {self.name} cannot be compared as {wanted.value}: it has values such as"
            self._findings.refuse(self.name, MismatchError(f"{cause} {_examples(others)}. {advice}".strip()))
            values: Mapping[str, Value] = {}
        else:
            try:
                values = self._read(wanted)
            except UnclearError as cause:
                advice = _ADVICE_ON_UNITS if isinstance(cause, MixedUnitsError) else _ADVICE_IF_UNCLEAR[wanted]
                advice = advice.format(name=name)
                raise UnclearError(f"The column {self.name} cannot be compared: {cause}. {advice}") from None
            self._note_guesses(wanted)
        if values:
            self._findings.accept(self.name)
        self._note_left_out([cell for cell in self._counts if cell not in values and cell.strip()])
        return values

    def _read(self, wanted: Type) -> Mapping[str, Value]:
        if wanted is Type.NUMBER:
            return self.numbers.values
        if wanted is Type.INSTANT:
            return self.dates.instants
        if wanted is Type.TRUTH:
            return self._truths
        return self._times if wanted is Type.TIME else self._versions

    def _note_guesses(self, wanted: Type) -> None:
        remarks: list[str] = []
        if wanted is Type.NUMBER:
            remarks = self.numbers.remarks + self._borrowed_reading(self.numbers, self.numbers.values)
        elif wanted is Type.INSTANT:
            remarks = self.dates.remarks + self._borrowed_reading(self.dates, self.dates.instants)
        elif wanted is Type.TIME and len({cell.count(":") for cell in self._times if ":" in cell}) > 1:
            short = next(cell for cell in self._times if cell.count(":") == 1)
            remarks = [f"{short} was read as hours and minutes."]
        for place, remark in enumerate(remarks):
            self.note(f"{wanted.value} {place}", remark)

    def _borrowed_reading(self, column: ColumnNumbers | ColumnDates, values: Mapping[str, Value]) -> list[str]:
        """A remark if only other files show how to read some file's cells. It may come from another country."""
        if not (column.unclear and column.telling):
            return []
        rows = list(zip(self._paths, self.cells, strict=False))
        clear_files = {path for path, cell in rows if cell in column.telling}
        for path, cell in rows:
            if clear_files and cell in column.unclear and path not in clear_files:
                value = str(values[cell]).partition(" ")[0]
                return [f"{cell} in {path} was read as {value}, in the way of the other files."]
        return []

    def _note_left_out(self, cells: list[str]) -> None:
        # Those with digits come first, since they are likely values that were lost.
        cells = sorted(cells, key=lambda cell: not _DIGIT.search(cell))
        if cells:
            self.note("empty", f"{_examples(cells)} counted as empty.")

    def _cells_like(self, wanted: Type) -> Mapping[str, object]:
        if wanted is Type.NUMBER:
            return self._amounts
        if wanted is Type.INSTANT:
            return self._dates
        return self._read(wanted)

    def _is_mostly(self, cells: Mapping[str, object]) -> bool:
        """Whether these cells fill at least half of the rows that have a value, and are most of those with digits."""
        rows = sum(self._counts[cell] for cell in cells)
        return 2 * rows >= self._filled_rows and self._are_most_with_digits(cells)

    def _are_most_with_digits(self, cells: Mapping[str, object]) -> bool:
        return bool(cells) and len(cells) >= _MOSTLY * len(self._with_digits)

    @cached_property
    def _has_truths(self) -> bool:
        return are_truths(self.filled)

    @cached_property
    def _filled_rows(self) -> int:
        return sum(self._counts[cell] for cell in self.filled)

    @cached_property
    def _with_digits(self) -> list[str]:
        return [cell for cell in self.filled if _DIGIT.search(cell, 0, _DIGIT_WITHIN)]

    @cached_property
    def _not_plain_numbers(self) -> list[str]:
        return [cell for cell in self._with_digits if not cell.replace(".", "", 1).isdigit()]

    @cached_property
    def _has_dotted_versions(self) -> bool:
        """Whether it has cells such as 1.2.3 or v2, which are neither numbers nor dates."""
        dotted = [cell for cell in self._with_digits if cell.count(".") > 1 or cell[0] in "vV"]
        dotted = [cell for cell in dotted if not _SURE_DATE.fullmatch(cell)]
        if not is_named_as_versions(self.name):
            dotted = [cell for cell in dotted if cell not in self._plain_dates and cell not in self._amounts]
        is_telling = any(map(version_key, dotted))
        return is_telling and self._are_most_with_digits(self._versions)

    @cached_property
    def _plain_dates(self) -> dict[str, SpelledDate]:
        return _parsed(self._not_plain_numbers, date_in)

    @cached_property
    def _dates(self) -> dict[str, SpelledDate]:
        others = [cell for cell in self._with_digits if cell not in self._plain_dates]
        if self._are_most_with_digits(self._plain_dates):
            # Among dates, a stray number is no Unix time.
            others = [cell for cell in others if not cell.isdigit()]
        return self._plain_dates | _parsed(others, date_meant_by)

    @cached_property
    def _amounts(self) -> dict[str, Amount]:
        amounts = _parsed(self._with_digits, amount_in)
        bare = {cell: amount for cell, amount in amounts.items() if not amount.unit}
        # Beside bare numbers, the letter of 12A is no unit.
        return amounts if bare.keys() <= {"0"} else bare

    @cached_property
    def _times(self) -> dict[str, float]:
        return _parsed(self._not_plain_numbers, time_in)

    @cached_property
    def _versions(self) -> dict[str, str]:
        return _parsed(self._with_digits, version_key)

    @cached_property
    def _truths(self) -> dict[str, int]:
        return _parsed(self.filled, truth_in)


def _parsed(cells: Iterable[str], parse: Callable[[str], T | None]) -> dict[str, T]:
    outcomes = ((cell, parse(cell)) for cell in cells)
    return {cell: outcome for cell, outcome in outcomes if outcome is not None}


def _examples(cells: list[str]) -> str:
    shortened = [excerpt(cell, 30) for cell in cells[:3]]
    return listed([*shortened, *cells[3:]], 3)


def as_identifier(name: str) -> str:
    """A column's name as an expression spells it."""
    return name if name.isidentifier() else '"' + name.replace('"', '""') + '"'
