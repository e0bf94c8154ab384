"""What the different cells of one column look like, and the type that follows from that."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from ..text.dates import SpelledDate, date_in, date_meant_by, time_in
from ..text.marks import is_mark
from ..text.numbers import Amount, amount_in
from .types import Type, are_truths, is_named_as_versions, truth_in, version_key

T = TypeVar("T")

# The share of a column's different cells with digits that must be of a type, for it to be read as that.
_MOSTLY = 0.8
# As in "Wednesday, September 30".
_DIGIT_WITHIN = 24
_DIGIT = re.compile(r"\d")
_SURE_DATE = re.compile(r"\d\d\.\d\d\.\d\d|\d\d?\.\d\d?\.\d{4}")


class Survey:
    """Each kind of value is looked for only when it is asked about."""

    def __init__(self, name: str, counts: Counter[str]) -> None:
        """`counts` has the number of rows for each cell that is not empty."""
        self._is_named_as_versions = is_named_as_versions(name)
        self._counts = counts

    @cached_property
    def type(self) -> Type | None:
        """None if no cell has a value."""
        if not self.filled:
            return None
        if self._has_truths and not all(map(str.isdigit, self.filled)):
            return Type.TRUTH
        if self._has_dotted_versions:
            return Type.TEXT
        if self._fill_most_rows(self._plain_dates):
            return Type.INSTANT
        if self._fill_most_rows(self.times):
            return Type.TIME
        if self._fill_most_rows(self.amounts) and not (self.has_codes or self._has_units):
            return Type.NUMBER
        return Type.TEXT

    def can_be(self, wanted: Type) -> bool:
        """Whether the cells look like a type. They may still be unclear."""
        if wanted is Type.TRUTH:
            return self._has_truths
        return not self.filled or self._are_most_with_digits(self.cells_like(wanted))

    def cells_like(self, wanted: Type) -> Mapping[str, object]:
        if wanted is Type.NUMBER:
            return self.amounts
        if wanted is Type.TIME:
            return self.times
        if wanted is Type.VERSION:
            return self.versions
        if wanted is Type.TRUTH:
            return self.truths
        return self.dates

    @cached_property
    def filled(self) -> list[str]:
        """The cells that are neither blank nor a mark such as N/A."""
        return [cell for cell in self._counts if cell.strip() and not is_mark(cell)]

    @cached_property
    def with_digits(self) -> list[str]:
        return [cell for cell in self.filled if _DIGIT.search(cell, 0, _DIGIT_WITHIN)]

    @cached_property
    def amounts(self) -> dict[str, Amount]:
        amounts = _parsed(self.with_digits, amount_in)
        bare = {cell: amount for cell, amount in amounts.items() if not amount.unit}
        # Beside bare numbers, the letter of 12A is no unit.
        return amounts if bare.keys() <= {"0"} else bare

    @cached_property
    def dates(self) -> dict[str, SpelledDate]:
        others = [cell for cell in self.with_digits if cell not in self._plain_dates]
        return self._plain_dates | _parsed(others, date_meant_by)

    @cached_property
    def times(self) -> dict[str, float]:
        return _parsed(self._not_plain_numbers, time_in)

    @cached_property
    def versions(self) -> dict[str, str]:
        return _parsed(self.with_digits, version_key)

    @cached_property
    def truths(self) -> dict[str, int]:
        return _parsed(self.filled, truth_in)

    @cached_property
    def has_codes(self) -> bool:
        """Whether there are digits that are no plain number: 007, or too many to stay exact."""
        return any(amount.is_code for amount in self.amounts.values())

    @cached_property
    def has_one_width(self) -> bool:
        """Whether zeros only fill the numbers up to one width, as they do for hours."""
        return len(set(map(len, self.amounts))) == 1

    @property
    def has_only_numbers(self) -> bool:
        return len(self.amounts) == len(self.filled)

    @cached_property
    def has_versions(self) -> bool:
        if self._has_dotted_versions:
            return True
        return self._is_named_as_versions and self.type is not Type.INSTANT and self.can_be(Type.VERSION)

    @cached_property
    def _has_dotted_versions(self) -> bool:
        """Whether there are cells such as 1.2.3 or v2, which are neither numbers nor dates."""
        dotted = [cell for cell in self.with_digits if cell.count(".") > 1 or cell[0] in "vV"]
        dotted = [cell for cell in dotted if not _SURE_DATE.fullmatch(cell)]
        if not self._is_named_as_versions:
            dotted = [cell for cell in dotted if cell not in self._plain_dates and cell not in self.amounts]
        return any(map(version_key, dotted)) and self.can_be(Type.VERSION)

    @cached_property
    def _has_truths(self) -> bool:
        return are_truths(self.filled)

    @property
    def _has_units(self) -> bool:
        return any(amount.unit for amount in self.amounts.values())

    @cached_property
    def _plain_dates(self) -> dict[str, SpelledDate]:
        return _parsed(self._not_plain_numbers, date_in)

    @cached_property
    def _not_plain_numbers(self) -> list[str]:
        """The cells worth a try as dates or times."""
        return [cell for cell in self.with_digits if not cell.replace(".", "", 1).isdigit()]

    def _fill_most_rows(self, cells: Mapping[str, object]) -> bool:
        """Whether these cells are most of those with digits, and fill at least half of the rows that have a value."""
        return self._are_most_with_digits(cells) and 2 * self._rows_of(cells) >= self._rows_of(self.filled)

    def _are_most_with_digits(self, cells: Mapping[str, object]) -> bool:
        return bool(cells) and len(cells) >= _MOSTLY * len(self.with_digits)

    def _rows_of(self, cells: Iterable[str]) -> int:
        return sum(self._counts[cell] for cell in cells)


def _parsed(cells: Iterable[str], parse: Callable[[str], T | None]) -> dict[str, T]:
    outcomes = ((cell, parse(cell)) for cell in cells)
    return {cell: outcome for cell, outcome in outcomes if outcome is not None}
