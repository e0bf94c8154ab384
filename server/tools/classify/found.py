"""The report of `find`."""

from collections import Counter
from collections.abc import Iterator
from typing import cast

import numpy as np

from ...answers.answer import judged_accuracy
from ...answers.breakdown import contrasts
from ...answers.detail import WHOLE, Detail, lower
from ...answers.report import ItemTableReport
from ...answers.table import AddedColumns, Cell
from ...answers.view import View
from ...call import Call
from ...maths.regression import sigmoid
from ...maths.vectors import Best
from ...pipeline.totals import Results, count_by_value
from . import text_form
from .answer import ClassifyAnswer, ClassifyBody, Estimate, LabelledItem, StandingOut, Tally
from .finding import LEAST_JUDGED, Finder, found_by_value, is_found, logits_in, steps_in
from .totals import count_rows

_BRIEF_ITEMS = 5
_BRIEF_VALUES = 100
_GOOD_ENOUGH = 0.9
_ENOUGH_JUDGED = 200
_HOW = "set `sample` to 40, judge those rows, and add them to `known` as yes or no"


class Found(ItemTableReport):
    """The items that are about a subject, surest first, and how many truly are. Making it blocks."""

    has_table = True
    brief_chars = 100
    brief_bytes = 4000

    def __init__(self, call: Call, view: View, subject: str, results: Results, finder: Finder) -> None:
        steps = Counter[int]()
        surest = Best(_BRIEF_ITEMS if view.brief else len(results.indices))
        for indices, entries in results.blocks():
            steps.update(steps_in(entries).tolist())
            # The caller has seen those that it judged.
            logits = logits_in(entries)
            order = np.where(np.isinf(logits), -1, logits) if view.brief else logits
            surest.offer(indices[is_found(entries)], order[is_found(entries)])
        self._listed: list[int] = surest.indices.tolist()
        is_complete = len(results.indices) == view.source.count
        super().__init__(view.showing(self._listed), len(self._listed), complete=is_complete)
        self.results = results
        self._subject = subject
        self._finder = finder
        self._outcomes = finder.outcomes(steps)
        by_step = count_by_value(call, view, results, lambda entries: steps_in(entries)[:, None].tolist())
        self._steps_by = by_step.of_values()
        self._found_by = found_by_value(by_step)
        self._ranges_by: dict[str, list[int]] = {}

    def advice(self) -> str:
        """Whether another round is worth it."""
        if self._finder.judged < LEAST_JUDGED:
            return f"Unchecked: this goes by the subject's words alone. To check and improve it, {_HOW}."
        weakest = min(self._outcomes.precision()[1], self._outcomes.recall()[1])
        if weakest >= _GOOD_ENOUGH:
            return "Another round would change little."
        if self._finder.judged >= _ENOUGH_JUDGED:
            return "Another round would add little: the rows left in doubt are not told apart by their text."
        return f"Another round is worth it: {_HOW}."

    def entry(self, n: int, detail: Detail) -> LabelledItem:
        return self._item(self.view, self._listed[n], detail)

    def every_entry(self) -> Iterator[LabelledItem]:
        for part in self.view.parts():
            _, entries = self.results.of(part.chunk)
            for index in part.chunk.indices[is_found(entries)].tolist():
                yield self._item(part, index, WHOLE)

    def body(self, page: range, detail: Detail) -> ClassifyBody:
        return {**self.tally(detail), "result": [self.entry(n, detail) for n in page]}

    def tally(self, detail: Detail) -> Tally:
        outcomes = self._outcomes
        low, estimate, high = outcomes.true_count()
        tally = Tally(counts={self._subject: outcomes.found}, count=Estimate(estimate=estimate, low=low, high=high))
        tally["missed"] = int(np.median(outcomes.missed))
        if self._finder.judged >= LEAST_JUDGED:
            shares = (outcomes.accuracy(), outcomes.precision(), outcomes.recall())
            tally["accuracy"] = judged_accuracy(self._finder.judged, *shares)
        if self._found_by.items:
            self._add_breakdown(
                tally, sorted(value for value, _ in self._found_by.items.most_common(self._limit(detail)))
            )
        return tally

    def notes(self, detail: Detail) -> list[str]:
        notes: list[str] = []
        limit = self._limit(detail)
        if limit is not None and len(self._found_by.items) > limit:
            notes.append(f"counts_by has the {limit} commonest of {len(self._found_by.items):,} values.")
        if self.view.brief and self._outcomes.found > self.length:
            notes.append(f"`table` has all {self._outcomes.found:,} rows that were found.")
        return notes

    def as_text(self, answer: ClassifyAnswer) -> Iterator[str]:
        return text_form.found(answer, self.view)

    def count_rows(self) -> list[list[Cell]]:
        return count_rows(self.tally(WHOLE))

    def _limit(self, detail: Detail) -> int | None:
        return lower(detail.counts, _BRIEF_VALUES) if self.view.brief else detail.counts

    def _add_breakdown(self, tally: Tally, values: list[str]) -> None:
        for value in set(values).difference(self._ranges_by):
            self._ranges_by[value] = self._finder.outcomes(self._steps_by[value]).true_count()
        tally["counts_by"] = {value: {self._subject: self._ranges_by[value][1]} for value in values}
        tally["count_ranges_by"] = {value: {self._subject: self._ranges_by[value][::2]} for value in values}
        tally["totals_by"] = {value: self._found_by.items[value] for value in values}
        tally["stands_out"] = [
            StandingOut(value=value, label=self._subject, share=share, share_elsewhere=elsewhere)
            for value, _, share, elsewhere in contrasts(self._found_by)
        ]

    def _item(self, view: View, index: int, detail: Detail) -> LabelledItem:
        entry = self.results.at([index])
        shown = view.example(index, detail) if view.brief and detail.chars else None
        item = shown or {"index": index, "text": detail.cut(view.text(index)), **view.place(index, detail)}
        return cast(LabelledItem, {**item, "confidence": _confidences(entry)[0]})

    def added_columns(self, part: View) -> AddedColumns:
        offsets, entries = self.results.of(part.chunk)
        found = is_found(entries)
        return AddedColumns(offsets[found], {"confidence": _confidences(entries[found])}, is_selection=True)


def _confidences(entries: np.ndarray) -> list[float]:
    return sigmoid(logits_in(entries).astype(float)).round(2).tolist()
