"""The errors and warnings among a log's templates. They are rare, so no summary by size would show them."""

import math
from dataclasses import replace

import numpy as np

from .detail import Detail
from .encoding import size_of
from .types.common import ShownItem
from .view import View

_NAMES = ("", "warning", "error")
_BYTES = 2000
"""Two thirds of a brief answer: they matter more than the groups."""
_BARE_BYTES = 330
_LEAST_CHARS = 100


class Problems:
    """The templates that have a severity: errors first, and of those the commonest."""

    def __init__(self, view: View, severities: np.ndarray) -> None:
        self._view = view
        self._severities = severities
        indices = np.flatnonzero(severities)
        order = np.lexsort((-view.weights(indices), -severities[indices]))
        self._indices: list[int] = indices[order].tolist()
        self._shown: dict[Detail, list[ShownItem]] = {}

    def __len__(self) -> int:
        return len(self._indices)

    def name_of(self, index: int) -> str:
        """What the table says of one template."""
        return _NAMES[self._severities[index]]

    def shown(self, detail: Detail) -> list[ShownItem]:
        if detail not in self._shown:
            self._shown[detail] = self._as_many_as_fit(detail)
        return self._shown[detail]

    def remarks(self, detail: Detail) -> list[str]:
        count = len(self.shown(detail))
        if count == len(self):
            return []
        return [f"`problems` has {count} of {len(self):,} kinds; the table marks all."]

    def _as_many_as_fit(self, detail: Detail) -> list[ShownItem]:
        room = math.inf
        if detail.chars is not None:
            room = _BARE_BYTES if detail.is_bare else _BYTES
            detail = replace(detail, chars=max(detail.chars, _LEAST_CHARS))
        problems: list[ShownItem] = []
        for index in self._indices:
            problem = self._view.example(index, detail)
            room -= size_of(problem)
            if room < 0 and problems:
                break
            problems.append(problem)
        return problems
