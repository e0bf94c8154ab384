"""The values of `by`, as numbers."""

import numpy as np

from ...answers.view import View
from ...items.source import Chunk


class ByValues:
    """Those of the sample. One more number stands for any other value, and one for items that `where` leaves out."""

    def __init__(self, view: View, sample: Chunk) -> None:
        """It blocks."""
        self._view = view
        values = view.of(sample, counts_by=True).by_values if view.by else []
        self._numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
        self.outside = len(self._numbers) + 1
        self.count = self.outside + 1

    def number_of(self, value: str) -> int:
        return self._numbers.get(value, len(self._numbers))

    def of(self, chunk: Chunk) -> np.ndarray:
        """The number at each offset. It blocks."""
        if not self._view.by:
            return np.zeros(len(chunk.indices), np.intp)
        return np.array(list(map(self.number_of, self._view.of(chunk, counts_by=True).by_values)), np.intp)
