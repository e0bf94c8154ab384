"""Seeded k-means on unit vectors, with greedy k-means++ seeding. No group is ever empty."""

import numpy as np

from .vectors import Checkpoint, sums_by, unit

RESTARTS = 10

_MAX_ROUNDS = 100
_SETTLED_SHARE = 0.001
_BLOCK_SCORES = 1 << 22


def kmeans(points: np.ndarray, k: int, checkpoint: Checkpoint, restarts: int = RESTARTS) -> np.ndarray:
    """Each point's group, from the restart that fits best."""
    random = np.random.default_rng(0)
    runs = (_settle(points, _seeds(points, k, random, checkpoint), checkpoint) for _ in range(restarts))
    return max(runs, key=lambda run: run[1])[0]


def assign(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each point's nearest centre. A centre that wins nothing takes the worst-fitting point that can be spared."""
    step = max(1, _BLOCK_SCORES // len(centres))
    groups = np.concatenate([(points[n : n + step] @ centres.T).argmax(axis=1) for n in range(0, len(points), step)])
    sizes = np.bincount(groups, minlength=len(centres))
    if sizes.all():
        return groups
    worst_first = iter(np.argsort(np.einsum("ij,ij->i", points, centres[groups]), kind="stable"))
    for empty in np.flatnonzero(sizes == 0):
        point = next(point for point in worst_first if sizes[groups[point]] > 1)
        sizes[groups[point]] -= 1
        groups[point], sizes[empty] = empty, 1
    return groups


def _seeds(points: np.ndarray, k: int, random: np.random.Generator, checkpoint: Checkpoint) -> np.ndarray:
    chosen = [int(random.integers(len(points)))]
    distances = np.maximum(1 - points @ points[chosen[0]], 0)
    for _ in range(k - 1):
        checkpoint()
        ladder = np.cumsum(distances, dtype=np.float64)
        draws = np.searchsorted(ladder, random.random(2 + int(np.log(k))) * ladder[-1]).clip(max=len(points) - 1)
        after = np.minimum(distances, np.maximum(1 - points[draws] @ points.T, 0))
        best = int(after.sum(axis=1).argmin())
        chosen.append(int(draws[best]))
        distances = after[best]
    return points[chosen]


def _settle(points: np.ndarray, centres: np.ndarray, checkpoint: Checkpoint) -> tuple[np.ndarray, float]:
    k = len(centres)
    groups = assign(points, centres)
    sums = sums_by(groups, points, k)
    for _ in range(_MAX_ROUNDS):
        checkpoint()
        before, groups = groups, assign(points, unit(sums))
        # Few points move after the first rounds, so only those are summed again.
        moved = np.flatnonzero(groups != before)
        np.add.at(sums, groups[moved], points[moved])
        np.subtract.at(sums, before[moved], points[moved])
        if len(moved) <= _SETTLED_SHARE * len(points):
            break
    return groups, float(np.linalg.norm(sums, axis=1).sum())
