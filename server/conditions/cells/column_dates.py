"""The dates of one column, which share an order of day and month."""

from functools import cached_property

from .dates import SpelledDate, instant_of
from .days import DayOrder, has_short_year, possible_days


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
