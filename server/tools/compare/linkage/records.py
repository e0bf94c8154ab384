"""The distinct items of a list, each as plain words in its fields."""

from collections.abc import Sequence

import numpy as np

from ....text.blanks import is_placeholder_cell
from ....text.values import in_one_spelling, is_day_first
from ....text.wording import counted
from .spelling import plain

_DATED_TEXTS = 500
_MOST_CHARS = 1000
"""Of one field. The cosine sees the rest."""


class Records:
    """Items with the same cells are one record. Records are numbered in the order in which they first occur."""

    def __init__(self, rows: Sequence[tuple[str, ...]], vectors: np.ndarray) -> None:
        self.numbers: dict[tuple[str, ...], int] = {}
        self.positions: list[list[int]] = []
        """For each record, where the list has it."""
        for position, row in enumerate(rows):
            number = self.numbers.setdefault(row, len(self.positions))
            if number == len(self.positions):
                self.positions.append([])
            self.positions[number].append(position)
        self.rows = list(self.numbers)
        self.number_at = np.array([self.numbers[row] for row in rows], np.intp)
        """For each position in the list, the number of its record."""
        self.first_positions = np.array([positions[0] for positions in self.positions], np.intp)
        self.vectors = vectors[self.first_positions] if len(self.rows) < len(rows) else vectors
        self.fields = [_plain_cells(cells) for cells in zip(*self.rows, strict=True)]
        """For each field, each record's words."""
        self.plain_texts = ["".join(cells) or " " for cells in zip(*self.fields, strict=True)]
        self.is_blank = np.array([all(map(is_placeholder_cell, row)) for row in self.rows], bool)

    def __len__(self) -> int:
        return len(self.rows)


def placeholder_note(count: int) -> str:
    return f"{counted(count, 'item')} with only a placeholder, such as N/A, counted as empty."


def _plain_cells(cells: Sequence[str]) -> list[str]:
    day_first = is_day_first([cell[:_MOST_CHARS] for cell in cells[:_DATED_TEXTS]])
    plain_of = {
        cell: "" if is_placeholder_cell(cell) else plain(in_one_spelling(cell[:_MOST_CHARS], is_day_first=day_first))
        for cell in set(cells)
    }
    return [plain_of[cell] for cell in cells]
