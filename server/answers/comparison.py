"""The report of compare_texts for one list."""

from functools import cached_property

import numpy as np

from ..semantics.differences import Differ
from ..semantics.pairs import Comparison
from ..semantics.repeats import Pair, Repeats
from ..semantics.vectors import shown
from .detail import Detail, lower
from .report import Report
from .table import AddedColumns, Cells
from .types.compare import CutOff, DuplicateDetails, OneListBody, ShownPair
from .view import View, items_field

_BRIEF_PAIRS = 3
_LEAST_PAIRS = 3
_LEAST_MEMBERS = 10
_LEAST_DESCRIBED_MEMBERS = 2


class Compared(Report):
    """The closest pairs. With a cut-off, the groups of duplicates are the main list."""

    brief_bytes = 2000

    def __init__(
        self, view: View, indices: np.ndarray, comparison: Comparison, matrix: np.ndarray | None, *, complete: bool
    ) -> None:
        """`comparison` counts through `indices`, the items that were compared. `matrix` has all items."""
        self._indices: list[int] = indices.tolist()
        self._comparison = comparison
        self._repeats = comparison.asked
        self._differ = Differ()
        self._details: dict[int, DuplicateDetails] = {}
        self._groups: list[list[int]] = []
        self._matrix: list[list[float]] = []
        if matrix is not None:
            self._matrix = [list(map(shown, row)) for row in matrix.tolist()]
            self.has_matrix = not view.brief
        if self._repeats:
            self._groups = [indices[group].tolist() for group in self._repeats.groups()]
            self.main = "duplicates"
            self.has_table = bool(view.corpus.files)
            length = len(self._groups)
        else:
            self.main = "pairs"
            length = len(comparison.closest)
        super().__init__(view, 0 if view.brief else length, complete=complete)

    def entry(self, n: int, detail: Detail) -> list[int] | ShownPair:
        if self._repeats:
            return self._members(n, detail)
        return self._with_differs(self._comparison.closest[n])

    def body(self, page: range, detail: Detail) -> OneListBody:
        if self.view.brief and self._repeats:
            return self._brief_duplicates(self._repeats, detail)
        if self.view.brief:
            return self._brief_pairs(detail)
        if self._repeats:
            return self._duplicates(self._repeats, page, detail)
        return self._pairs(page, detail)

    def remarks(self, detail: Detail) -> list[str]:
        if self.view.brief:
            return self._advice()
        remarks: list[str] = []
        if not (self._matrix and detail.has_matrix):
            remarks.append("`matrix` is left out, as it does not fit.")
        if not self._repeats:
            return remarks
        members = detail.inner_limit(_LEAST_MEMBERS)
        if members and self._groups and len(self._groups[0]) > members:
            remarks.append(f"A group shows at most {members} members; duplicate_details has its size.")
        pairs = len(self._pairs_beside_duplicates(detail))
        if pairs < len(self._comparison.closest):
            remarks.append(f"Only {pairs} `pairs` are shown; leave out duplicates_above for all.")
        return remarks

    def added_columns(self) -> AddedColumns:
        if self._repeats:
            name = "duplicate_of"
            pairs = self._repeats.pairs()
        else:
            name = "similar_to"
            # Reversed, so that an item's closest pair is written last.
            pairs = self._comparison.closest[::-1]
        # What was set aside stays in the table, as a row to keep.
        indices = range(len(self.corpus)) if self.complete else self._indices
        places = {index: self.view.place(index) for index in indices}
        varying = [part for part in ("path", "sheet") if len({place.get(part) for place in places.values()}) > 1]
        names = [name, *(f"{name}_{part}" for part in varying), "score", "differs"]
        blank: Cells = dict.fromkeys(names)
        added = dict.fromkeys(indices, blank)
        for pair in pairs:
            kept, repeat = self._items_of(pair)
            place = places[kept]
            number = place.get("row", place.get("line", kept))
            parts = [place.get(part) for part in varying]
            cells = [number, *parts, shown(pair.score), "; ".join(self._differs(pair))]
            added[repeat] = dict(zip(names, cells, strict=True))
        # Otherwise a row's number is its place in the table.
        if varying or self.corpus.chosen is not None:
            for index, place in places.items():
                if "row" in place:
                    added[index] = {"row": place["row"], **added[index]}
        return added

    def listed_pairs(self) -> list[ShownPair]:
        """For the result page: the repeats. Without a cut-off, the closest pairs and those of the loosest preview."""
        if self._repeats:
            pairs = self._repeats.pairs()
        else:
            pairs = self._comparison.closest + self._comparison.previews[-1].pairs()
        return [self._by_index(pair) for pair in dict.fromkeys(pairs)]

    def _extremes(self, detail: Detail) -> OneListBody:
        body = OneListBody()
        if self._matrix and detail.has_matrix:
            body["matrix"] = self._matrix
        body["most_similar"] = self._by_index(self._comparison.closest[0])
        body["least_similar"] = self._by_index(self._comparison.furthest)
        body["odd_one_out"] = self._indices[self._comparison.odd_one_out]
        return body

    def _pairs(self, page: range, detail: Detail) -> OneListBody:
        pairs = self._comparison.closest[page.start : page.stop]
        body = self._extremes(detail)
        body["pairs"] = [self._with_differs(pair) for pair in pairs]
        previews = [repeats for repeats in self._comparison.previews if repeats.count]
        if previews and not detail.is_bare:
            body["cut_offs"] = [self._cut_off(repeats, detail) for repeats in previews]
            pairs = [repeats.pairs(1)[0] for repeats in previews] + pairs
        return self._with_items(body, [], pairs, detail)

    def _duplicates(self, repeats: Repeats, page: range, detail: Detail) -> OneListBody:
        pairs = self._pairs_beside_duplicates(detail)
        body = self._extremes(detail)
        body["duplicates"] = [self._members(n, detail) for n in page]
        body["duplicate_details"] = [self._group_details(n) for n in page]
        body["pairs"] = [self._with_differs(pair) for pair in pairs]
        if not detail.is_bare:
            body["would_go"] = repeats.count
        limit = detail.inner_limit(_LEAST_DESCRIBED_MEMBERS)
        members = [index for n in page for index in self._groups[n][:limit]]
        return self._with_items(body, members, pairs, detail)

    def _with_items(self, body: OneListBody, members: list[int], pairs: list[Pair], detail: Detail) -> OneListBody:
        """The body, with a description of every item that it points at."""
        comparison = self._comparison
        pointed = [self._indices[comparison.odd_one_out], *members]
        for pair in (*pairs, comparison.closest[0], comparison.furthest):
            pointed += self._items_of(pair)
        return {**body, **items_field(self.view.describe(pointed, detail))}

    def _brief_pairs(self, detail: Detail) -> OneListBody:
        previews = self._comparison.previews
        # Where a cut-off has a weakest pair, that is example enough.
        count = 1 if previews[-1].count else lower(detail.highlights, _BRIEF_PAIRS)
        return {
            "cut_offs": [self._cut_off(repeats, detail) for repeats in previews],
            "pairs": [self._with_texts(pair, detail) for pair in self._comparison.closest[:count]],
        }

    def _brief_duplicates(self, repeats: Repeats, detail: Detail) -> OneListBody:
        count = lower(detail.highlights, _BRIEF_PAIRS)
        weakest = dict.fromkeys(self._differing[:count] + repeats.pairs(count))
        return {
            "would_go": repeats.count,
            "groups": len(self._groups),
            "differing": len(self._differing),
            "weakest": [self._with_texts(pair, detail) for pair in weakest],
        }

    def _advice(self) -> list[str]:
        if not self._repeats:
            return []
        advice = ["In the table, keep the rows whose duplicate_of is empty."]
        if self._differing:
            advice.append(
                "Rows with something in `differs` are no true copies: keep them too, unless that does not matter."
            )
        return advice

    @cached_property
    def _differing(self) -> list[Pair]:
        """The repeats that are no true copies."""
        if not self._repeats:
            return []
        return [pair for pair in self._repeats.pairs() if self._differs(pair)]

    def _members(self, n: int, detail: Detail) -> list[int]:
        return self._groups[n][: detail.inner_limit(_LEAST_MEMBERS)]

    def _pairs_beside_duplicates(self, detail: Detail) -> list[Pair]:
        pairs = self._comparison.closest[: detail.inner_limit(_LEAST_PAIRS)]
        return pairs[: detail.highlights]

    def _cut_off(self, repeats: Repeats, detail: Detail) -> CutOff:
        """A cut-off with the least alike pair that it would merge, since that shows whether it is safe."""
        cut_off = CutOff(duplicates_above=repeats.cut_off, would_go=repeats.count)
        if not repeats.count:
            return cut_off
        weakest = repeats.pairs(1)[0]
        if self.view.brief:
            cut_off["weakest"] = self._with_texts(weakest, detail)
        else:
            cut_off["weakest"] = self._with_differs(weakest)
        return cut_off

    def _items_of(self, pair: Pair) -> tuple[int, int]:
        return self._indices[pair.a], self._indices[pair.b]

    def _differs(self, pair: Pair) -> list[str]:
        a, b = self._items_of(pair)
        return self._differ(self.corpus.texts[a], self.corpus.texts[b])

    def _by_index(self, pair: Pair) -> ShownPair:
        a, b = self._items_of(pair)
        return ShownPair(a=a, b=b, score=shown(pair.score))

    def _with_differs(self, pair: Pair) -> ShownPair:
        return {**self._by_index(pair), "differs": self._differs(pair)}

    def _with_texts(self, pair: Pair, detail: Detail) -> ShownPair:
        a, b = self._items_of(pair)
        return ShownPair(
            a=self.view.example(a, detail),
            b=self.view.example(b, detail),
            score=shown(pair.score),
            differs=self._differs(pair),
        )

    def _group_details(self, n: int) -> DuplicateDetails:
        if n not in self._details:
            group = self._groups[n]
            self._details[n] = DuplicateDetails(size=len(group), differs=self._first_difference(group))
        return self._details[n]

    def _first_difference(self, group: list[int]) -> list[str]:
        """How the first member that is no true copy differs. One is enough to stop a merge."""
        texts = self.corpus.texts
        for index in group[1:]:
            differs = self._differ(texts[group[0]], texts[index])
            if differs:
                return differs
        return []
