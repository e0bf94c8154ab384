"""The counts of a classify report, and how far they can be trusted."""

import math
from collections import Counter

import numpy as np

from ...answers.answer import Accuracy, ConfusedPair
from ...answers.detail import Detail, lower
from ...answers.view import CountsBy, View
from ...call import Call
from ...maths.vectors import Best, top
from ...pipeline.totals import Results, ScoreSpread, count_by_value
from .accuracy import Check
from .answer import Tally
from .classifier import Classifier

NO_LABEL = "(none)"

_HIGHLIGHTS = 10
_BRIEF_COUNTS = 100
_LEAST_RANGES = 20
_CONFUSED = 5
_BRIEF_CONFUSED = 3


class LabelTotals:
    """What the labels of all items add up to. Making it blocks."""

    def __init__(self, call: Call, view: View, results: Results, classifier: Classifier) -> None:
        self.classifier = classifier
        self.counts = np.zeros(classifier.label_count, np.int64)
        self.unmatched = 0
        self.given_counts = np.zeros(classifier.label_count, np.int64)
        self.given_count = 0
        """How many items the caller labelled."""
        self.spread = ScoreSpread()
        self.misfits = Best(_HIGHLIGHTS)
        self.uncertain = Best(_HIGHLIGHTS)
        for indices, entries in results.blocks():
            call.check_cancelled()
            self._add(indices, entries, view.weights(indices))
        self.open_count = len(results.indices) - self.given_count
        self.by = count_by_value(call, view, results, classifier.categories_of_each)

    def count_ranges(self) -> np.ndarray | None:
        """For each label, the range of its true count, if the check is on items."""
        check = self.classifier.check
        if check is None:
            return None
        return self.given_counts[:, None] + check.count_ranges(self.counts - self.given_counts, self.open_count)

    def _add(self, indices: np.ndarray, entries: np.ndarray, weights: np.ndarray) -> None:
        is_given = entries["is_given"]
        positions, labels = self.classifier.labels_in(entries)
        np.add.at(self.counts, labels, weights[positions])
        np.add.at(self.given_counts, labels[is_given[positions]], 1)
        self.unmatched += int(np.delete(weights, positions).sum())
        self.given_count += int(is_given.sum())
        self.spread.add(entries["score"])
        self.misfits.offer(indices[~is_given], -entries["score"][~is_given])
        self.uncertain.offer(indices[~is_given], -entries["margin"][~is_given])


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
        return tally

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
        share = check.accuracy()
        # The range is rounded outward.
        accuracy = Accuracy(
            estimate=round(share.estimate, 2),
            low=math.floor(100 * share.low) / 100,
            high=math.ceil(100 * share.high) / 100,
            checked=check.size,
        )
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
