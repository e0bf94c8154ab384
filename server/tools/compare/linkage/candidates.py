"""For each text of one list, the few of the other that could be its partner."""

from typing import NamedTuple

import numpy as np

from ....maths.vectors import CancelCheck, rounded
from .spelling import Spelling

_BY_MEANING = 3
"""So many candidates are the closest in meaning, however they are spelled."""
_SPELLING_WEIGHT = 3
"""Against 1 for meaning. It only nominates: the weight of the choice follows the lists."""
_BLOCK_SCORES = 1 << 22
_MOST_BLOCK_ROWS = 512
_SCORES_IN_CACHE = 1 << 17


class Candidates(NamedTuple):
    """Arrays with a row for each text and a column for each of its candidates. The first is the closest in meaning."""

    partners: np.ndarray
    """Positions in the second list."""
    scores: np.ndarray
    """Cosines in ten-thousandths."""
    spelling: np.ndarray

    @property
    def meaning(self) -> np.ndarray:
        return self.scores / 10_000

    @property
    def likeness(self) -> np.ndarray:
        return (self.meaning + _SPELLING_WEIGHT * self.spelling) / (1 + _SPELLING_WEIGHT)

    def likeliest(self, count: int) -> np.ndarray:
        """The columns of each row's best candidates by likeness, the best first."""
        return np.argsort(-self.likeness, axis=1, kind="stable")[:, :count]

    def at(self, columns: np.ndarray) -> "Candidates":
        """Some of each row's candidates, in that order."""
        return Candidates(*(np.take_along_axis(array, columns, axis=1) for array in self))

    def first_few(self, count: int) -> "Candidates":
        return Candidates(*(array[:, :count] for array in self))


class Nominator:
    """Finds the candidates among all of the second list, or among some of it."""

    def __init__(self, first: np.ndarray, second: np.ndarray, spelling: Spelling, check_cancelled: CancelCheck) -> None:
        self._first = first
        self._second = second
        self._spelling = spelling
        self._check_cancelled = check_cancelled

    def nominate(self, rows: np.ndarray, count: int, among: np.ndarray | None = None) -> Candidates:
        """`count` candidates for each of these texts, or as many as there are."""
        columns = np.arange(len(self._second)) if among is None else among
        vectors = self._second if among is None else self._second[among]
        count = min(count, len(columns))
        step = np.clip(_BLOCK_SCORES // len(self._second), 1, _MOST_BLOCK_ROWS)
        blocks: list[Candidates] = []
        for start in range(0, len(rows), step):
            self._check_cancelled()
            block_rows = rows[start : start + step]
            cosines = self._first[block_rows] @ vectors.T
            rare = self._spelling.by_rare_grams(block_rows)
            if among is not None:
                rare = rare[:, among]
            chosen = _best_columns(cosines, rare, count)
            partners = columns[chosen]
            spelling = np.take_along_axis(rare, chosen, axis=1)
            spelling += self._spelling.by_common_grams(block_rows, partners)
            scores = rounded(np.take_along_axis(cosines, chosen, axis=1))
            blocks.append(Candidates(partners, scores, spelling))
        return Candidates(*map(np.concatenate, zip(*blocks, strict=True)))


def _best_columns(cosines: np.ndarray, spelling: np.ndarray, count: int) -> np.ndarray:
    """In each row, the best columns by meaning, and then the best of the rest by both. Ties go to the lower."""
    columns = np.empty((len(cosines), count), np.intp)
    # Passes over a few rows that stay in the CPU's cache take less time than one partition.
    step = max(1, _SCORES_IN_CACHE // cosines.shape[1])
    for start in range(0, len(cosines), step):
        part = slice(start, start + step)
        scores = rounded(cosines[part])
        rows = np.arange(len(scores))
        for rank in range(count):
            if rank == _BY_MEANING:
                scores += _SPELLING_WEIGHT * 10_000 * spelling[part]
            best = scores.argmax(axis=1)
            scores[rows, best] = -np.inf
            columns[part, rank] = best
    return columns
