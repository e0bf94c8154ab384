"""What reading the columns has shown. Where rows come in parts, it is carried from each part to the next."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial

from ..text.refusals import MismatchError
from .evidence import CellsOfFile, Evidence, ReadColumn
from .types import Type, Value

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

    def other_cells(self, column: str, part: CellsOfFile) -> list[str]:
        """Cells of the same column that are not among these rows, and count for its type too."""
        return []

    def telling_rows(self, column: str) -> list[tuple[str, str]]:
        """Those of them that show how to read the column, each after its path."""
        return []

    def accept(self, column: str, wanted: Type, values: Mapping[str, Value]) -> None:
        """The column has values of the type that it was used as. Raises UnclearError."""

    def refuse(self, column: str, refusal: MismatchError) -> None:
        """The column cannot be read as it is used."""
        raise refusal


class FindingsInParts(Findings):
    """The findings so far. A part without numbers is no reason to refuse, as long as another has some."""

    def __init__(self, read_column: ReadColumn | None = None) -> None:
        """Without `read_column`, only the parts so far can show how a cell is meant."""
        super().__init__()
        self._read_column: ReadColumn = read_column or (lambda _: ())
        self._evidence: dict[str, Evidence] = {}
        self._cells: dict[str, list[str]] = {}
        self._accepted: set[str] = set()
        self._refusals: dict[str, MismatchError] = {}

    def other_cells(self, column: str, part: CellsOfFile) -> list[str]:
        evidence = self._evidence.setdefault(column, Evidence(partial(self._read_column, column)))
        evidence.meet(part)
        earlier = self._cells.get(column, [])
        sample = part.cells[:: 1 + len(part.cells) // _CELLS_FROM_A_PART]
        kept = list(dict.fromkeys(earlier + [cell for cell in sample if len(cell) <= _LONGEST_CELL_KEPT]))
        self._cells[column] = kept if len(kept) <= _CELLS_KEPT else kept[::2]
        return [*earlier, *evidence.cells]

    def telling_rows(self, column: str) -> list[tuple[str, str]]:
        return self._evidence[column].telling_rows

    def accept(self, column: str, wanted: Type, values: Mapping[str, Value]) -> None:
        self._evidence[column].confirm(wanted, values)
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
