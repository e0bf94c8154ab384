"""The changes between two versions, in the order in which a reader meets them."""

import bisect
from collections.abc import Sequence
from typing import Literal, NamedTuple

from .alignment import Alignment
from .revisions import Revision

ChangeKind = Literal["changed", "added", "removed", "moved"]

_LEAST_REORDERED_ROWS = 4
_REORDERED_SHARE = 0.1


class Change(NamedTuple):
    """One thing that differs. Items are given by their positions in the new and the old version."""

    kind: ChangeKind
    new: int | None
    old: int | None
    score: float | None = None
    """The cosine of a changed item with the old one, in ten-thousandths."""
    has_moved_too: bool = False


def is_reordered(alignment: Alignment) -> bool:
    """Whether so many rows have moved that the table was sorted anew, and no single move is news."""
    same = len(alignment.in_place) + len(alignment.moved)
    return len(alignment.moved) >= max(_LEAST_REORDERED_ROWS, _REORDERED_SHARE * same)


def list_changes(alignment: Alignment, revisions: Sequence[Revision], *, lists_moves: bool) -> list[Change]:
    """`revisions` count through the alignment's `only_new` and `only_old`."""
    new_gaps = alignment.new_gaps()
    old_gaps = alignment.old_gaps()
    added = set(alignment.only_new)
    removed = set(alignment.only_old)
    landmarks = {old: new for new, old in alignment.in_place.items()}
    changes: list[Change] = []
    for revision in revisions:
        new = alignment.only_new[revision.new]
        old = alignment.only_old[revision.old]
        is_in_place = bool(new_gaps[revision.new] == old_gaps[revision.old])
        changes.append(Change("changed", new, old, revision.score, lists_moves and not is_in_place))
        added.remove(new)
        removed.remove(old)
        if is_in_place:
            landmarks[old] = new
    changes += [Change("added", new, None) for new in added]
    changes += [Change("removed", None, old) for old in removed]
    if lists_moves:
        changes += [Change("moved", new, old) for new, old in alignment.moved.items()]
    return _in_order(changes, landmarks)


def _in_order(changes: list[Change], landmarks: dict[int, int]) -> list[Change]:
    """In the new version's order. `landmarks` leads from the old items that stayed to their new positions."""
    stayed = sorted(landmarks)

    def position(change: Change) -> tuple[int, int]:
        if change.new is not None:
            return change.new, -1
        assert change.old is not None
        # What was removed follows the last item before it that stayed.
        before = bisect.bisect(stayed, change.old)
        new = landmarks[stayed[before - 1]] if before else -1
        return new, change.old

    return sorted(changes, key=position)
