"""The labels of a streamed job: as they are stored, as they are counted, and as they are reported."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..answers.counts import NO_LABEL
from ..answers.detail import Detail
from ..answers.labels import TAG_SEPARATOR, Labelled
from ..answers.table import Cell
from ..answers.types.classify import ClassifyBody, Tally
from ..answers.view import View
from ..corpora.chunks import Chunk, RowItem
from ..readers.formulas import guarded
from ..semantics.labelling import Labelling
from ..semantics.lessons import Verdicts
from .best import Best, in_order
from .tallies import CountsBy, ScoreSpread

_CANDIDATES = 50
"""Of the lowest scores, and of the lowest margins. A report chooses its highlights among these."""
_TEN_THOUSAND = 10_000


class LabelColumns:
    """Turns labels into the entries that are stored, and those into cells."""

    def __init__(self, labels: list[str], learnt: Labelling) -> None:
        self.labels = labels
        self._learnt = learnt
        self._has_tags = learnt.tags is not None
        self.names = ["label", "score", "runner_up", "margin"]
        if self._has_tags:
            self.names.append("labels")
        tag_bytes = (len(labels) + 7) // 8 if self._has_tags else 0
        numbers = [("best", "<u2"), ("runner_up", "<u2"), ("score", "<f4"), ("margin", "<f4")]
        self.dtype = np.dtype([*numbers, ("is_matched", "?"), ("is_given", "?"), ("tags", "u1", (tag_bytes,))])

    def entries(self, labelling: Labelling, given: np.ndarray) -> np.ndarray:
        """`given` are the positions of the items that the caller labelled."""
        entries = np.zeros(len(labelling.is_matched), self.dtype)
        for name, column in labelling.verdicts._asdict().items():
            entries[name] = column
        entries["is_matched"] = labelling.is_matched
        entries["is_given"][given] = True
        if labelling.tags is not None:
            entries["tags"] = np.packbits(labelling.tags, axis=1)
        return entries

    def labelling(self, entries: np.ndarray) -> Labelling:
        verdicts = Verdicts(**{name: entries[name] for name in Verdicts._fields})
        tags = np.unpackbits(entries["tags"], axis=1, count=len(self.labels)).astype(bool) if self._has_tags else None
        return self._learnt._replace(verdicts=verdicts, is_matched=entries["is_matched"], tags=tags)

    def labels_of_each(self, entries: np.ndarray) -> list[list[str]]:
        labelling = self.labelling(entries)
        if self._has_tags:
            return [[self.labels[tag] for tag in labelling.labels_of(position)] for position in range(len(entries))]
        return [[] if label is None else [label] for label in self._best(entries, self.labels)]

    def cells(self, entries: np.ndarray) -> list[Sequence[Cell]]:
        """For the table, with the texts guarded."""
        columns = self._columns(entries, [guarded(label) for label in self.labels])
        if self._has_tags:
            columns.append([guarded(TAG_SEPARATOR.join(tags)) for tags in self.labels_of_each(entries)])
        return list(zip(*columns, strict=True))

    def verdicts(self, entries: np.ndarray) -> Iterator[dict[str, object]]:
        """For the entries of `result`."""
        columns: list[Sequence[object]] = [*self._columns(entries, self.labels)]
        if self._has_tags:
            columns.append(self.labels_of_each(entries))
        for values in zip(*columns, strict=True):
            yield dict(zip(self.names, values, strict=True))

    def _columns(self, entries: np.ndarray, labels: list[str]) -> list[Sequence[Cell]]:
        has_rivals = len(labels) > 1
        runners_up = [labels[label] if has_rivals else None for label in entries["runner_up"].tolist()]
        return [self._best(entries, labels), _shown(entries["score"]), runners_up, _shown(entries["margin"])]

    def _best(self, entries: np.ndarray, labels: list[str]) -> list[str | None]:
        matches = zip(entries["best"].tolist(), entries["is_matched"].tolist(), strict=True)
        return [labels[best] if is_matched else None for best, is_matched in matches]


class LabelTotals:
    """What the labels of all chunks add up to."""

    def __init__(self, columns: LabelColumns) -> None:
        self.columns = columns
        self.counts = np.zeros(len(columns.labels), np.int64)
        self.given_counts = np.zeros(len(columns.labels), np.int64)
        self.open_count = 0
        """How many items the caller did not label."""
        self.unmatched = 0
        self.spread = ScoreSpread()
        self.by = CountsBy[str]()
        self._lowest = {"score": Best(_CANDIDATES), "margin": Best(_CANDIDATES)}
        self._entry_of: dict[int, np.void] = {}

    def add(self, chunk: Chunk, entries: np.ndarray, by: Sequence[str] | None) -> None:
        labelling = self.columns.labelling(entries)
        is_given = entries["is_given"]
        self.counts += labelling.counts(np.ones(len(entries), np.int64))
        self.given_counts += labelling.counts(is_given.astype(np.int64))
        self.open_count += int(np.count_nonzero(~is_given))
        self.unmatched += int(np.count_nonzero(~labelling.has_label()))
        self.spread.add(entries["score"])
        if by:
            self.by.add(by, (labels or [NO_LABEL] for labels in self.columns.labels_of_each(entries)))
        for name, lowest in self._lowest.items():
            lowest.offer(chunk, np.where(is_given, -np.inf, -entries[name]))
        earlier = self._entry_of
        self._entry_of = {}
        for item in self._candidates():
            offset = item.item - chunk.first_item
            self._entry_of[item.item] = earlier[item.item] if offset < 0 else entries[offset].copy()

    def highlights(self) -> tuple[list[RowItem], np.ndarray]:
        """The items that may deserve a second look, with their entries."""
        items = self._candidates()
        return items, np.array([self._entry_of[item.item] for item in items], self.columns.dtype)

    def _candidates(self) -> list[RowItem]:
        return in_order(*(lowest.items() for lowest in self._lowest.values()))


class StreamedLabels(Labelled):
    """A brief report, whose counts are those of all the rows. The rows themselves are in its table."""

    def __init__(
        self, view: View, items: list[RowItem], entries: np.ndarray, totals: LabelTotals, learnt: Labelled
    ) -> None:
        super().__init__(
            replace(view, brief=True),
            np.array([item.item for item in items]),
            totals.columns.labels,
            totals.columns.labelling(entries),
            entries["is_given"],
            has_min_score=False,
            is_checked_on_items=False,
            complete=True,
        )
        self.every_entry: Callable[[], Iterator[object]] | None = None
        self._totals = totals
        self._learnt = learnt

    def body(self, page: range, detail: Detail) -> ClassifyBody:
        return {**super().body(page, detail), "score_spread": self._totals.spread.quantiles()}

    def tally(self, detail: Detail) -> Tally:
        totals = self._totals
        largest_first = np.argsort(-totals.counts, kind="stable").tolist()
        # The sample's own tally has the accuracy, and says which of the other fields belong.
        tally = self._learnt.tally(detail)
        tally["counts"] = {self.names[label]: int(totals.counts[label]) for label in largest_first}
        if "unmatched" in tally or totals.unmatched:
            tally["unmatched"] = totals.unmatched
        check = self._learnt.labelling.check
        if "count_ranges" in tally and check:
            open_ranges = check.count_ranges(totals.counts - totals.given_counts, totals.open_count)
            ranges = totals.given_counts[:, None] + open_ranges
            tally["count_ranges"] = {self.names[label]: ranges[label].tolist() for label in largest_first}
        if totals.by.counts:
            counts_by = totals.by.counts
            tally["counts_by"] = {value: dict(counts_by[value].most_common()) for value in sorted(counts_by)}
        return tally

    def remarks(self, detail: Detail) -> list[str]:
        return []

    def streamed_entries(self) -> Iterator[object] | None:
        return self.every_entry() if self.every_entry else None


def _shown(scores: np.ndarray) -> list[float]:
    return (scores.astype(np.float64) / _TEN_THOUSAND).tolist()
