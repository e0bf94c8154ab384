"""The report of compare_texts for two lists."""

import numpy as np

from ..semantics.differences import Differ
from ..semantics.vectors import shown
from .detail import Detail, lower
from .report import Report, spread
from .table import AddedColumns, Cells
from .types.compare import ShownPair, TwoListsBody
from .view import View

_BRIEF_EXAMPLES = 7
_LEAST_DESCRIBED_PAIRS = 5


class Matched(Report):
    """Each item of one list with its closest in the other."""

    brief_chars = 100
    brief_bytes = 2000

    def __init__(
        self,
        view: View,
        other: View,
        indices: np.ndarray,
        closest: np.ndarray,
        scores: np.ndarray,
        least: float | None,
        *,
        complete: bool,
    ) -> None:
        """`scores` and `least` are in ten-thousandths."""
        super().__init__(view, 0 if view.brief else len(indices), complete=complete)
        self.has_table = bool(view.corpus.files)
        self.other = other
        self._indices: list[int] = indices.tolist()
        self._closest: list[int] = closest.tolist()
        self._scores = scores
        self._is_matched = scores >= (-np.inf if least is None else least)
        self._matched = int(self._is_matched.sum())
        self._spread = spread(scores)
        self._differ = Differ()

    def entry(self, n: int, detail: Detail) -> ShownPair:
        return ShownPair(a=self._indices[n], b=self._partner(n), score=shown(self._scores[n]), differs=self._differs(n))

    def body(self, page: range, detail: Detail) -> TwoListsBody:
        body = TwoListsBody(
            matched=self._matched,
            unmatched=len(self._indices) - self._matched,
            score_spread=self._spread,
        )
        if self.view.brief:
            count = lower(detail.highlights, _BRIEF_EXAMPLES)
            body["examples"] = [self._example(n, detail) for n in self._ladder(count)]
            return body
        body["result"] = [self.entry(n, detail) for n in page]
        described = page[: detail.inner_limit(_LEAST_DESCRIBED_PAIRS)][: detail.highlights]
        items = self.view.describe([self._indices[n] for n in described], detail)
        if items:
            body["items"] = items
        partners = [self._closest[n] for n in described if self._is_matched[n]]
        against_items = self.other.describe(partners, detail)
        if against_items:
            body["against_items"] = against_items
        return body

    def added_columns(self) -> AddedColumns:
        added: dict[int, Cells] = {}
        for n, index in enumerate(self._indices):
            cells = self._partner_cells(self._partner(n))
            cells["score"] = shown(self._scores[n])
            cells["differs"] = "; ".join(self._differs(n))
            added[index] = cells
        return added

    def _partner(self, n: int) -> int | None:
        if not self._is_matched[n]:
            return None
        return self._closest[n]

    def _differs(self, n: int) -> list[str]:
        partner = self._partner(n)
        if partner is None:
            return []
        return self._differ(self.corpus.texts[self._indices[n]], self.other.corpus.texts[partner])

    def _partner_cells(self, partner: int | None) -> Cells:
        if partner is None:
            return {"match_path": None, "match_line": None, "match_text": None}
        place = self.other.place(partner)
        cells: Cells = {
            "match_path": place.get("path"),
            "match_line": place.get("line"),
            "match_text": self.other.corpus.texts[partner],
        }
        for part in ("page", "slide", "sheet"):
            if part in place:
                cells[f"match_{part}"] = place.get(part)
        return cells

    def _ladder(self, count: int) -> list[int]:
        """Pairs at even steps of the score, from the best down, so that the caller sees where matches end."""
        best_first = np.argsort(-self._scores, kind="stable")
        if self._matched:
            best_first = best_first[: self._matched]
        scores = self._scores[best_first]
        levels = np.linspace(scores[0], scores[-1], count)
        rungs = np.searchsorted(-scores, -levels).clip(max=len(scores) - 1)
        return best_first[np.unique(rungs)].tolist()

    def _example(self, n: int, detail: Detail) -> ShownPair:
        example = self.entry(n, detail)
        example["a"] = self.view.example(self._indices[n], detail)
        example["b"] = self.other.example(self._closest[n], detail)
        return example
