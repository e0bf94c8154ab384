"""Group texts: fit centres on a sample, assign every text to one, and find each group's typical members."""

from typing import NamedTuple

import numpy as np

from ...maths.sampling import sample_rows
from ...maths.threads import on_all_cores
from ...maths.vectors import CancelCheck, rounded, unit
from .kmeans import Axes, assign, fit_axes, kmeans, nearest

_ENOUGH_TO_SMOOTH = 400
_FIT_SAMPLE = 20_000
_NEIGHBOUR_SAMPLE = 4096
_NEIGHBOURS = 10
_MANY_GROUPS = 10
_DAMPING = 0.25
_THEME_WEIGHT = 0.7
_BLOCK = 512


class Themes(NamedTuple):
    """A few broad centres."""

    axes: Axes
    centres: np.ndarray

    def of(self, vectors: np.ndarray) -> np.ndarray:
        """Each text's theme."""
        return nearest(self.axes.project(vectors), self.centres)

    def of_group(self, vectors: np.ndarray) -> int:
        """The theme of most of a group's texts."""
        return int(np.bincount(self.of(vectors)).argmax())


class _Smoothing(NamedTuple):
    """Moves each text halfway to its nearest neighbours, so that borders fall where texts are sparse."""

    axes: Axes
    landmarks: np.ndarray
    neighbours: int

    def apply(self, vectors: np.ndarray, check_cancelled: CancelCheck) -> np.ndarray:
        points = self.axes.project(vectors)
        if self.neighbours < 2:
            return points

        def smooth(start: int) -> None:
            check_cancelled()
            block = points[start : start + _BLOCK]
            by_nearness = np.argpartition(block @ self.landmarks.T, -self.neighbours, axis=1)
            closest = self.landmarks[by_nearness[:, -self.neighbours :]]
            block[:] = unit(block + closest.mean(axis=1))

        on_all_cores(smooth, range(0, len(points), _BLOCK))
        return points


class Space(NamedTuple):
    """Where texts are grouped. Once it is fitted, it gives the points of any texts."""

    smoothing: _Smoothing | None
    within: Themes | None

    def points(self, vectors: np.ndarray, check_cancelled: CancelCheck) -> np.ndarray:
        points = vectors
        if self.smoothing:
            points = self.smoothing.apply(vectors, check_cancelled)
        if self.within:
            points = set_apart(points, self.within.of(vectors), len(self.within.centres), _THEME_WEIGHT)
        return points


class Membership(NamedTuple):
    members: list[np.ndarray]
    """For each group, largest first, the positions of its texts, most typical first."""
    typicality: np.ndarray
    """Each text's cosine to the centre of its group, in ten-thousandths."""


def fit_themes(vectors: np.ndarray, count: int, check_cancelled: CancelCheck) -> Themes:
    sample = sample_rows(vectors, _FIT_SAMPLE)
    axes = fit_axes(sample)
    return Themes(axes, kmeans(axes.project(sample), count, check_cancelled).centres)


def fit_space(vectors: np.ndarray, count: int, within: Themes | None = None) -> Space:
    """The space for `count` groups. `within` keeps a group from reaching across two of those themes."""
    return Space(_fit_smoothing(sample_rows(vectors, _FIT_SAMPLE), count), within)


def fit_centres(points: np.ndarray, count: int, check_cancelled: CancelCheck) -> np.ndarray:
    """The centres of `count` groups, in the space of the points."""
    sample = sample_rows(points, max(_FIT_SAMPLE, count))
    return kmeans(sample, count, check_cancelled).centres


def find_groups(
    vectors: np.ndarray, count: int, check_cancelled: CancelCheck, within: Themes | None = None
) -> np.ndarray:
    """Each text's group. No group is left empty."""
    points = fit_space(vectors, count, within).points(vectors, check_cancelled)
    return assign(points, fit_centres(points, count, check_cancelled))


def set_apart(vectors: np.ndarray, classes: np.ndarray, count: int, weight: float = 1) -> np.ndarray:
    """The vectors with one more axis for each of `count` classes, so that texts of different classes lie apart."""
    marks = np.eye(count, dtype=np.float32)[classes]
    return unit(np.hstack([vectors, np.float32(weight) * marks]))


def membership(vectors: np.ndarray, groups: np.ndarray) -> Membership:
    """`groups` has each text's group."""
    by_group = np.argsort(groups, kind="stable")
    ends = np.cumsum(np.bincount(groups))
    members = np.split(by_group, ends[:-1])
    members.sort(key=lambda positions: (-len(positions), positions[0]))
    typicality = np.empty(len(vectors), np.float32)
    typical_first: list[np.ndarray] = []
    for positions in members:
        inside = vectors[positions]
        cosines = rounded(inside @ unit(inside.sum(axis=0)))
        typicality[positions] = cosines
        typical_first.append(positions[np.argsort(-cosines, kind="stable")])
    return Membership(typical_first, typicality)


def _fit_smoothing(sample: np.ndarray, groups: int) -> _Smoothing | None:
    if len(sample) < _ENOUGH_TO_SMOOTH:
        return None
    # With many groups, the few broadest axes would otherwise outvote those that tell the groups apart.
    damping = _DAMPING if groups >= _MANY_GROUPS else 0
    axes = fit_axes(sample, damping)
    landmarks = axes.project(sample_rows(sample, _NEIGHBOUR_SAMPLE))
    # Neighbours must stay well inside a group of the usual size.
    neighbours = min(_NEIGHBOURS, len(landmarks) // (4 * groups))
    return _Smoothing(axes, landmarks, neighbours)
