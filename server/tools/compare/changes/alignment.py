"""Which items of two versions are the same, and which of those have moved."""

import bisect
from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

_MOST_PAIRS = 2_000_000


class Alignment(NamedTuple):
    """Items by their positions. Each dictionary leads from the new version to the old."""

    in_place: dict[int, int]
    """The same, and in the same order. It ascends."""
    moved: dict[int, int]
    only_new: list[int]
    only_old: list[int]

    def new_gaps(self) -> np.ndarray:
        """For each of `only_new`, how many items that are in place stand before it."""
        return np.searchsorted(list(self.in_place), self.only_new)

    def old_gaps(self) -> np.ndarray:
        return np.searchsorted(list(self.in_place.values()), self.only_old)


def align(new: Sequence[Hashable], old: Sequence[Hashable]) -> Alignment:
    """Pair equal items, so that as many as possible are in order."""
    in_place = _longest_common_subsequence(new, old)
    placed = set(in_place.values())
    free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for position, item in enumerate(old):
        if position not in placed:
            free[item].append(position)

    moved: dict[int, int] = {}
    only_new: list[int] = []
    for position, item in enumerate(new):
        if position in in_place:
            continue
        if free.get(item):
            moved[position] = free[item].popleft()
        else:
            only_new.append(position)
    only_old = sorted(position for positions in free.values() for position in positions)
    return Alignment(in_place, moved, only_new, only_old)


class _Link(NamedTuple):
    """The last pair of a common subsequence."""

    new: int
    old: int
    previous: "_Link | None"


def _longest_common_subsequence(new: Sequence[Hashable], old: Sequence[Hashable]) -> dict[int, int]:
    """After Hunt and Szymanski (1977). Unlike difflib, it stays quick on long versions with many edits."""
    occurrences: defaultdict[Hashable, list[int]] = defaultdict(list)
    for position, item in enumerate(old):
        occurrences[item].append(position)
    # The n-th occurrence of a much repeated item is tried only against those near the n-th.
    reach = _MOST_PAIRS // (2 * len(new) + 1)
    seen: defaultdict[Hashable, int] = defaultdict(int)

    # For each length, the common subsequence that ends earliest in the old version.
    ends: list[int] = []
    links: list[_Link] = []
    for position, item in enumerate(new):
        nearby = occurrences[item][max(0, seen[item] - reach) : seen[item] + reach + 1]
        seen[item] += 1
        for old_position in reversed(nearby):
            length = bisect.bisect_left(ends, old_position)
            if length < len(ends) and ends[length] == old_position:
                continue
            previous = links[length - 1] if length else None
            ends[length : length + 1] = [old_position]
            links[length : length + 1] = [_Link(position, old_position, previous)]

    pairs: list[tuple[int, int]] = []
    link = links[-1] if links else None
    while link:
        pairs.append((link.new, link.old))
        link = link.previous
    return dict(reversed(pairs))
