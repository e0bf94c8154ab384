"""What reading the columns has shown. For a log that is read in parts, it is carried from each part to the next."""

from datetime import UTC, datetime

from .refusals import MismatchError

_CELLS_FROM_A_PART = 100
_CELLS_KEPT = 2000
_LONGEST_CELL_KEPT = 120


class Findings:
    """The findings on a table that is there whole."""

    def __init__(self) -> None:
        self.now = datetime.now(UTC)
        """One moment for every row."""
        self._notes: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        return list(self._notes.values())

    def note(self, topic: str, sentence: str) -> None:
        self._notes.setdefault(topic, sentence)

    def earlier_cells(self, column: str, cells: list[str]) -> list[str]:
        """Cells of the same column that are not among these rows, and count for its type too."""
        return []

    def accept(self, column: str) -> None:
        """The column has values of the type that it was used as."""

    def refuse(self, column: str, refusal: MismatchError) -> None:
        """The column cannot be read as it is used."""
        raise refusal


class FindingsInParts(Findings):
    """The findings so far. A part without numbers is no reason to refuse, as long as another has some."""

    def __init__(self) -> None:
        super().__init__()
        self._cells: dict[str, list[str]] = {}
        self._accepted: set[str] = set()
        self._refusals: dict[str, MismatchError] = {}

    def earlier_cells(self, column: str, cells: list[str]) -> list[str]:
        earlier = self._cells.get(column, [])
        sample = cells[:: 1 + len(cells) // _CELLS_FROM_A_PART]
        kept = list(dict.fromkeys(earlier + [cell for cell in sample if len(cell) <= _LONGEST_CELL_KEPT]))
        self._cells[column] = kept if len(kept) <= _CELLS_KEPT else kept[::2]
        return earlier

    def accept(self, column: str) -> None:
        self._accepted.add(column)

    def refuse(self, column: str, refusal: MismatchError) -> None:
        # A part with digits of another kind is refused at once, since some of them may be the values that are meant.
        if any(map(_has_digit, self._cells.get(column, []))):
            raise refusal
        self._refusals.setdefault(column, refusal)

    def open_refusals(self) -> list[MismatchError]:
        """The refusal for each column that no part could read."""
        return [refusal for column, refusal in self._refusals.items() if column not in self._accepted]


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell[:20]))
