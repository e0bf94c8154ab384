"""Among the items that only one version has, which new one is a revision of which old one."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....maths.vectors import CancelCheck, rounded
from ..linkage.candidates import Nominator
from ..linkage.spelling import Spelling, plain

_CANDIDATES = 6
_NEIGHBOURS = 2
_LEAST_IN_PLACE = 0.4
"""The likeness at which an item counts as changed, and not as replaced, where it stands in the old one's place."""
_LEAST_ELSEWHERE = 0.68
_SURE_OVERLAP = 0.5
"""An item in the old one's place that keeps so much of its words is its revision, whatever it means now."""


class Unpaired(NamedTuple):
    """The items that only one version has."""

    wordings: list[tuple[str, ...]]
    vectors: np.ndarray
    gaps: np.ndarray
    """For each, between which unchanged items it stands. It ascends."""


class Revision(NamedTuple):
    """A new item and the old one that it was made from, by their positions among the unpaired."""

    new: int
    old: int
    score: float
    """Their cosine in ten-thousandths."""


class Rarity:
    """How much each word tells items apart."""

    def __init__(self, wordings: Sequence[tuple[str, ...]]) -> None:
        counts = Counter(itertools.chain.from_iterable(map(set, wordings)))
        self._weights = {word: 1 + math.log(len(wordings) / count) for word, count in counts.items()}

    def overlap(self, first: tuple[str, ...], second: tuple[str, ...]) -> float:
        """From 0 to 1: the weighted share of words that two items have in common."""
        first_words = set(first)
        second_words = set(second)
        total = self._weight_of(first_words) + self._weight_of(second_words)
        return 2 * self._weight_of(first_words & second_words) / max(total, 1)

    def _weight_of(self, words: set[str]) -> float:
        # An exact sum, since a set's order differs from one process to the next.
        return math.fsum(map(self._weights.__getitem__, words))


def find_revisions(new: Unpaired, old: Unpaired, rarity: Rarity, check_cancelled: CancelCheck) -> list[Revision]:
    """Pair items one to one, the most alike first."""
    offers: list[tuple[float, Revision]] = []
    for row, candidates in enumerate(_candidates(new, old, check_cancelled)):
        check_cancelled()
        scores = rounded(old.vectors[candidates] @ new.vectors[row])
        for column, score in zip(candidates, scores.tolist(), strict=True):
            overlap = rarity.overlap(new.wordings[row], old.wordings[column])
            is_in_place = new.gaps[row] == old.gaps[column]
            margin = _margin(overlap, score / 10_000, is_in_place=is_in_place)
            are_figures = _is_a_figure(new.wordings[row]) and _is_a_figure(old.wordings[column])
            if margin >= 0 or (is_in_place and are_figures):
                offers.append((margin, Revision(row, column, score)))

    revisions: dict[int, Revision] = {}
    taken: set[int] = set()
    for _, revision in sorted(offers, key=lambda offer: -offer[0]):
        if revision.new not in revisions and revision.old not in taken:
            revisions[revision.new] = revision
            taken.add(revision.old)
    return list(revisions.values())


def revisions_by_key(
    new_keys: list[str], old_keys: list[str], new_vectors: np.ndarray, old_vectors: np.ndarray
) -> list[Revision]:
    """Pair the rows that have the same id, whatever else they say."""
    old_rows = {key: row for row, key in enumerate(old_keys)}
    revisions: list[Revision] = []
    for new_row, key in enumerate(new_keys):
        if key in old_rows:
            old_row = old_rows[key]
            score = rounded(new_vectors[new_row] @ old_vectors[old_row])
            revisions.append(Revision(new_row, old_row, float(score)))
    return revisions


def _is_a_figure(wording: tuple[str, ...]) -> bool:
    """Whether an item is one number, of which a revision keeps nothing."""
    return len(wording) == 1 and wording[0][-1].isdigit()


def _margin(overlap: float, cosine: float, *, is_in_place: bool) -> float:
    """By how much two items are more alike than a revision must be."""
    likeness = (overlap + cosine) / 2
    if not is_in_place:
        return likeness - _LEAST_ELSEWHERE
    if overlap >= _SURE_OVERLAP:
        return max(likeness - _LEAST_IN_PLACE, 0)
    return likeness - _LEAST_IN_PLACE


def _candidates(new: Unpaired, old: Unpaired, check_cancelled: CancelCheck) -> list[list[int]]:
    """For each new item, the old ones that are most like it, and those that stand nearest to its place."""
    spelling = Spelling(
        *([plain(" ".join(words)) for words in own.wordings] for own in (new, old)), check_cancelled=check_cancelled
    )
    rows = np.arange(len(new.wordings))
    alike = Nominator(new.vectors, old.vectors, spelling, check_cancelled).nominate(rows, _CANDIDATES)
    ranks_in_gap = rows - np.searchsorted(new.gaps, new.gaps)
    opposite = np.searchsorted(old.gaps, new.gaps) + ranks_in_gap
    steps = np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)
    nearby = np.clip(opposite[:, None] + steps, 0, len(old.wordings) - 1)
    return [sorted(set(row)) for row in np.hstack([alike.partners, nearby]).tolist()]
