"""The report of compare_texts for two lists."""

from typing import NamedTuple

import numpy as np

from ..semantics.differences import Differ
from ..semantics.matching.choice import NO_PARTNER, Matching
from ..semantics.vectors import shown
from .detail import Detail, lower
from .report import Report, spread
from .table import AddedColumns, Cells, with_users_cells
from .types.compare import OtherPartner, ShownPair, TwoListsBody
from .view import View

_BRIEF_EXAMPLES = 5
_BRIEF_UNCERTAIN = 2
_UNCERTAIN = 10
_LEAST_DESCRIBED = 5


class Side(NamedTuple):
    """One of the two lists."""

    view: View
    indices: np.ndarray
    """The items that are embedded. A matching counts through these."""


class Matched(Report):
    """Each item of one list with its partner in the other. `n` is an item's position in the main list."""

    brief_chars = 100

    def __init__(self, first: Side, second: Side, matching: Matching, *, complete: bool) -> None:
        view = first.view
        super().__init__(view, 0 if view.brief else len(first.indices), complete=complete)
        self.has_table = bool(view.corpus.files)
        self.other = second.view
        self.indices: list[int] = first.indices.tolist()
        self._second_indices: list[int] = second.indices.tolist()
        self._matching = matching
        self._confidence = np.rint(matching.confidence * 10_000)
        self._matched = np.flatnonzero(matching.partners != NO_PARTNER)
        self._score_spread = spread(matching.scores)
        least_sure_first = self._matched[np.argsort(self._confidence[self._matched], kind="stable")]
        self._uncertain: list[int] = [n for n in least_sure_first[:_UNCERTAIN].tolist() if self.confidence(n) < 1]
        self._differ = Differ()
        self._differences: dict[int, list[str]] = {}

    def entry(self, n: int, detail: Detail) -> ShownPair:
        pair = ShownPair(
            a=self.indices[n],
            b=self.partner(n),
            score=shown(self._matching.scores[n]),
            differs=self.differs(n),
            confidence=self.confidence(n),
        )
        if self._matching.other_count:
            pair["others"] = [OtherPartner(b=index, score=score) for index, score in self.others(n)]
        return pair

    def body(self, page: range, detail: Detail) -> TwoListsBody:
        body = TwoListsBody(
            matched=len(self._matched),
            unmatched=len(self.indices) - len(self._matched),
            score_spread=self._score_spread,
        )
        if self.view.brief:
            rungs = self._ladder(lower(detail.highlights, _BRIEF_EXAMPLES))
            least_sure = self._uncertain[: lower(detail.highlights, _BRIEF_UNCERTAIN)]
            body["examples"] = [self._example(n, detail) for n in rungs]
            body["uncertain"] = [self._example(n, detail) for n in least_sure]
            return body
        body["result"] = [self.entry(n, detail) for n in page]
        if not detail.is_bare:
            body["uncertain"] = [self.indices[n] for n in self._uncertain[: detail.highlights]]
        self._describe(body, page, detail)
        return body

    def added_columns(self) -> AddedColumns:
        return {index: self._cells(n) for n, index in enumerate(self.indices)}

    def partner(self, n: int) -> int | None:
        """The index of an item's partner."""
        position = self._matching.partners[n]
        if position == NO_PARTNER:
            return None
        return self._second_indices[position]

    def confidence(self, n: int) -> float:
        return shown(self._confidence[n])

    def others(self, n: int) -> list[tuple[int, float]]:
        """The index and the score of each next best partner."""
        return [(self._second_indices[position], shown(score)) for position, score in self._matching.others(n)]

    def differs(self, n: int) -> list[str]:
        partner = self.partner(n)
        if partner is None:
            return []
        if n not in self._differences:
            text = self.corpus.texts[self.indices[n]]
            self._differences[n] = self._differ(text, self.other.corpus.texts[partner])
        return self._differences[n]

    def _describe(self, body: TwoListsBody, page: range, detail: Detail) -> None:
        """Add the items that the page points at, or as many as there is room for."""
        described = page[: detail.inner_limit(_LEAST_DESCRIBED)][: detail.highlights]
        items = self.view.describe([self.indices[n] for n in described], detail)
        if items:
            body["items"] = items
        # A caller who asked for the partners' columns wants them for every pair.
        with_partner = page if self.other.columns else described
        partners = [partner for partner in map(self.partner, with_partner) if partner is not None]
        partners += [index for n in described for index, _ in self.others(n)]
        against_items = self.other.describe(partners, detail)
        if against_items:
            body["against_items"] = against_items

    def _cells(self, n: int) -> Cells:
        partner = self.partner(n)
        place = {} if partner is None else self.other.place(partner)
        cells: Cells = {
            "match_path": place.get("path"),
            "match_line": place.get("line"),
            "match_text": None if partner is None else self.other.corpus.texts[partner],
        }
        for part in ("page", "slide", "sheet"):
            if part in place:
                cells[f"match_{part}"] = place.get(part)
        cells["score"] = shown(self._matching.scores[n])
        cells["differs"] = "; ".join(self.differs(n))
        cells["confidence"] = self.confidence(n)
        partners_cells = place.get("columns", {})
        cells = with_users_cells(cells, {f"match_{name}": partners_cells.get(name, "") for name in self.other.columns})
        for rank, (index, score) in enumerate(self.others(n), start=2):
            cells[f"match_{rank}_text"] = self.other.corpus.texts[index]
            cells[f"match_{rank}_score"] = score
        return cells

    def _ladder(self, count: int) -> list[int]:
        """Pairs at even steps of the score, from the best down, so that the caller sees where matches end."""
        shown_pairs = self._matched if len(self._matched) else np.arange(len(self.indices))
        best_first = shown_pairs[np.argsort(-self._matching.scores[shown_pairs], kind="stable")]
        scores = self._matching.scores[best_first]
        levels = np.linspace(scores[0], scores[-1], count)
        rungs = np.searchsorted(-scores, -levels).clip(max=len(scores) - 1)
        return best_first[np.unique(rungs)].tolist()

    def _example(self, n: int, detail: Detail) -> ShownPair:
        """A pair with its texts. An item without a partner is shown with the closest that it missed."""
        partner = self.partner(n)
        if partner is None:
            partner = self._second_indices[int(self._matching.closest[n])]
        example = self.entry(n, detail)
        example["a"] = self.view.example(self.indices[n], detail)
        example["b"] = self.other.example(partner, detail)
        example.pop("others", None)
        return example
