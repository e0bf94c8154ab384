"""The report of classify_texts."""

import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from ... import limits
from ...answers.detail import WHOLE, Detail
from ...answers.report import ItemTableReport, Report
from ...answers.table import AddedColumns, Cell, csv_lines
from ...answers.view import View, items_field
from ...maths.vectors import all_shown
from ...pipeline.totals import Results
from ...text.wording import excerpt
from . import text_form
from .answer import ClassifyAnswer, ClassifyBody, LabelledItem, Misfit, SampledItem, Tally, UncertainItem, Verdict
from .found import Found
from .totals import LabelCounts, LabelTotals, count_rows

_HIGHLIGHTED_SHARE = 5
"""At most one item in so many is called uncertain, or a misfit."""
_BRIEF_UNCERTAIN = 3
_BRIEF_HIGHLIGHTS_AFTER_A_SAMPLE = 2

_LEAST_CHARS = 600
"""A label for the first few words of a text would be a guess, so a sample is paged before it is cut further."""


class Labelled(ItemTableReport):
    """Each item's label, with the counts, and the items that deserve a second look. Making it blocks."""

    brief_chars = 100
    brief_bytes = 4000

    def __init__(
        self, view: View, names: list[str], results: Results, totals: LabelTotals, is_checked_on_items: bool
    ) -> None:
        count = math.ceil(totals.open_count / _HIGHLIGHTED_SHARE)
        if is_checked_on_items and view.brief:
            # The caller has read many items already.
            count = min(count, _BRIEF_HIGHLIGHTS_AFTER_A_SAMPLE)
        has_rivals = len(names) > 1 or totals.classifier.has_tags
        self._misfits: list[int] = totals.misfits.indices[:count].tolist()
        self._uncertain: list[int] = totals.uncertain.indices[: count if has_rivals else 0].tolist()
        highlighted = self._misfits + self._uncertain
        labelled_count = len(results.indices)
        is_complete = labelled_count == view.source.count
        super().__init__(view.showing(highlighted), 0 if view.brief else labelled_count, complete=is_complete)
        self.names = names
        self.results = results
        self.totals = totals
        self._counts = LabelCounts(view, names, totals, is_checked_on_items)
        self._spread = totals.spread.quantiles()
        self._highlighted = dict(zip(highlighted, self._verdicts(results.at(highlighted)), strict=True))
        self._listed = self._verdicts(results.entries[: self.length])

    def entry(self, n: int, detail: Detail) -> LabelledItem:
        return _labelled_item(self.view, int(self.results.indices[n]), self._listed[n], detail)

    def every_entry(self) -> Iterator[LabelledItem]:
        for part in self.view.parts():
            _, entries = self.results.of(part.chunk)
            for index, verdict in zip(part.chunk.indices.tolist(), self._verdicts(entries), strict=True):
                yield _labelled_item(part, index, verdict, WHOLE)

    def body(self, page: range, detail: Detail) -> ClassifyBody:
        uncertain = self._uncertain[: detail.highlights]
        misfits = self._misfits[: detail.highlights]
        if self.view.brief:
            return {
                **self.tally(detail),
                "misfits": [self._misfit(index, detail) for index in misfits],
                "uncertain": [self._uncertain_item(index, detail) for index in uncertain[:_BRIEF_UNCERTAIN]],
                "score_spread": self._spread,
            }
        items = self.view.describe(uncertain + misfits, detail)
        described: list[LabelledItem] = [{**item, **self._highlighted[item["index"]]} for item in items]
        body: ClassifyBody = {
            **self.tally(detail),
            "uncertain": uncertain,
            **items_field(described),
            "misfits": misfits,
        }
        if not detail.is_bare:
            body["score_spread"] = self._spread
        body["result"] = [self.entry(n, detail) for n in page]
        return body

    def tally(self, detail: Detail) -> Tally:
        return self._counts.tally(detail)

    def notes(self, detail: Detail) -> list[str]:
        return self._counts.notes(detail)

    def as_text(self, answer: ClassifyAnswer) -> Iterator[str]:
        return text_form.labels(answer, self.view)

    def count_rows(self) -> list[list[Cell]]:
        return count_rows(self.tally(WHOLE))

    def added_columns(self, part: View) -> AddedColumns:
        offsets, entries = self.results.of(part.chunk)
        columns = self._columns(entries)
        if "labels" in columns:
            columns["labels"] = list(map(text_form.TAG_SEPARATOR.join, columns["labels"]))
        return AddedColumns(offsets, columns)

    def _verdicts(self, entries: np.ndarray) -> list[Verdict]:
        columns = self._columns(entries)
        return [cast(Verdict, dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]

    def _columns(self, entries: np.ndarray) -> dict[str, list[Any]]:
        """The fields of `Verdict`, each with its value for every entry."""
        names = np.array(self.names, object)
        has_label = entries["is_matched"]
        if self.totals.classifier.has_tags:
            has_label = entries["tags"].any(axis=1)
        columns = {
            "label": np.where(has_label, names[entries["best"]], np.array(None)).tolist(),
            "score": all_shown(entries["score"]),
            "runner_up": names[entries["runner_up"]].tolist() if len(names) > 1 else [None] * len(entries),
            "margin": all_shown(entries["margin"]),
        }
        if self.totals.classifier.has_tags:
            columns["labels"] = [names[tags].tolist() for tags in self.totals.classifier.labels_of_each(entries)]
        return columns

    def _misfit(self, index: int, detail: Detail) -> Misfit:
        return {**self.view.example(index, detail), "score": self._highlighted[index]["score"]}

    def _uncertain_item(self, index: int, detail: Detail) -> UncertainItem:
        verdict = self._highlighted[index]
        example = self.view.example(index, detail)
        item: UncertainItem = {**example, "label": verdict["label"], "runner_up": verdict["runner_up"]}
        if "labels" in verdict:
            item["labels"] = verdict["labels"]
        return item


def _labelled_item(view: View, index: int, verdict: Verdict, detail: Detail) -> LabelledItem:
    return {"index": index, "text": detail.cut(view.text(index)), **verdict, **view.place(index, detail)}


class Sampled(Report):
    """The sample is the main list. The labels so far stand beside it."""

    main = "sample"
    brief_bytes = limits.ANSWER_CHARS

    def __init__(self, view: View, ids: dict[int, str], labelled: Labelled | Found | None, *, complete: bool) -> None:
        super().__init__(view, len(ids), complete=complete)
        self.indices = list(ids)
        self._ids = ids
        self.labelled = labelled
        self.html_content = labelled.html_content if labelled else None

    def entry(self, n: int, detail: Detail) -> SampledItem:
        index = self.indices[n]
        text = self.view.text(index)
        if detail.is_bare:
            text = detail.cut(text)
        elif detail.chars is not None:
            text = excerpt(text, _LEAST_CHARS)
        return SampledItem(id=self._ids[index], index=index, text=text)

    def body(self, page: range, detail: Detail) -> ClassifyBody:
        body = ClassifyBody(counts={})
        if isinstance(self.labelled, Labelled) and detail.chars is None:
            body = self.labelled.body(range(self.labelled.length), detail)
        elif self.labelled:
            body = ClassifyBody(**self.labelled.tally(detail))
        body["sample"] = [self.entry(n, detail) for n in page]
        return body

    def notes(self, detail: Detail) -> list[str]:
        notes = self.labelled.notes(detail) if self.labelled else []
        if self.view.brief and any(len(self.view.text(index)) > _LEAST_CHARS for index in self.indices):
            notes.append('Texts that end in "…" are cut.')
        if isinstance(self.labelled, Labelled) and detail.chars is not None and not self.view.brief:
            notes.append("`result` is left out, to make room.")
        return notes

    def as_text(self, answer: ClassifyAnswer) -> Iterator[str]:
        return text_form.sample(answer, self.view)

    def as_csv(self, answer: ClassifyAnswer, notes: list[str]) -> Iterator[str]:
        # Once its last column is filled in, this is a table of examples.
        sample = answer.get("sample", [])
        return csv_lines(
            [{"index": item["index"], "text": item["text"], "label": "", "id": item["id"]} for item in sample]
        )

    def table(self, notes: list[str]) -> Iterator[str] | None:
        return self.labelled.table(notes) if self.labelled else None
