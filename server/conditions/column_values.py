"""The dates and the numbers of one column, which share an order of day and month, a decimal mark and a unit."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from ..text.dates import SpelledDate, instant_of
from ..text.days import DayOrder, has_short_year, possible_days
from ..text.numbers import COMMA, Amount, decimal_mark
from ..text.refusals import MixedUnitsError
from ..text.wording import listed

_PLAIN_DECIMAL = re.compile(r"\d+\.(\d+)")


class ColumnDates:
    """Raises UnclearError where day and month cannot be told apart."""

    def __init__(self, dates: dict[str, SpelledDate]) -> None:
        self.order = DayOrder(spelled.day for spelled in dates.values())
        self.instants: dict[str, str] = {}
        self.zones: set[object] = set()
        """Each offset from UTC, and the name of each zone that is not known."""
        self.lacks_zones = False
        """Some time has no zone that is known."""
        self.has_zones = False
        self.has_times = False
        self.remarks: list[str] = []
        """What was guessed."""
        self.unclear: set[str] = set()
        """The cells that could be read otherwise."""
        self.telling: set[str] = set()
        """The cells that show how to read those."""
        for cell, spelled in dates.items():
            self._add(cell, spelled)

    @cached_property
    def respelled(self) -> list[str]:
        """The cells that do not begin as ISO dates."""
        return [cell for cell, instant in self.instants.items() if cell[:10] != instant[:10]]

    def _add(self, cell: str, spelled: SpelledDate) -> None:
        moment = spelled.moment(self.order)
        if moment is None:
            return
        self.instants[cell] = instant_of(moment)
        days = possible_days(spelled.day)
        if len(days) == 1:
            self.telling.add(cell)
        elif len(set(days.values())) > 1 and "." not in spelled.day:
            self.unclear.add(cell)
        if spelled.time:
            self.has_times = True
        if moment.tzinfo:
            self.has_zones = True
        elif spelled.time:
            self.lacks_zones = True
        if spelled.zone:
            self.zones.add(moment.tzinfo or spelled.zone)
        if not self.remarks and has_short_year(spelled.day):
            self.remarks.append(f"{spelled.day} was read as {moment.date()}.")


class ColumnNumbers:
    """Raises UnclearError where the cells can be read in two ways."""

    def __init__(
        self, amounts: dict[str, Amount], stored_for: Mapping[str, str], marks_nearby: Callable[[], set[str]]
    ) -> None:
        self.remarks: list[str] = []
        """What was guessed."""
        self.unit = self._only_unit(amounts)
        stored = set(stored_for.values())
        typed = {cell: amount for cell, amount in amounts.items() if cell not in stored}
        self.mark, guessed_for = decimal_mark(typed, marks_nearby)
        if guessed_for:
            sign = "comma" if self.mark == COMMA else "point"
            self.remarks.append(f"{guessed_for} was read with the {sign} as the decimal mark.")
        self.values: dict[str, int | float] = {}
        for cell, amount in amounts.items():
            # A sheet stores its numbers with a point.
            value = amount.value() if cell in stored else amount.value(self.mark)
            if value is None and amount.digits.isdigit() and not amount.exponent:
                value = -float(amount.digits) if amount.is_negative else float(amount.digits)
            if value is not None:
                self.values[cell] = value
        self.unclear = {cell for cell, amount in typed.items() if amount.is_unclear}
        """The cells that could be read otherwise."""
        self.telling = {cell for cell, amount in typed.items() if len(amount.marks) == 1}
        """The cells that show how to read those."""
        percentages = [cell for cell, amount in amounts.items() if amount.symbol == "%"]
        self.whole_percentage = next(iter(percentages), None)
        """A cell such as 35%, which counts as 35."""
        self.stored_percentage = next((shown for shown in stored_for if shown.endswith("%")), None)
        """A cell that a sheet shows as 35%, and stores as 0.35."""
        self._note_symbols(amounts)

    def spellings_of(self, value: float | None) -> list[str]:
        return [] if value is None else self._spellings.get(value, [])

    @cached_property
    def may_be_versions(self) -> bool:
        """Whether 3.10 stands beside 3.9. No program writes numbers so."""
        decimals = [match[1] for match in map(_PLAIN_DECIMAL.fullmatch, self.values) if match]
        has_tens = any(len(digits) == 2 and digits[0] != "0" and digits[1] == "0" for digits in decimals)
        return has_tens and any(len(digits) == 1 for digits in decimals)

    @cached_property
    def sizes(self) -> tuple[float, float]:
        """The least and the greatest distance from 0, apart from 0 itself."""
        sizes = [abs(value) for value in self.values.values() if value] or [0]
        return min(sizes), max(sizes)

    @cached_property
    def _spellings(self) -> dict[float, list[str]]:
        spellings: dict[float, list[str]] = {}
        for cell, value in self.values.items():
            spellings.setdefault(value, []).append(cell)
        return spellings

    def _only_unit(self, amounts: dict[str, Amount]) -> str:
        # "1 day" stands beside "2 days".
        units = {_singular(amount.unit): cell for cell, amount in amounts.items() if amount.unit}
        if len(units) > 1:
            raise MixedUnitsError(f"{listed(list(units.values()), 3)} have different units")
        for cell in units.values():
            self.remarks.append(f"{cell} was read without its unit.")
        return next(iter(units), "")

    def has_unit(self, unit: str) -> bool:
        return _singular(unit) == self.unit

    def _note_symbols(self, amounts: dict[str, Amount]) -> None:
        examples = {amount.symbol: cell for cell, amount in amounts.items() if amount.digits != "0"}
        if "%" not in examples:
            # Among amounts of one currency, some often lack its sign.
            examples.pop("", None)
        if len(examples) > 1:
            self.remarks.append(f"{listed(list(examples.values()), 3)} were compared by their digits alone.")


def _singular(unit: str) -> str:
    return unit.lower().removesuffix("s") if len(unit) > 2 else unit
