"""The pages of compare_texts: matches, duplicates and changes."""

from collections.abc import Callable
from typing import Literal, NamedTuple, cast

from ...semantics.differences import Differ
from ...semantics.vectors import Checkpoint, shown
from ..changes import Changed, EditedPart
from ..comparison import Compared
from ..detail import WHOLE
from ..matches import Matched
from ..view import View
from .data import MarkedPart, PagePair, PairContent
from .listing import choose_rows, listing_of


class _Pairing(NamedTuple):
    """All the pairs of a report. So far, `left` and `right` of each are the indices of its items."""

    kind: Literal["matches", "duplicates", "changes"]
    left_view: View
    right_view: View
    pairs: list[PagePair]
    details: Callable[[int], PagePair]
    """The further fields of the pair at a position. They take time, so only the pairs on the page get them."""
    counts: dict[str, int]


def pairs_content(report: Matched | Compared | Changed, notes: list[str], checkpoint: Checkpoint) -> PairContent:
    """`notes` hears of what the page leaves out."""
    pairing = _pairing_of(report)
    total = len(pairing.pairs)
    positions: list[int] = choose_rows(total).tolist()
    if len(positions) < total:
        notes.append(f"The page shows a sample of {len(positions):,} of the {total:,} pairs. Its counts are of all.")
    pairs: list[PagePair] = []
    for position in positions:
        checkpoint()
        pairs.append(pairing.pairs[position] | pairing.details(position))
    left_out = sorted(set(range(total)).difference(positions))
    left_indices = _number_rows(pairs, "left")
    right_indices = _number_rows(pairs, "right")
    return PairContent(
        kind=pairing.kind,
        total=len(report.corpus),
        left=listing_of(pairing.left_view, left_indices, notes),
        right=listing_of(pairing.right_view, right_indices, notes),
        pairs=pairs,
        unshown=[pairing.pairs[position].get("sureness") for position in left_out],
        counts=pairing.counts,
    )


def _number_rows(pairs: list[PagePair], side: Literal["left", "right"]) -> list[int]:
    """Replace one side's indices by rows of a listing. Returns the index of each row."""
    row_of_index: dict[int, int] = {}
    for pair in pairs:
        index = pair.get(side)
        if index is not None:
            pair[side] = row_of_index.setdefault(index, len(row_of_index))
    return list(row_of_index)


def _pairing_of(report: Matched | Compared | Changed) -> _Pairing:
    if isinstance(report, Matched):
        return _matches(report)
    if isinstance(report, Compared):
        return _duplicates(report)
    return _changes(report)


def _matches(report: Matched) -> _Pairing:
    pairs: list[PagePair] = []
    for position, index in enumerate(report.indices):
        partner = report.partner(position)
        if partner is None:
            pairs.append(PagePair(left=index))
        else:
            pairs.append(PagePair(left=index, right=partner, sureness=report.confidence(position)))

    def details(position: int) -> PagePair:
        entry = report.entry(position, WHOLE)
        return PagePair(score=entry["score"], differs=entry.get("differs", []))

    matched = sum("right" in pair for pair in pairs)
    counts = {"matched": matched, "unmatched": len(pairs) - matched}
    return _Pairing("matches", report.view, report.other, pairs, details, counts)


def _duplicates(report: Compared) -> _Pairing:
    listed = report.listed_pairs()
    items = [(cast(int, pair["a"]), cast(int, pair["b"])) for pair in listed]
    pairs: list[PagePair] = []
    for (earlier, later), pair in zip(items, listed, strict=True):
        pairs.append(PagePair(left=earlier, right=later, score=pair["score"], sureness=pair["score"]))
    differ = Differ()
    texts = report.corpus.texts

    def details(position: int) -> PagePair:
        earlier, later = items[position]
        return PagePair(differs=differ(texts[earlier], texts[later]))

    return _Pairing("duplicates", report.view, report.view, pairs, details, {"pairs": len(pairs)})


def _changes(report: Changed) -> _Pairing:
    pairs: list[PagePair] = []
    for change in report.changes:
        pair = PagePair(change=change.kind)
        if change.has_moved_too:
            pair["change"] = "changed and moved"
        if change.old is not None:
            pair["left"] = change.old
        if change.new is not None:
            pair["right"] = change.new
        if change.score is not None:
            pair["score"] = shown(change.score)
            pair["sureness"] = shown(change.score)
        pairs.append(pair)

    def details(position: int) -> PagePair:
        edited_parts = report.edited_parts(report.changes[position])
        parts = [_marked(part, is_cell=report.has_columns) for part in edited_parts]
        return PagePair(parts=parts, differs=report.entry(position, WHOLE)["differs"])

    counts = report.counts | {"the same": report.same}
    return _Pairing("changes", report.old_view, report.view, pairs, details, counts)


def _marked(part: EditedPart, *, is_cell: bool) -> MarkedPart:
    return MarkedPart(
        name=part.name if is_cell else None,
        left=_pieces(part.old, [edit.old for edit in part.edits]),
        right=_pieces(part.new, [edit.new for edit in part.edits]),
    )


def _pieces(text: str, edited: list[slice]) -> list[str]:
    """The text, split before and after each edited stretch."""
    pieces: list[str] = []
    done = 0
    for stretch in edited:
        start = max(done, stretch.start)
        stop = max(start, stretch.stop)
        pieces += [text[done:start], text[start:stop]]
        done = stop
    return [*pieces, text[done:]]
