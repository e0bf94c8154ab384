"""Which items of two versions are the same, and which of those have moved."""

import bisect
import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

_MOST_PAIRS = 100_000_000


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


def align(new: Sequence[Hashable], old: Sequence[Hashable], *, moves_in_blocks: bool = False) -> Alignment:
    """Pair equal items, so that as many as possible are in order.

    With `moves_in_blocks`, an item that a version has more than once, such as a brace, moves only with its neighbours.
    """
    numbers: dict[Hashable, int] = {}
    new_items, old_items = ([numbers.setdefault(item, len(numbers)) for item in items] for items in (new, old))
    in_place = dict(_in_order(new_items, old_items, 0, 0))
    placed = set(in_place.values())
    free: defaultdict[int, deque[int]] = defaultdict(deque)
    for position, item in enumerate(old_items):
        if position not in placed:
            free[item].append(position)

    moved: dict[int, int] = {}
    if moves_in_blocks:
        moved = _moved_blocks(new_items, old_items, in_place)
    else:
        for position, item in enumerate(new_items):
            if position not in in_place and free.get(item):
                moved[position] = free[item].popleft()
    placed.update(moved.values())
    only_new = [position for position in range(len(new)) if position not in in_place and position not in moved]
    return Alignment(in_place, moved, only_new, [position for position in range(len(old)) if position not in placed])


def _in_order(new: list[int], old: list[int], new_start: int, old_start: int) -> Iterator[tuple[int, int]]:
    """The longest common subsequence. Long versions are first cut at items that each has once, as by patience diff."""
    if len(new) * len(old) <= _MOST_PAIRS:
        for block in LCSseq.editops(new, old).as_matching_blocks():
            yield from zip(
                range(new_start + block.a, new_start + block.a + block.size), itertools.count(old_start + block.b)
            )
        return
    anchors = _ascending(_unique_pairs(new, old))
    if not anchors:
        anchors = _middle_pair(new, old)
    if not anchors:
        return
    new_done = 0
    old_done = 0
    for new_anchor, old_anchor in [*anchors, (len(new), len(old))]:
        if new_done < new_anchor and old_done < old_anchor:
            yield from _in_order(
                new[new_done:new_anchor], old[old_done:old_anchor], new_start + new_done, old_start + old_done
            )
        if new_anchor < len(new):
            yield new_start + new_anchor, old_start + old_anchor
        new_done = new_anchor + 1
        old_done = old_anchor + 1


def _unique_pairs(new: list[int], old: list[int]) -> list[tuple[int, int]]:
    in_new = Counter(new)
    in_old = Counter(old)
    old_positions = {item: position for position, item in enumerate(old) if in_old[item] == 1 and in_new[item] == 1}
    return [(position, old_positions[item]) for position, item in enumerate(new) if item in old_positions]


def _middle_pair(new: list[int], old: list[int]) -> list[tuple[int, int]]:
    """Where nothing is unique: the middle item that both have, with its occurrence that is as far from the start."""
    in_old = set(old)
    shared = [position for position, item in enumerate(new) if item in in_old]
    if not shared:
        return []
    middle = shared[len(shared) // 2]
    occurrences = (position for position, item in enumerate(old) if item == new[middle])
    return [(middle, min(occurrences, key=lambda position: abs(position - middle)))]


def _ascending(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most of these pairs whose old positions ascend."""
    ends: list[int] = []
    lengths: list[int] = []
    for _, old_position in pairs:
        lengths.append(bisect.bisect_left(ends, old_position))
        ends[lengths[-1] : lengths[-1] + 1] = [old_position]
    chosen: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]


def _moved_blocks(new: list[int], old: list[int], in_place: dict[int, int]) -> dict[int, int]:
    moved = {one: other for one, other in _unique_pairs(new, old) if one not in in_place}
    taken = {*in_place.values(), *moved.values()}
    for (start, old_start), step in itertools.product(list(moved.items()), (1, -1)):
        one, other = start + step, old_start + step
        while 0 <= one < len(new) and 0 <= other < len(old) and new[one] == old[other]:
            if one in in_place or one in moved or other in taken:
                break
            moved[one] = other
            taken.add(other)
            one, other = one + step, other + step
    return dict(sorted(moved.items()))
