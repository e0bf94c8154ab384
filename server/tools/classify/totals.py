"""The counts of a classify report, and how far they can be trusted."""

from collections import Counter

import numpy as np

from ...answers.answer import Accuracy, ConfusedPair, shown_share
from ...answers.breakdown import contrasts
from ...answers.detail import Detail, lower
from ...answers.table import Cell
from ...answers.view import CountsBy, View
from ...call import Call
from ...maths.vectors import Best, top
from ...pipeline.totals import Results, ScoreSpread, count_by_value
from .accuracy import Check
from .answer import StandingOut, Tally
from .classifier import Classifier
from .exceptions import BLANK_MARGIN
from .teaching import NO_LABEL
from .values import ByValues

_HIGHLIGHTS = 10
_BRIEF_COUNTS = 100
_LEAST_RANGES = 20
_CONFUSED = 5
_BRIEF_CONFUSED = 3


class LabelTotals:
    """What the labels of all items add up to. Making it blocks."""

    def __init__(self, call: Call, view: View, results: Results, classifier: Classifier, values: ByValues) -> None:
        self.classifier = classifier
        self._values = values
        self.counts = np.zeros(classifier.label_count, np.int64)
        self.unmatched = 0
        self.given_counts = np.zeros(classifier.label_count, np.int64)
        self.given_count = 0
        """How many items the caller labelled."""
        self.blank_count = 0
        """How many say nothing."""
        self.spread = ScoreSpread()
        self.misfits = Best(_HIGHLIGHTS)
        self.uncertain = Best(_HIGHLIGHTS)
        for indices, entries in results.blocks():
            call.check_cancelled()
            self._add(indices, entries, view.weights(indices))
        self.open_count = len(results.indices) - self.given_count - self.blank_count
        self.by = count_by_value(call, view, results, classifier.categories_of_each)
        self._settled_by = CountsBy()
        if view.by and classifier.counting:
            self._settled_by = count_by_value(call, view, results, self._settled_categories)

    def count_ranges(self) -> np.ndarray | None:
        """For each label, the range of its true count, if the check is on items."""
        check = self.classifier.check
        if check is None:
            return None
        if self.classifier.counting is None:
            return self.given_counts[:, None] + check.count_ranges(self.counts - self.given_counts, self.open_count)
        of_others = self.classifier.counting.range_of_all(self.open_count)
        return _around(self.given_counts[:, None] + of_others[: len(self.counts)], self.counts)

    def ranges_in(self, value: str) -> np.ndarray | None:
        """The same for the items with one value of `by`."""
        check = self.classifier.check
        labels = range(len(self.counts))
        counts = np.array([self.by.pairs[value, label] for label in labels])
        if self.classifier.counting is None:
            return check.count_ranges(counts, self.by.items[value]) if check else None
        settled = np.array([self._settled_by.pairs[value, label] for label in range(len(labels) + 1)])
        open_count = self.by.items[value] - int(settled.sum())
        of_others = self.classifier.counting.range_of(self._values.number_of(value), open_count)
        return _around(settled[:-1, None] + of_others[: len(labels)], counts)

    def _settled_categories(self, entries: np.ndarray) -> list[list[int]]:
        is_settled = entries["is_given"] | (entries["margin"] == BLANK_MARGIN)
        categories = self.classifier.categories_of_each(entries)
        return [own if settled else [] for own, settled in zip(categories, is_settled.tolist(), strict=True)]

    def _add(self, indices: np.ndarray, entries: np.ndarray, weights: np.ndarray) -> None:
        is_given = entries["is_given"]
        is_blank = entries["margin"] == BLANK_MARGIN
        self.blank_count += int(is_blank.sum())
        is_open = ~is_given & ~is_blank
        positions, labels = self.classifier.labels_in(entries)
        np.add.at(self.counts, labels, weights[positions])
        np.add.at(self.given_counts, labels[is_given[positions]], 1)
        self.unmatched += int(np.delete(weights, positions).sum())
        self.given_count += int(is_given.sum())
        self.spread.add(entries["score"])
        has_subject = is_open & ~self.classifier.means_the_rest(entries["best"])
        self.misfits.offer(indices[has_subject], -entries["score"][has_subject])
        self.uncertain.offer(indices[is_open], -entries["margin"][is_open])


def _around(ranges: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.column_stack([np.minimum(ranges[:, 0], counts), np.maximum(ranges[:, 1], counts)])


class LabelCounts:
    """The totals as an answer shows them."""

    def __init__(self, view: View, names: list[str], totals: LabelTotals, is_checked_on_items: bool) -> None:
        self._view = view
        self._names = names
        self._classifier = totals.classifier
        self._counts = totals.counts
        self._largest_first: list[int] = top(self._counts, len(names)).tolist()
        self._unmatched = totals.unmatched
        self._shows_unmatched = self._classifier.min_score is not None or self._unmatched > 0
        self._counts_by = _named_counts(totals.by, [*names, NO_LABEL])
        # A sample of templates says nothing of their lines.
        self._ranges = totals.count_ranges() if is_checked_on_items and view.corpus.counts is None else None
        self._totals = totals
        self._contrasts = contrasts(totals.by)
        self._ranges_by: dict[str, np.ndarray | None] = {}
        self._confusions = self._classifier.check.confusions(_CONFUSED) if self._classifier.check else []

    def tally(self, detail: Detail) -> Tally:
        limit = self._limit(detail)
        labels = self._largest_first[:limit]
        tally = Tally(counts={self._names[label]: int(self._counts[label]) for label in labels})
        if self._shows_unmatched:
            tally["unmatched"] = self._unmatched
        if self._ranges is not None:
            ranged = labels[: self._range_limit(detail)]
            tally["count_ranges"] = {self._names[label]: self._ranges[label].tolist() for label in ranged}
        if self._classifier.check:
            tally["accuracy"] = self._accuracy(self._classifier.check)
            tally["confused"] = self._confused(detail)
        if self._counts_by:
            values = sorted(list(self._counts_by)[:limit])
            tally["counts_by"] = {value: dict(self._counts_by[value].most_common(limit)) for value in values}
            self._add_breakdown(tally, tally["counts_by"])
        return tally

    def _add_breakdown(self, tally: Tally, counts_by: dict[str, dict[str, int]]) -> None:
        tally["totals_by"] = {value: self._totals.by.items[value] for value in counts_by}
        if self._ranges is not None:
            tally["count_ranges_by"] = {value: self._ranges_in(value, list(own)) for value, own in counts_by.items()}
        names = [*self._names, NO_LABEL]
        tally["stands_out"] = [
            StandingOut(value=value, label=names[label], share=share, share_elsewhere=elsewhere)
            for value, label, share, elsewhere in self._contrasts
        ]

    def _ranges_in(self, value: str, names: list[str]) -> dict[str, list[int]]:
        if value not in self._ranges_by:
            self._ranges_by[value] = self._totals.ranges_in(value)
        ranges = self._ranges_by[value]
        of_name = dict(zip(self._names, ranges.tolist(), strict=True)) if ranges is not None else {}
        return {name: of_name[name] for name in names if name in of_name}

    def notes(self, detail: Detail) -> list[str]:
        notes: list[str] = []
        range_limit = self._range_limit(detail)
        if self._ranges is not None and range_limit and len(self._names) > range_limit:
            notes.append(f"count_ranges has only the {range_limit} largest labels.")
        limit = self._limit(detail)
        if limit is None:
            return notes
        if len(self._names) > limit:
            notes.append(f"`counts` has only the {limit} largest of {len(self._names):,} labels.")
        if len(self._counts_by) > limit:
            notes.append(
                f"counts_by has the {limit} commonest of {len(self._counts_by):,} values. "
                "For dates, try by=month(column)."
            )
        if any(len(counts) > limit for counts in self._counts_by.values()):
            notes.append(f"counts_by has only a value's {limit} commonest labels.")
        return notes

    def _limit(self, detail: Detail) -> int | None:
        if self._view.brief:
            return lower(detail.counts, _BRIEF_COUNTS)
        return detail.counts

    def _range_limit(self, detail: Detail) -> int | None:
        if self._view.brief or detail.highlights:
            return lower(detail.counts, _LEAST_RANGES)
        return None

    def _accuracy(self, check: Check) -> Accuracy:
        accuracy = shown_share(check.accuracy(), check.size)
        if self._classifier.has_tags:
            accuracy["precision"] = round(check.precision(), 2)
            accuracy["recall"] = round(check.recall(), 2)
        return accuracy

    def _confused(self, detail: Detail) -> list[ConfusedPair]:
        limit = detail.highlights
        if self._view.brief:
            limit = lower(limit, _BRIEF_CONFUSED)
        pairs: list[ConfusedPair] = []
        for first, second, times in self._confusions[:limit]:
            pairs.append(ConfusedPair(labels=[self._names[first], self._names[second]], count=times))
        return pairs


def _named_counts(counts: CountsBy, names: list[str]) -> dict[str, Counter[str]]:
    """The labels of each value of `by`, commonest value first."""
    commonest_first = sorted(counts.of_values().items(), key=lambda of_value: -of_value[1].total())
    return {value: Counter({names[label]: count for label, count in own.items()}) for value, own in commonest_first}


def count_rows(tally: Tally) -> list[list[Cell]]:
    """The counts of all, and then by each value, with their 95% ranges where a sample gives some."""
    rows: list[list[Cell]] = [["of", "label", "count", "low", "high"]]
    ranges = tally.get("count_ranges", {})
    count = tally.get("count")
    for label, size in tally["counts"].items():
        figures = (
            [count["estimate"], count["low"], count["high"]] if count else [size, *ranges.get(label, [None, None])]
        )
        rows.append(["all", label, *figures])
    for value, counts in tally.get("counts_by", {}).items():
        ranges = tally.get("count_ranges_by", {}).get(value, {})
        rows += [[value, label, size, *ranges.get(label, [None, None])] for label, size in counts.items()]
    return rows
