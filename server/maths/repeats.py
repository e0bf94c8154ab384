"""Which texts repeat an earlier one, at one cut-off."""

from typing import NamedTuple

import numpy as np

from .vectors import in_ten_thousandths, top

_NOBODY = -1


class Pair(NamedTuple):
    """Two texts by their positions, the earlier first."""

    a: int
    b: int
    score: float
    """Their cosine in ten-thousandths."""


class Repeats:
    """The repeats at one cut-off. A text that is kept takes every later one that reaches it, so nothing chains."""

    def __init__(self, cut_off: float, count: int) -> None:
        self.cut_off = cut_off
        self.least_score = in_ten_thousandths(cut_off)
        self.originals = np.full(count, _NOBODY)
        """For each text, the one that is kept in its place, or -1."""
        self.scores = np.zeros(count, np.float32)

    @property
    def count(self) -> int:
        return len(self._positions())

    def are_kept(self, texts: np.ndarray) -> np.ndarray:
        return self.originals[texts] == _NOBODY

    def keep(self, texts: np.ndarray) -> None:
        """These are no repeats, and have none."""
        self.originals[texts] = _NOBODY
        self.originals[np.isin(self.originals, texts)] = _NOBODY

    def take_from(self, block: np.ndarray, highest: np.ndarray, start: int) -> None:
        """Let each text that is kept take its repeats, unless an earlier text has them.

        The rows and the columns of `block` are the texts from `start` on. Only a later text has a score in a row,
        and `highest` has the maximum of each row.
        """
        originals = self.originals[start:]
        for row in np.flatnonzero(highest >= self.least_score).tolist():
            if originals[row] != _NOBODY:
                continue
            reaching = np.flatnonzero(block[row] >= self.least_score)
            taken = reaching[originals[reaching] == _NOBODY]
            originals[taken] = start + row
            self.scores[start + taken] = block[row, taken]

    def pairs(self, most: int | None = None) -> list[Pair]:
        """Each repeat as `b`, with the text that is kept as `a`. The least alike come first."""
        repeats = self._positions()
        weakest = top(-self.scores[repeats], most or len(repeats))
        return [self._pair(repeat) for repeat in repeats[weakest].tolist()]

    def pairs_of(self, texts: np.ndarray) -> list[Pair]:
        """The same, for those of some texts that are repeats, in their order."""
        return [self._pair(repeat) for repeat in texts[~self.are_kept(texts)].tolist()]

    def groups(self) -> list[list[int]]:
        """Each text that is kept, followed by its repeats. The largest group comes first."""
        groups: dict[int, list[int]] = {}
        for repeat in self._positions().tolist():
            original = int(self.originals[repeat])
            groups.setdefault(original, [original]).append(repeat)
        return sorted(groups.values(), key=lambda group: (-len(group), group[0]))

    def _positions(self) -> np.ndarray:
        return np.flatnonzero(self.originals != _NOBODY)

    def _pair(self, repeat: int) -> Pair:
        original = int(self.originals[repeat])
        return Pair(original, repeat, float(self.scores[repeat]))
