"""Seeded k-means on unit vectors, and the principal axes on which it works. No group is ever empty."""

from typing import NamedTuple

import numpy as np

from ...maths.threads import on_all_cores
from ...maths.vectors import CancelCheck, sums_by, unit

_AXES = 96
_LEAST_SPREAD = 1e-3
"""As a share of the broadest axis's, so that damping cannot blow up an axis that holds only rounding."""

RESTARTS = 10

_MAX_ROUNDS = 100
WORTH_THREADS = 2000
"""With fewer points, threads only wait for each other."""
_SETTLED_SHARE = 0.001
_BLOCK_SCORES = 1 << 22


class Axes(NamedTuple):
    mean: np.ndarray
    directions: np.ndarray
    """One in each column."""

    def project(self, vectors: np.ndarray) -> np.ndarray:
        """Unit points on the axes."""
        return unit(vectors @ self.directions - self.mean @ self.directions)


def fit_axes(vectors: np.ndarray, damping: float = 0) -> Axes:
    """`damping` is the power of its spread by which each axis is divided."""
    mean = vectors.mean(axis=0)
    centred = vectors - mean
    spreads, directions = np.linalg.eigh(centred.T @ centred)
    floor = max(spreads[-1] * _LEAST_SPREAD, 1e-9)
    scales = np.maximum(spreads[-_AXES:], floor) ** -damping
    return Axes(mean, (directions[:, -_AXES:] * scales).astype(np.float32))


class Partition(NamedTuple):
    """Points in groups."""

    groups: np.ndarray
    """Each point's group."""
    centres: np.ndarray
    cohesion: float
    """The sum of each point's cosine to its centre."""


class _Draws(NamedTuple):
    """The random numbers of one run."""

    first_seed: int
    heights: np.ndarray
    """From 0 to 1: a row of a few for each further seed."""


def kmeans(
    points: np.ndarray, k: int, check_cancelled: CancelCheck, restarts: int = RESTARTS, *, has_one_core: bool = False
) -> Partition:
    """The most cohesive of several runs."""
    random = np.random.default_rng(0)
    draws = [
        _Draws(int(random.integers(len(points))), random.random((k - 1, 2 + int(np.log(k))))) for _ in range(restarts)
    ]
    # Products with a few centres are fastest when each axis lies in one piece.
    by_axis = np.ascontiguousarray(points.T)

    def run(own: _Draws) -> Partition:
        return _settle(points, by_axis, points[_seeds(points, by_axis, own, check_cancelled)], check_cancelled)

    for_each = map if has_one_core or len(points) < WORTH_THREADS else on_all_cores
    return max(for_each(run, draws), key=lambda partition: partition.cohesion)


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each point's nearest centre."""
    step = max(1, _BLOCK_SCORES // len(centres))
    countdown = np.arange(len(centres), 0, -1, dtype=np.min_scalar_type(len(centres)))[:, None]
    groups = np.empty(len(points), np.intp)
    for start in range(0, len(points), step):
        block = slice(start, start + step)
        scores = centres @ points[block].T
        # It is argmax, which NumPy does far slower along so short an axis.
        is_best = scores == scores.max(axis=0)
        groups[block] = len(centres) - (is_best * countdown).max(axis=0)
    return groups


def assign(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each point's nearest centre. A centre that wins nothing takes the worst-fitting point that can be spared."""
    groups = nearest(points, centres)
    sizes = np.bincount(groups, minlength=len(centres))
    if sizes.all():
        return groups
    cosines = np.einsum("ij,ij->i", points, centres[groups])
    worst_first = iter(np.argsort(cosines, kind="stable"))
    for empty in np.flatnonzero(sizes == 0):
        spared = next(point for point in worst_first if sizes[groups[point]] > 1)
        sizes[groups[spared]] -= 1
        groups[spared] = empty
        sizes[empty] = 1
    return groups


def _seeds(points: np.ndarray, by_axis: np.ndarray, draws: _Draws, check_cancelled: CancelCheck) -> list[int]:
    """Each next seed is the best of a few points, drawn in proportion to their distance from the seeds so far."""
    chosen = [draws.first_seed]
    distances = np.maximum(1 - points @ points[draws.first_seed], 0)
    for heights in draws.heights:
        check_cancelled()
        ladder = np.cumsum(distances, dtype=np.float64)
        candidates = np.searchsorted(ladder, heights * ladder[-1]).clip(max=len(points) - 1)
        to_candidates = np.maximum(1 - points[candidates] @ by_axis, 0)
        after = np.minimum(distances, to_candidates)
        best = int(after.sum(axis=1).argmin())
        chosen.append(int(candidates[best]))
        distances = after[best]
    return chosen


def _settle(points: np.ndarray, by_axis: np.ndarray, seeds: np.ndarray, check_cancelled: CancelCheck) -> Partition:
    groups = assign(by_axis.T, seeds)
    sums = sums_by(groups, points, len(seeds))
    for _ in range(_MAX_ROUNDS):
        check_cancelled()
        before = groups
        groups = assign(by_axis.T, unit(sums))
        # Few points move after the first rounds, so only those are summed again.
        moved = np.flatnonzero(groups != before)
        columns = np.arange(len(moved))
        changes = np.zeros((len(seeds), len(moved)), np.float32)
        changes[groups[moved], columns] = 1
        changes[before[moved], columns] = -1
        sums += changes @ points[moved]
        if len(moved) <= _SETTLED_SHARE * len(points):
            break
    cohesion = float(np.linalg.norm(sums, axis=1).sum())
    return Partition(groups, unit(sums), cohesion)
