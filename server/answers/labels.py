"""The report of classify_texts."""

import math
from collections import Counter, defaultdict
from typing import cast

import numpy as np

from ..semantics.labels import Verdicts
from ..semantics.vectors import shown, top
from .detail import Detail, lower
from .report import Report, spread
from .table import AddedColumns, Cells
from .types.classify import ClassifyBody, LabelledItem, Misfit, Tally, UncertainItem, Verdict
from .view import View, items_field

NO_LABEL = "(none)"

_HIGHLIGHTS = 10
_HIGHLIGHTED_SHARE = 5
"""At most one item in so many is called uncertain, or a misfit."""
_BRIEF_UNCERTAIN = 3
_BRIEF_COUNTS = 100


class Labelled(Report):
    """Each item's label, with the counts, and the items that deserve a second look."""

    brief_chars = 100
    brief_bytes = 4000

    def __init__(
        self,
        view: View,
        indices: np.ndarray,
        names: list[str],
        verdicts: Verdicts,
        is_matched: np.ndarray | None,
        *,
        complete: bool,
    ) -> None:
        """`is_matched` says which items reach `min_score`, if there is one."""
        super().__init__(view, 0 if view.brief else len(indices), complete=complete)
        self._indices: list[int] = indices.tolist()
        self._names = names
        self._verdicts = verdicts
        self._is_matched = np.ones(len(indices), bool) if is_matched is None else is_matched
        weights = view.weights(indices)
        sizes = np.bincount(verdicts.best, weights * self._is_matched, len(names))
        self._counts = [(names[label], int(sizes[label])) for label in top(sizes, len(names))]
        self._unmatched = None if is_matched is None else int(weights[~is_matched].sum())
        self._counts_by = self._count_by_value()
        highlights = min(_HIGHLIGHTS, math.ceil(len(indices) / _HIGHLIGHTED_SHARE))
        self._uncertain: list[int] = top(-verdicts.margin, highlights).tolist() if len(names) > 1 else []
        self._misfits: list[int] = top(-verdicts.score, highlights).tolist()
        self._spread = spread(verdicts.score)

    def entry(self, n: int, detail: Detail) -> LabelledItem:
        index = self._indices[n]
        text = detail.cut(self.corpus.texts[index])
        return {"index": index, "text": text, **self._verdict(n), **self.view.place(index, detail)}

    def body(self, page: range, detail: Detail) -> ClassifyBody:
        uncertain = self._uncertain[: detail.highlights]
        misfits = self._misfits[: detail.highlights]
        if self.view.brief:
            return {
                **self._tally(detail),
                "misfits": [self._misfit(n, detail) for n in misfits],
                "uncertain": [self._uncertain_item(n, detail) for n in uncertain[:_BRIEF_UNCERTAIN]],
                "score_spread": self._spread,
            }
        body: ClassifyBody = {
            **self._tally(detail),
            "uncertain": [self._indices[n] for n in uncertain],
            **items_field(self._describe(uncertain + misfits, detail)),
            "misfits": [self._indices[n] for n in misfits],
        }
        if not detail.is_bare:
            body["score_spread"] = self._spread
        body["result"] = [self.entry(n, detail) for n in page]
        return body

    def remarks(self, detail: Detail) -> list[str]:
        limit = self._most_counts(detail)
        remarks: list[str] = []
        if limit and len(self._counts) > limit:
            remarks.append(f"`counts` has only the {limit} largest of {len(self._counts):,} labels.")
        if limit and len(self._counts_by) > limit:
            remarks.append(
                f"counts_by has the {limit} commonest of {len(self._counts_by):,} values. "
                "For dates, try by=month(column)."
            )
        return remarks

    def added_columns(self) -> AddedColumns:
        return {index: cast(Cells, self._verdict(n)) for n, index in enumerate(self._indices)}

    def _count_by_value(self) -> dict[str, Counter[str]]:
        """The labels of each value of `by`, commonest value first."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        if self.view.by:
            for n, index in enumerate(self._indices):
                counts[self.view.by[index]][self._label(n) or NO_LABEL] += 1
        commonest_first = sorted(counts, key=lambda value: -counts[value].total())
        return {value: counts[value] for value in commonest_first}

    def _most_counts(self, detail: Detail) -> int | None:
        if self.view.brief:
            return lower(detail.counts, _BRIEF_COUNTS)
        return detail.counts

    def _tally(self, detail: Detail) -> Tally:
        limit = self._most_counts(detail)
        tally = Tally(counts=dict(self._counts[:limit]))
        if self._unmatched is not None:
            tally["unmatched"] = self._unmatched
        if self._counts_by:
            values = sorted(list(self._counts_by)[:limit])
            tally["counts_by"] = {value: dict(self._counts_by[value].most_common()) for value in values}
        return tally

    def _describe(self, positions: list[int], detail: Detail) -> list[LabelledItem]:
        position_of = {self._indices[n]: n for n in positions}
        items = self.view.describe(position_of, detail)
        return [{**item, **self._verdict(position_of[item["index"]])} for item in items]

    def _misfit(self, n: int, detail: Detail) -> Misfit:
        return {**self.view.example(self._indices[n], detail), "score": shown(self._verdicts.score[n])}

    def _uncertain_item(self, n: int, detail: Detail) -> UncertainItem:
        example = self.view.example(self._indices[n], detail)
        return {**example, "label": self._label(n), "runner_up": self._runner_up(n)}

    def _label(self, n: int) -> str | None:
        if not self._is_matched[n]:
            return None
        return self._names[self._verdicts.best[n]]

    def _runner_up(self, n: int) -> str | None:
        if len(self._names) == 1:
            return None
        return self._names[self._verdicts.runner_up[n]]

    def _verdict(self, n: int) -> Verdict:
        return Verdict(
            label=self._label(n),
            score=shown(self._verdicts.score[n]),
            runner_up=self._runner_up(n),
            margin=shown(self._verdicts.margin[n]),
        )
