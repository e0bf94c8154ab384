"""The kinds of event in a log that tell of trouble."""

import math
from dataclasses import replace

import numpy as np

from ...answers.answer import ShownItem, size_of
from ...answers.detail import Detail
from ...answers.view import View
from ...items.corpus import Corpus
from ...readers.logs.levels import severity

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

    def notes(self, detail: Detail) -> list[str]:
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


def severities_of(corpus: Corpus) -> np.ndarray | None:
    """The severity of each item, if the items are templates."""
    if corpus.counts is None:
        return None
    templates = [corpus.place(index).get("template", "") for index in range(len(corpus))]
    return np.array([severity(template) for template in templates])
