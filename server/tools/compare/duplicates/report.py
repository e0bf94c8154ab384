"""The reports of compare_texts for one list."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....answers.answer import Accuracy, Body
from ....answers.detail import Detail, lower
from ....answers.report import ItemTableReport
from ....answers.table import AddedColumns, Cell, csv_lines
from ....answers.view import View, items_field
from ....items.source import Chunk
from ....maths.pairs import Comparison
from ....maths.repeats import Pair, Repeats
from ....maths.vectors import shown
from .. import text_form
from ..answer import CompareAnswer, CutOff, DuplicateDetails, OneListBody, ShownPair
from ..differences import Differ

_BRIEF_PAIRS = 3
_LEAST_PAIRS = 3
_LEAST_MEMBERS = 10
_LEAST_DESCRIBED_MEMBERS = 2
_PAIRS_AT_ONCE = 2000


class Extremes(NamedTuple):
    """What only comparing every pair shows."""

    comparison: Comparison
    matrix: list[list[float]]
    """Of all items, if they are few."""


class OneList(ItemTableReport):
    """What both reports have in common. A `Pair` counts through `indices`, the items that were compared."""

    brief_bytes = 2000
    partner_column: str
    """In the table."""

    def __init__(
        self, view: View, indices: np.ndarray | range, extremes: Extremes | None, length: int, *, complete: bool
    ) -> None:
        super().__init__(view, 0 if view.brief else length, complete=complete)
        self.has_matrix = bool(extremes and extremes.matrix) and not view.brief
        self.confidence: np.ndarray | None = None
        """Of each repeat, if they were decided."""
        self._indices = indices
        self._differ = Differ()

    @abstractmethod
    def listed_pairs(self) -> list[ShownPair]:
        """Those that the HTML page shows."""

    def as_text(self, answer: CompareAnswer) -> Iterator[str]:
        return text_form.one_list(answer, self.view)

    def notes(self, detail: Detail) -> list[str]:
        if self.view.brief or (self.has_matrix and detail.has_matrix):
            return []
        return ["`matrix` is left out, as it does not fit."]

    @abstractmethod
    def _pairs_ending_in(self, chunk: Chunk) -> list[Pair]:
        """For the table: the pairs whose later item is in a chunk. Of two for one item, the last counts."""

    def added_columns(self, part: View) -> AddedColumns:
        # What was set aside stays in the table, as a row to keep.
        offsets = np.arange(len(part.corpus)) if self.complete else np.asarray(self._indices)
        pairs = self._pairs_ending_in(part.chunk)
        of_pairs = self._showing(pairs)
        name = self.partner_column
        varying = ["path"] if part.source.has_several_files else []
        with_items = [document for document in part.corpus.documents if document.texts]
        if len({sheet for document in with_items for sheet in document.places.get("sheet", [None])}) > 1:
            varying.append("sheet")
        names = [name, *(f"{name}_{field}" for field in varying), "score", "differs"]
        names += [] if self.confidence is None else ["confidence"]
        rows: list[Sequence[Cell]] = [[None] * len(names)] * len(part.corpus)
        for pair in pairs:
            kept, repeat = self._items_of(pair)
            place = of_pairs.place(kept)
            number = of_pairs.corpus.shown_row(of_pairs.chunk.offset_of(kept)) or place.get("line", kept)
            differs = "; ".join(self._differs(pair, of_pairs))
            confidence = [] if self.confidence is None else [float(self.confidence[pair.b])]
            rows[part.chunk.offset_of(repeat)] = [
                number,
                *map(place.get, varying),
                shown(pair.score),
                differs,
                *confidence,
            ]
        columns = {name: [rows[offset][column] for offset in offsets.tolist()] for column, name in enumerate(names)}
        # Otherwise a row's number is its place in the table.
        if (varying or part.source.is_narrowed) and any("row" in document.places for document in with_items):
            columns = {"row": list(map(part.corpus.shown_row, offsets.tolist())), **columns}
        return AddedColumns(offsets, columns)

    def _extreme_fields(self, extremes: Extremes, detail: Detail) -> OneListBody:
        body = OneListBody()
        if extremes.matrix and detail.has_matrix:
            body["matrix"] = extremes.matrix
        body["most_similar"] = self._by_index(extremes.comparison.closest[0])
        body["least_similar"] = self._by_index(extremes.comparison.furthest)
        body["odd_one_out"] = int(self._indices[extremes.comparison.odd_one_out])
        return body

    def _described(self, comparison: Comparison, members: list[int], pairs: list[Pair], detail: Detail) -> Body:
        """A description of every item that the body points at."""
        pointed = [int(self._indices[comparison.odd_one_out]), *members]
        for pair in (*pairs, comparison.closest[0], comparison.furthest):
            pointed += self._items_of(pair)
        return items_field(self.view.describe(pointed, detail))

    def _items_of(self, pair: Pair) -> tuple[int, int]:
        return int(self._indices[pair.a]), int(self._indices[pair.b])

    def _showing(self, pairs: list[Pair]) -> View:
        return self.view.showing(index for pair in pairs for index in self._items_of(pair))

    def _differs(self, pair: Pair, view: View) -> list[str]:
        return self._differ(*map(view.text, self._items_of(pair)))

    def _by_index(self, pair: Pair) -> ShownPair:
        a, b = self._items_of(pair)
        shown_pair = ShownPair(a=a, b=b, score=shown(pair.score))
        if self.confidence is not None:
            shown_pair["confidence"] = float(self.confidence[pair.b])
        return shown_pair

    def _shown_pair(self, pair: Pair, detail: Detail) -> ShownPair:
        shown_pair: ShownPair = {**self._by_index(pair), "differs": self._differs(pair, self.view)}
        if self.view.brief:
            shown_pair["a"], shown_pair["b"] = (self.view.example(index, detail) for index in self._items_of(pair))
        return shown_pair


class ClosePairs(OneList):
    """The closest pairs, and what a few cut-offs would do."""

    main = "pairs"
    partner_column = "similar_to"

    def __init__(self, view: View, indices: np.ndarray, extremes: Extremes, *, complete: bool) -> None:
        super().__init__(view, indices, extremes, len(extremes.comparison.closest), complete=complete)
        self._extremes = extremes
        self._closest = extremes.comparison.closest
        self._previews = extremes.comparison.previews

    def entry(self, n: int, detail: Detail) -> ShownPair:
        return self._shown_pair(self._closest[n], detail)

    def body(self, page: range, detail: Detail) -> OneListBody:
        if self.view.brief:
            # Where a cut-off has a weakest pair, that is example enough.
            count = 1 if self._previews[-1].count else lower(detail.highlights, _BRIEF_PAIRS)
            return {
                "cut_offs": [self._cut_off(repeats, detail) for repeats in self._previews],
                "pairs": [self._shown_pair(pair, detail) for pair in self._closest[:count]],
            }
        pairs = self._closest[page.start : page.stop]
        body = self._extreme_fields(self._extremes, detail)
        body["pairs"] = [self._shown_pair(pair, detail) for pair in pairs]
        previews = [repeats for repeats in self._previews if repeats.count]
        if previews and not detail.is_bare:
            body["cut_offs"] = [self._cut_off(repeats, detail) for repeats in previews]
            pairs = [repeats.pairs(1)[0] for repeats in previews] + pairs
        return {**body, **self._described(self._extremes.comparison, [], pairs, detail)}

    def as_csv(self, answer: CompareAnswer, notes: list[str]) -> Iterator[str]:
        if self.view.brief:
            return self.table(notes)
        return csv_lines([text_form.pair_row(pair, self.view) for pair in answer.get("pairs", [])])

    def listed_pairs(self) -> list[ShownPair]:
        """The closest pairs, and those of the loosest cut-off."""
        return [self._by_index(pair) for pair in dict.fromkeys(self._closest + self._previews[-1].pairs())]

    def _pairs_ending_in(self, chunk: Chunk) -> list[Pair]:
        return self._closest[::-1]

    def _cut_off(self, repeats: Repeats, detail: Detail) -> CutOff:
        """A cut-off with the least alike pair that it would merge, since that shows whether it is safe."""
        cut_off = CutOff(duplicates_above=repeats.cut_off, would_go=repeats.count)
        if repeats.count:
            cut_off["weakest"] = self._shown_pair(repeats.pairs(1)[0], detail)
        return cut_off


class Duplicates(OneList):
    """The groups of items that repeat each other. Making it blocks."""

    main = "duplicates"
    partner_column = "duplicate_of"

    def __init__(
        self,
        view: View,
        indices: np.ndarray | range,
        repeats: Repeats,
        extremes: Extremes | None,
        confidence: np.ndarray | None = None,
        *,
        complete: bool,
    ) -> None:
        self._groups = [[int(indices[position]) for position in group] for group in repeats.groups()]
        super().__init__(view, indices, extremes, len(self._groups), complete=complete)
        self.has_table = bool(self.files)
        self.confidence = confidence
        self.cut = repeats.cut_off
        self.accuracy: Accuracy | None = None
        self._repeats = repeats
        self._extremes = None if view.brief else extremes
        self._details: dict[int, DuplicateDetails] = {}
        self._differing = self._differing_pairs() if view.brief and confidence is None else []
        self._weakest = repeats.pairs(_BRIEF_PAIRS)
        if confidence is not None:
            self._weakest = sorted(repeats.pairs(), key=lambda pair: confidence[pair.b])[:_BRIEF_PAIRS]
        self.view = self._showing(self._differing[:_BRIEF_PAIRS] + self._weakest)

    def entry(self, n: int, detail: Detail) -> list[int]:
        return self._groups[n][: detail.inner_limit(_LEAST_MEMBERS)]

    def every_entry(self) -> Iterator[list[int]]:
        return iter(self._groups)

    def body(self, page: range, detail: Detail) -> OneListBody:
        if self.confidence is not None:
            return self._decided_body(page, detail)
        if self._extremes is None:
            count = lower(detail.highlights, _BRIEF_PAIRS)
            weakest = dict.fromkeys(self._differing[:count] + self._weakest[:count])
            return {
                "would_go": self._repeats.count,
                "groups": len(self._groups),
                "differing": len(self._differing),
                "weakest": [self._shown_pair(pair, detail) for pair in weakest],
            }
        pairs = _pairs_beside(self._extremes, detail)
        body = self._extreme_fields(self._extremes, detail)
        body["duplicates"] = [self.entry(n, detail) for n in page]
        body["duplicate_details"] = [self._group_details(n) for n in page]
        body["pairs"] = [self._shown_pair(pair, detail) for pair in pairs]
        if not detail.is_bare:
            body["would_go"] = self._repeats.count
        limit = detail.inner_limit(_LEAST_DESCRIBED_MEMBERS)
        members = [index for n in page for index in self._groups[n][:limit]]
        return {**body, **self._described(self._extremes.comparison, members, pairs, detail)}

    def notes(self, detail: Detail) -> list[str]:
        notes = super().notes(detail) if self.confidence is None else []
        members = detail.inner_limit(_LEAST_MEMBERS)
        if members and self.length and len(self._groups[0]) > members:
            notes.append(f"A group shows at most {members} members; duplicate_details has its size.")
        if self._extremes is None:
            notes.append("In the table, keep the rows whose duplicate_of is empty.")
            if self._differing:
                notes.append(
                    "Rows with something in `differs` are no true copies: keep them too, unless that does not matter."
                )
            return notes
        pairs = len(_pairs_beside(self._extremes, detail))
        if pairs < len(self._extremes.comparison.closest):
            notes.append(f"Only {pairs} `pairs` are shown; leave out duplicates_above for all.")
        return notes

    def as_csv(self, answer: CompareAnswer, notes: list[str]) -> Iterator[str]:
        if self.view.brief or self.confidence is not None:
            return self.table(notes)
        return csv_lines(text_form.duplicate_rows(answer, self.view))

    def listed_pairs(self) -> list[ShownPair]:
        return [self._by_index(pair) for pair in self._repeats.pairs()]

    def _pairs_ending_in(self, chunk: Chunk) -> list[Pair]:
        if isinstance(self._indices, range):
            return self._repeats.pairs_of(chunk.indices)
        return self._repeats.pairs()

    def _decided_body(self, page: range, detail: Detail) -> OneListBody:
        weakest = self._weakest[: detail.highlights]
        body = OneListBody(would_go=self._repeats.count, groups=len(self._groups), min_confidence=self._repeats.cut_off)
        body["weakest"] = [self._shown_pair(pair, detail) for pair in weakest]
        if self.accuracy:
            body["accuracy"] = self.accuracy
        if self.view.brief:
            return body
        body["duplicates"] = [self.entry(n, detail) for n in page]
        body["duplicate_details"] = [self._group_details(n) for n in page]
        members = [index for n in page for index in self._groups[n][: detail.inner_limit(_LEAST_DESCRIBED_MEMBERS)]]
        members += [index for pair in weakest for index in self._items_of(pair)]
        return {**body, **items_field(self.view.describe(members, detail))}

    def _differing_pairs(self) -> list[Pair]:
        """The repeats that are no true copies, the least alike first."""
        pairs = self._repeats.pairs()
        differing: list[Pair] = []
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some_pairs = pairs[start : start + _PAIRS_AT_ONCE]
            view = self._showing(some_pairs)
            differing += [pair for pair in some_pairs if self._differs(pair, view)]
        return differing

    def _group_details(self, n: int) -> DuplicateDetails:
        if n not in self._details:
            first, *others = map(self.view.text, self._groups[n])
            # One member that is no true copy is enough to stop a merge.
            differs = next(filter(None, (self._differ(first, other) for other in others)), [])
            self._details[n] = DuplicateDetails(size=len(self._groups[n]), differs=differs)
        return self._details[n]


def _pairs_beside(extremes: Extremes, detail: Detail) -> list[Pair]:
    """The closest pairs that an answer shows beside its duplicates."""
    pairs = extremes.comparison.closest[: detail.inner_limit(_LEAST_PAIRS)]
    return pairs[: detail.highlights]
