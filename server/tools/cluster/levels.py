"""Choose how many groups some texts form, and how many themes stand above them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...maths.sampling import sample_rows
from ...maths.threads import on_all_cores
from ...maths.vectors import CancelCheck, sums_by
from .kmeans import WORTH_THREADS, fit_axes, kmeans

MAX_GROUPS = 50
MAX_GROUPS_WITHOUT_THEMES = 12
MAX_THEMES = 10

_SAMPLE = 4096
_RESTARTS = 4
_COARSE_STEPS = 14
_AROUND_THE_BEST = (0.85, 0.92, 1.08, 1.15)
_ENOUGH_FOR_AXES = 200
_ENOUGH_FOR_FINE_AXES = 1000
_NOISE = 0.004
"""How much a silhouette differs between two samples of one table."""
_DISTINCT = 0.25
"""The silhouette of groups that stand so far apart that every sample finds them."""
_WIDTH_OF_A_PEAK = 2 * _NOISE
_FEW = range(3, 7)
_TWICE_AS_MANY = range(8, 13)
_CLEAR_LEAD = 1.03
_ENOUGH_TO_TELL = 60
_FAINT = 0.11
_KEPT_OF_HALVES = 0.43
_KEPT_OF_SEVERAL = 0.72


class Levels(NamedTuple):
    """The numbers of groups and of themes."""

    groups: int
    themes: int = 0
    are_themes_clear: bool = False
    """Whether the texts really fall into so many themes. Otherwise the themes only sum up the groups."""
    is_chosen_by_size: bool = False
    """No number of groups is clearly right."""


class _Silhouettes:
    """How clearly some points fall into each number of groups."""

    def __init__(self, points: np.ndarray, check_cancelled: CancelCheck) -> None:
        self._points = points
        self._check_cancelled = check_cancelled
        self._widths: dict[int, float] = {}

    def of(self, k: int) -> float:
        return self._of_each([k])[0]

    def _of_each(self, counts: Collection[int]) -> list[float]:
        # The largest go first, so that the cores finish together.
        new = sorted(set(counts) - set(self._widths), reverse=True)
        for_each = on_all_cores if len(new) > 1 and len(self._points) >= WORTH_THREADS else map
        self._widths.update(zip(new, for_each(self._measure, new), strict=True))
        return [self._widths[k] for k in counts]

    def _measure(self, k: int) -> float:
        partition = kmeans(self._points, k, self._check_cancelled, _RESTARTS, has_one_core=True)
        return _silhouette(self._points, partition.groups, k)

    def _best_of(self, counts: set[int]) -> int:
        in_order = sorted(counts)
        return in_order[int(np.argmax(self._of_each(in_order)))]

    def mean_of(self, counts: range) -> float:
        return sum(self._of_each(counts)) / len(counts)

    def best_count(self, most: int) -> int:
        """The number with the best silhouette: first in coarse steps, then around the best of those."""
        counts = _whole_counts(np.geomspace(2, most, _COARSE_STEPS), most)
        best = self._best_of(counts)
        counts |= _whole_counts(best * np.array(_AROUND_THE_BEST), most)
        return self._best_of(counts)

    def has_broad_level(self) -> bool:
        """Whether a few groups are clearer than twice as many. Means vary less between samples than peaks do."""
        return self.mean_of(_FEW) >= _CLEAR_LEAD * self.mean_of(_TWICE_AS_MANY)

    def are_real_topics(self, k: int) -> bool:
        """Cutting real topics makes far worse groups. An untidy table's halves are hardly better than twelfths."""
        if self.of(k) < _FAINT:
            return False
        most_kept = _KEPT_OF_HALVES if k < _FEW.start + 1 else _KEPT_OF_SEVERAL
        return self.of(k) >= _DISTINCT or self.of(max(MAX_GROUPS_WITHOUT_THEMES, 2 * k)) < most_kept * self.of(k)

    def broad_count(self, most: int) -> int:
        """Of the numbers that are about as good as the best, the one just past the peak. One too few loses more."""

        def with_the_one_before(k: int) -> float:
            return self.mean_of(range(max(k - 1, 2), k + 1))

        counts = self._as_good_as_the_best(most, _WIDTH_OF_A_PEAK)
        few = [k for k in counts if k < _FEW.stop]
        return max(few or counts, key=with_the_one_before)

    def steady_count(self, most: int) -> int:
        """A number up to `most` that the next sample would get too. Which is the very best changes between them."""
        if most >= _TWICE_AS_MANY[-1] and self.has_broad_level():
            return self.broad_count(most)
        return max(self._as_good_as_the_best(most, _NOISE))

    def _as_good_as_the_best(self, most: int, tolerance: float) -> list[int]:
        counts = range(2, most + 1)
        good_enough = max(self._of_each(counts)) - tolerance
        return [k for k in counts if self.of(k) >= good_enough]


def choose_levels(vectors: np.ndarray, distinct: int, check_cancelled: CancelCheck) -> Levels:
    """`distinct` is how many different texts there are."""
    sample = sample_rows(vectors, _SAMPLE)
    most = _most_groups(len(sample), distinct)
    if most < 2:
        return Levels(groups=1)
    as_given = _Silhouettes(sample, check_cancelled)
    on_axes = as_given
    if len(sample) >= _ENOUGH_FOR_AXES:
        on_axes = _Silhouettes(fit_axes(sample).project(sample), check_cancelled)

    fine = on_axes if len(sample) >= _ENOUGH_FOR_FINE_AXES else as_given
    groups = fine.best_count(most)
    if groups <= MAX_GROUPS_WITHOUT_THEMES and fine.of(groups) >= _DISTINCT:
        return Levels(groups)
    if groups <= MAX_GROUPS_WITHOUT_THEMES:
        steady = on_axes.steady_count(min(most, MAX_GROUPS_WITHOUT_THEMES))
        if len(sample) < _ENOUGH_TO_TELL or on_axes.are_real_topics(steady):
            return Levels(steady)
        return Levels(
            max(steady, min(most, MAX_GROUPS_WITHOUT_THEMES, round(0.7 * len(sample) ** 0.5))), is_chosen_by_size=True
        )
    if on_axes.has_broad_level():
        return Levels(groups, on_axes.broad_count(MAX_THEMES), are_themes_clear=True)
    # No number stands out, so the best would be another in the next sample.
    return Levels(groups, MAX_THEMES)


def _most_groups(texts: int, distinct: int) -> int:
    in_pairs = max(2, texts // 2)
    return min(distinct, texts - 1, in_pairs, int(2 * texts**0.5), MAX_GROUPS)


def _whole_counts(counts: np.ndarray, most: int) -> set[int]:
    return set(np.rint(counts).clip(2, most).astype(int).tolist())


def _silhouette(points: np.ndarray, groups: np.ndarray, k: int) -> float:
    """The mean silhouette. For cosine distance it follows exactly from the groups' sums."""
    sizes = np.bincount(groups, minlength=k)
    at_home = (np.arange(len(points)), groups)
    totals = points @ sums_by(groups, points, k).T
    companions = sizes[groups] - 1
    inside = 1 - (totals[at_home] - 1) / np.maximum(companions, 1)
    means = totals / sizes
    means[at_home] = -np.inf
    outside = 1 - means.max(axis=1)
    widths = (outside - inside) / np.maximum(inside, outside).clip(min=1e-6)
    widths[companions == 0] = 0
    return round(float(widths.mean()), 5)
