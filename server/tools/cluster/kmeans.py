"""Seeded k-means on unit vectors, and the principal axes on which it works. No group is ever empty."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...maths.threads import on_all_cores
from ...maths.vectors import CancelCheck, sums_by, unit

_AXES = 96
_LEAST_SPREAD = 1e-3
"""As a share of the broadest axis's, so that damping cannot blow up an axis that holds only rounding."""

RESTARTS = 10

_MAX_ROUNDS = 100
_WORTH_THREADS = 2000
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


def kmeans(points: np.ndarray, k: int, check_cancelled: CancelCheck, restarts: int = RESTARTS) -> Partition:
    """The most cohesive of several runs."""
    random = np.random.default_rng(0)
    seeds = [_seeds(points, k, random, check_cancelled) for _ in range(restarts)]
    for_each = on_all_cores if len(points) >= _WORTH_THREADS else map
    runs = for_each(partial(_settle, points, check_cancelled=check_cancelled), seeds)
    return max(runs, key=lambda run: run.cohesion)


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each point's nearest centre."""
    step = max(1, _BLOCK_SCORES // len(centres))
    groups = np.empty(len(points), np.intp)
    for start in range(0, len(points), step):
        block = slice(start, start + step)
        groups[block] = (points[block] @ centres.T).argmax(axis=1)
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


def _seeds(points: np.ndarray, k: int, random: np.random.Generator, check_cancelled: CancelCheck) -> np.ndarray:
    """Each next seed is the best of a few points, drawn in proportion to their distance from the seeds so far."""
    first = int(random.integers(len(points)))
    chosen = [first]
    distances = np.maximum(1 - points @ points[first], 0)
    draws = 2 + int(np.log(k))
    for _ in range(k - 1):
        check_cancelled()
        ladder = np.cumsum(distances, dtype=np.float64)
        heights = random.random(draws) * ladder[-1]
        candidates = np.searchsorted(ladder, heights).clip(max=len(points) - 1)
        to_candidates = np.maximum(1 - points[candidates] @ points.T, 0)
        after = np.minimum(distances, to_candidates)
        best = int(after.sum(axis=1).argmin())
        chosen.append(int(candidates[best]))
        distances = after[best]
    return points[chosen]


def _settle(points: np.ndarray, seeds: np.ndarray, check_cancelled: CancelCheck) -> Partition:
    groups = assign(points, seeds)
    sums = sums_by(groups, points, len(seeds))
    for _ in range(_MAX_ROUNDS):
        check_cancelled()
        before = groups
        groups = assign(points, unit(sums))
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
