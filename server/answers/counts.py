"""The counts of a classify report, and how far they can be trusted."""

import math
from collections import Counter, defaultdict

import numpy as np

from ..semantics.accuracy import Check
from ..semantics.labelling import Labelling
from ..semantics.vectors import top
from .detail import Detail, lower
from .types.classify import Accuracy, ConfusedPair, Tally
from .view import View

NO_LABEL = "(none)"

_BRIEF_COUNTS = 100
_LEAST_RANGES = 20
_CONFUSED = 5
_BRIEF_CONFUSED = 3


class LabelCounts:
    """How many items have each label, in all and for each value of `by`."""

    def __init__(
        self, view: View, indices: np.ndarray, names: list[str], labelling: Labelling, *, has_min_score: bool
    ) -> None:
        self._view = view
        self._names = names
        self._labelling = labelling
        weights = view.weights(indices)
        self._counts = labelling.counts(weights)
        self._largest_first: list[int] = top(self._counts, len(names)).tolist()
        self._unmatched = int(weights[~labelling.has_label()].sum())
        self._shows_unmatched = bool(has_min_score or self._unmatched)
        self._counts_by = self._count_by_value(indices.tolist())
        self._ranges: np.ndarray | None = None
        self._confusions = labelling.check.confusions(_CONFUSED) if labelling.check else []

    def estimate_ranges(self, is_given: np.ndarray) -> None:
        """Work out each label's true count, from a check on items. `is_given` marks those that are beyond doubt."""
        check = self._labelling.check
        if check is None or self._view.corpus.counts is not None:
            # A sample of templates says nothing of their lines.
            return
        sure_counts = self._labelling.counts(is_given.astype(np.int64))
        open_items = int(np.count_nonzero(~is_given))
        self._ranges = sure_counts[:, None] + check.count_ranges(self._counts - sure_counts, open_items)

    def tally(self, detail: Detail) -> Tally:
        limit = self._limit(detail)
        labels = self._largest_first[:limit]
        tally = Tally(counts={self._names[label]: int(self._counts[label]) for label in labels})
        if self._shows_unmatched:
            tally["unmatched"] = self._unmatched
        if self._ranges is not None:
            ranged = labels[: self._range_limit(detail)]
            tally["count_ranges"] = {self._names[label]: self._ranges[label].tolist() for label in ranged}
        if self._labelling.check:
            tally["accuracy"] = self._accuracy(self._labelling.check)
            tally["confused"] = self._confused(detail)
        if self._counts_by:
            values = sorted(list(self._counts_by)[:limit])
            tally["counts_by"] = {value: dict(self._counts_by[value].most_common(limit)) for value in values}
        return tally

    def remarks(self, detail: Detail) -> list[str]:
        remarks: list[str] = []
        range_limit = self._range_limit(detail)
        if self._ranges is not None and range_limit and len(self._names) > range_limit:
            remarks.append(f"count_ranges has only the {range_limit} largest labels.")
        limit = self._limit(detail)
        if limit is None:
            return remarks
        if len(self._names) > limit:
            remarks.append(f"`counts` has only the {limit} largest of {len(self._names):,} labels.")
        if len(self._counts_by) > limit:
            remarks.append(
                f"counts_by has the {limit} commonest of {len(self._counts_by):,} values. "
                "For dates, try by=month(column)."
            )
        if any(len(counts) > limit for counts in self._counts_by.values()):
            remarks.append(f"counts_by has only a value's {limit} commonest labels.")
        return remarks

    def _limit(self, detail: Detail) -> int | None:
        if self._view.brief:
            return lower(detail.counts, _BRIEF_COUNTS)
        return detail.counts

    def _range_limit(self, detail: Detail) -> int | None:
        if self._view.brief or detail.highlights:
            return lower(detail.counts, _LEAST_RANGES)
        return None

    def _count_by_value(self, indices: list[int]) -> dict[str, Counter[str]]:
        """The labels of each value of `by`, commonest value first."""
        values = self._view.by
        if not values:
            return {}
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for n, index in enumerate(indices):
            names = [self._names[label] for label in self._labelling.labels_of(n)]
            counts[values[index]].update(names or [NO_LABEL])
        commonest_first = sorted(counts, key=lambda value: -counts[value].total())
        return {value: counts[value] for value in commonest_first}

    def _accuracy(self, check: Check) -> Accuracy:
        share = check.accuracy()
        # The range is rounded outward.
        accuracy = Accuracy(
            estimate=round(share.estimate, 2),
            low=math.floor(100 * share.low) / 100,
            high=math.ceil(100 * share.high) / 100,
            checked=check.size,
        )
        if self._labelling.tags is not None:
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
