"""The report of classify_texts."""

import math

import numpy as np

from ..semantics.labelling import Labelling
from ..semantics.vectors import shown, top
from .counts import LabelCounts
from .detail import Detail
from .report import Report, spread
from .table import AddedColumns, Cells
from .types.classify import ClassifyBody, LabelledItem, Misfit, Tally, UncertainItem, Verdict
from .view import View, items_field

TAG_SEPARATOR = "; "

_HIGHLIGHTS = 10
_HIGHLIGHTED_SHARE = 5
"""At most one item in so many is called uncertain, or a misfit."""
_BRIEF_UNCERTAIN = 3
_BRIEF_HIGHLIGHTS_AFTER_A_SAMPLE = 2


class Labelled(Report):
    """Each item's label, with the counts, and the items that deserve a second look."""

    brief_chars = 100
    brief_bytes = 4000

    def __init__(
        self,
        view: View,
        indices: np.ndarray,
        names: list[str],
        labelling: Labelling,
        is_given: np.ndarray,
        *,
        has_min_score: bool,
        is_checked_on_items: bool,
        complete: bool,
    ) -> None:
        """`labelling` and `is_given` count through `indices`. `is_given` marks the items that the caller labelled."""
        super().__init__(view, 0 if view.brief else len(indices), complete=complete)
        self.indices: list[int] = indices.tolist()
        self.names = names
        self.labelling = labelling
        self.is_given = is_given
        self._verdicts = labelling.verdicts
        self._counts = LabelCounts(view, indices, names, labelling, has_min_score=has_min_score)
        self._highlights = _HIGHLIGHTS
        if is_checked_on_items:
            self._counts.estimate_ranges(is_given)
        if is_checked_on_items and view.brief:
            # The caller has read many items already.
            self._highlights = _BRIEF_HIGHLIGHTS_AFTER_A_SAMPLE
        self._misfits = self._lowest(self._verdicts.score)
        self._uncertain: list[int] = []
        if len(names) > 1 or labelling.tags is not None:
            self._uncertain = self._lowest(self._verdicts.margin)
        self._spread = spread(self._verdicts.score)

    def entry(self, n: int, detail: Detail) -> LabelledItem:
        index = self.indices[n]
        text = detail.cut(self.corpus.texts[index])
        return {"index": index, "text": text, **self.verdict(n), **self.view.place(index, detail)}

    def body(self, page: range, detail: Detail) -> ClassifyBody:
        uncertain = self._uncertain[: detail.highlights]
        misfits = self._misfits[: detail.highlights]
        if self.view.brief:
            return {
                **self.tally(detail),
                "misfits": [self._misfit(n, detail) for n in misfits],
                "uncertain": [self._uncertain_item(n, detail) for n in uncertain[:_BRIEF_UNCERTAIN]],
                "score_spread": self._spread,
            }
        body: ClassifyBody = {
            **self.tally(detail),
            "uncertain": [self.indices[n] for n in uncertain],
            **items_field(self._describe(uncertain + misfits, detail)),
            "misfits": [self.indices[n] for n in misfits],
        }
        if not detail.is_bare:
            body["score_spread"] = self._spread
        body["result"] = [self.entry(n, detail) for n in page]
        return body

    def tally(self, detail: Detail) -> Tally:
        return self._counts.tally(detail)

    def remarks(self, detail: Detail) -> list[str]:
        return self._counts.remarks(detail)

    def added_columns(self) -> AddedColumns:
        return {index: self._cells(n) for n, index in enumerate(self.indices)}

    def verdict(self, n: int) -> Verdict:
        """The verdict on `indices[n]`."""
        verdict = Verdict(
            label=self._label(n),
            score=shown(self._verdicts.score[n]),
            runner_up=self._runner_up(n),
            margin=shown(self._verdicts.margin[n]),
        )
        if self.labelling.tags is not None:
            verdict["labels"] = [self.names[label] for label in self.labelling.labels_of(n)]
        return verdict

    def _lowest(self, values: np.ndarray) -> list[int]:
        """The positions with the lowest values, among the items that the caller did not label."""
        open_positions = np.flatnonzero(~self.is_given)
        count = min(self._highlights, math.ceil(len(open_positions) / _HIGHLIGHTED_SHARE))
        return open_positions[top(-values[open_positions], count)].tolist()

    def _cells(self, n: int) -> Cells:
        verdict = self.verdict(n)
        cells: Cells = {
            "label": verdict["label"],
            "score": verdict["score"],
            "runner_up": verdict["runner_up"],
            "margin": verdict["margin"],
        }
        if "labels" in verdict:
            cells["labels"] = TAG_SEPARATOR.join(verdict["labels"])
        return cells

    def _describe(self, positions: list[int], detail: Detail) -> list[LabelledItem]:
        position_of = {self.indices[n]: n for n in positions}
        items = self.view.describe(position_of, detail)
        return [{**item, **self.verdict(position_of[item["index"]])} for item in items]

    def _misfit(self, n: int, detail: Detail) -> Misfit:
        return {**self.view.example(self.indices[n], detail), "score": shown(self._verdicts.score[n])}

    def _uncertain_item(self, n: int, detail: Detail) -> UncertainItem:
        verdict = self.verdict(n)
        example = self.view.example(self.indices[n], detail)
        item: UncertainItem = {**example, "label": verdict["label"], "runner_up": verdict["runner_up"]}
        if "labels" in verdict:
            item["labels"] = verdict["labels"]
        return item

    def _label(self, n: int) -> str | None:
        if not self.labelling.is_matched[n]:
            return None
        return self.names[self._verdicts.best[n]]

    def _runner_up(self, n: int) -> str | None:
        if len(self.names) == 1:
            return None
        return self.names[self._verdicts.runner_up[n]]
