"""The answer of compare_texts for one list."""

from functools import cached_property
from typing import Any

import numpy as np

from ..semantics.differences import Differ
from ..semantics.pairs import Comparison, Pair, Repeats
from ..semantics.vectors import shown
from .report import Detail, Record, Report, View

_WITHOUT_MATRIX = (
    *(Detail(text, matrix=False) for text in (300, 150)),
    Detail(150, inner=20, matrix=False),
    Detail(80, inner=10, highlights=3, matrix=False),
)


class Compared(Report):
    briefer = (Detail(150), Detail(80), *_WITHOUT_MATRIX)
    paged = (_WITHOUT_MATRIX[-1], Detail(24, inner=3, highlights=1, matrix=False, described=False))
    summaries = (
        Detail(120, highlights=3),
        Detail(90, highlights=2),
        Detail(70, highlights=1),
        Detail(40, highlights=1),
    )
    brief_bytes = 2000

    def __init__(
        self, view: View, indices: np.ndarray, found: Comparison, matrix: np.ndarray | None, *, complete: bool
    ) -> None:
        self._indices: list[int] = indices.tolist()
        self._found = found
        self._differ = Differ()
        self._details: dict[int, Record] = {}
        self._groups: list[list[int]] = (
            [indices[group].tolist() for group in found.asked.groups()] if found.asked else []
        )
        self._matrix = None if matrix is None else [list(map(shown, row)) for row in matrix.tolist()]
        self.main = "duplicates" if found.asked else "pairs"
        self.has_table = bool(found.asked and view.corpus.files)
        super().__init__(
            view, 0 if view.brief else len(self._groups if found.asked else found.closest), complete=complete
        )

    def entry(self, n: int, detail: Detail) -> Any:
        return self._groups[n][: detail.inner] if self._found.asked else self._pair_with_differs(self._found.closest[n])

    def body(self, page: range, detail: Detail) -> Record:
        if self.view.brief:
            return self._summary(detail)
        found = self._found
        body: Record = {"matrix": self._matrix} if self._matrix and detail.matrix else {}
        extremes = {"most_similar": self._pair(found.closest[0]), "least_similar": self._pair(found.furthest)}
        body |= {**extremes, "odd_one_out": self._indices[found.odd], **super().body(page, detail)}
        pointed = [body["odd_one_out"]]
        if found.asked:
            body["duplicate_details"] = [self._group_details(self._groups[n]) for n in page]
            body["pairs"] = list(map(self._pair_with_differs, found.closest[: detail.highlights]))
            body |= {"would_go": found.asked.count} if detail.described else {}
            # Two members show what a group repeats, where there is no room for all.
            pointed += [index for group in body["duplicates"] for index in group[: 2 if detail.highlights else None]]
        elif detail.described and (cut_offs := [self._cut_off(own, None) for own in found.previews if own.count]):
            body["cut_offs"] = cut_offs
            pointed += [own["weakest"][side] for own in cut_offs for side in "ab"]
        pointed += [pair[side] for pair in (*body["pairs"], *extremes.values()) for side in "ab"]
        return body | self.view.items(pointed, detail)

    def remarks(self, detail: Detail) -> list[str]:
        if self.view.brief:
            advice = "In the table, keep the rows whose duplicate_of is empty."
            warning = "Rows with something in `differs` are no true copies: keep them too, unless that does not matter."
            return [advice] * bool(self._found.asked) + [warning] * bool(self._differing)
        remarks = [] if self._matrix and detail.matrix else ["`matrix` is left out, as it does not fit."]
        if self._found.asked:
            if detail.inner and self._groups and len(self._groups[0]) > detail.inner:
                remarks.append(f"A group shows at most {detail.inner} members; duplicate_details has its size.")
            if detail.highlights and len(self._found.closest) > detail.highlights:
                remarks.append(f"Only {detail.highlights} `pairs` are shown; leave out duplicates_above for all.")
        return remarks

    def added_columns(self) -> dict[int, Record]:
        repeats, closest = self._found.asked, {pair.b: pair for pair in reversed(self._found.closest)}
        pairs = {pair.b: pair for pair in repeats.pairs()} if repeats else closest
        name = "duplicate_of" if repeats else "similar_to"
        places = {index: self.corpus.place(index) for index in self._indices}
        parts = [part for part in ("path", "sheet") if len({place.get(part) for place in places.values()}) > 1]
        blank: Record = dict.fromkeys((name, *(f"{name}_{part}" for part in parts), "score", "differs"))
        added = dict.fromkeys(self._indices, blank)
        for own in map(self._pair_with_differs, pairs.values()):
            place = places[own["a"]]
            kept = place.get("row", place.get("line", own["a"]))
            values = kept, *map(place.get, parts), own["score"], "; ".join(own["differs"])
            added[own["b"]] = dict(zip(blank, values, strict=True))
        # Otherwise a row's number is its place in the table.
        is_renumbered = bool(parts) or self.corpus.chosen is not None
        return {
            n: {"row": places[n]["row"]} | own if is_renumbered and "row" in places[n] else own
            for n, own in added.items()
        }

    @cached_property
    def _differing(self) -> list[Pair]:
        repeats = self._found.asked.pairs() if self._found.asked else []
        return [pair for pair in repeats if self._pair_with_differs(pair)["differs"]]

    def _summary(self, detail: Detail) -> Record:
        found = self._found
        if not found.asked:
            pairs = [
                self._with_texts(pair, detail)
                for pair in found.closest[: detail.highlights if found.previews[-1].count == 0 else 1]
            ]
            return {"cut_offs": [self._cut_off(own, detail) for own in found.previews], "pairs": pairs}
        pairs = found.asked.pairs()
        differing = self._differing
        examples = dict.fromkeys([*differing[: detail.highlights], *pairs[: detail.highlights]])
        counts = {"would_go": len(pairs), "groups": len(self._groups), "differing": len(differing)}
        return counts | {"weakest": [self._with_texts(pair, detail) for pair in examples]}

    def _cut_off(self, repeats: Repeats, detail: Detail | None) -> Record:
        """With the least alike pair that it would merge, since that shows whether it is safe."""
        entry: Record = {"duplicates_above": repeats.cut_off, "would_go": repeats.count}
        for pair in repeats.pairs(1):
            entry["weakest"] = self._with_texts(pair, detail) if detail else self._pair_with_differs(pair)
        return entry

    def _pair(self, pair: Pair) -> Record:
        return {"a": self._indices[pair.a], "b": self._indices[pair.b], "score": shown(pair.score)}

    def _pair_with_differs(self, pair: Pair) -> Record:
        own = self._pair(pair)
        return own | {"differs": self._differ(self.corpus.texts[own["a"]], self.corpus.texts[own["b"]])}

    def _with_texts(self, pair: Pair, detail: Detail) -> Record:
        own = self._pair_with_differs(pair)
        return own | {side: self.view.example(own[side], detail) for side in "ab"}

    def _group_details(self, group: list[int]) -> Record:
        """`differs` is for the first member that differs from the group's first: one is enough to stop a merge."""
        if group[0] not in self._details:
            first, *others = (self.corpus.texts[index] for index in group)
            differs = next(filter(None, (self._differ(first, other) for other in others)), [])
            self._details[group[0]] = {"size": len(group), "differs": differs}
        return self._details[group[0]]
