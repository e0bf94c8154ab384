"""The pages of compare_texts: matches, duplicates and changes."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ..answers.view import View
from ..maths.vectors import CancelCheck
from .data import PagePair, PairContent, PairKind
from .listing import choose_rows, listing_of, users_table


class Pairing(NamedTuple):
    """All the pairs of a report. So far, `left` and `right` of each are the indices of its items."""

    kind: PairKind
    left_view: View
    right_view: View
    pairs: list[PagePair]
    details: Callable[[int], PagePair]
    """The further fields of the pair at a position. They take time, so only the pairs on the page get them."""
    counts: dict[str, int]
    cut: float = 0


def pairs_content(pairing_of: Callable[[], Pairing], check_cancelled: CancelCheck, notes: list[str]) -> PairContent:
    """`notes` hears of what the page leaves out."""
    pairing = pairing_of()
    total = len(pairing.pairs)
    positions: list[int] = choose_rows(total).tolist()
    if len(positions) < total:
        notes.append(f"The page shows a sample of {len(positions):,} of the {total:,} pairs. Its counts are of all.")
    pairs: list[PagePair] = []
    for position in positions:
        check_cancelled()
        pairs.append(pairing.pairs[position] | pairing.details(position))
    left_out = sorted(set(range(total)).difference(positions))
    left_indices = _number_rows(pairs, "left")
    right_indices = _number_rows(pairs, "right")
    table = None
    if pairing.kind != "changes":
        table = users_table(pairing.left_view, None) if not left_out else None
        notes += [] if table else ["The table is too large for the page to save it whole. It saves the pairs."]
    return PairContent(
        kind=pairing.kind,
        total=(pairing.right_view if pairing.kind == "changes" else pairing.left_view).source.count,
        left=listing_of(pairing.left_view, left_indices, notes),
        right=listing_of(pairing.right_view, right_indices, notes),
        pairs=pairs,
        unshown=[pairing.pairs[position].get("sureness") for position in left_out],
        counts=pairing.counts,
        cut=pairing.cut,
        table=table,
        right_table=users_table(pairing.right_view, right_indices) if table and pairing.kind == "matches" else None,
    )


def _number_rows(pairs: list[PagePair], side: Literal["left", "right"]) -> list[int]:
    """Replace one side's indices by rows of a listing. Returns the index of each row."""
    row_of_index: dict[int, int] = {}
    for pair in pairs:
        index = pair.get(side)
        if index is not None:
            pair[side] = row_of_index.setdefault(index, len(row_of_index))
    return list(row_of_index)
