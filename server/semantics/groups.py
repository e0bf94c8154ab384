"""Cluster texts: prepare their vectors, choose the number of groups, and find each group's typical members."""

from typing import NamedTuple

import numpy as np

from .kmeans import assign, kmeans
from .vectors import Checkpoint, rounded, sums_by, unit

MAX_CHOSEN_GROUPS = 50

_LARGE = 1000
_AXES = 96
_NEIGHBOURS = 10
_MANY_GROUPS = 10
_FIT_SAMPLE = 20_000
_SAMPLE = 4096
_BLOCK = 2048


class Grouping(NamedTuple):
    members: list[np.ndarray]
    """For each group, largest first, its places, most typical first."""
    fit: np.ndarray
    """Each text's cosine to the centre of its group, in ten-thousandths."""


def cluster(vectors: np.ndarray, k: int, checkpoint: Checkpoint) -> Grouping:
    points = vectors
    if len(vectors) >= _LARGE:
        # With many groups, the few broadest axes would otherwise outvote those that tell the groups apart.
        points = _toward_neighbours(_main_axes(vectors, damping=0.25 * (k >= _MANY_GROUPS)), k, checkpoint)
    fitted = _sample(points, max(_FIT_SAMPLE, k))
    groups = kmeans(fitted, k, checkpoint)
    if len(fitted) < len(points):
        groups = assign(points, unit(sums_by(groups, fitted, k)))
    fit = np.empty(len(vectors), np.float32)
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups, minlength=k))[:-1])
    for places in members:
        own = vectors[places]
        fit[places] = rounded(own @ unit(own.sum(axis=0)))
    members.sort(key=lambda places: (-len(places), places[0]))
    return Grouping([places[np.argsort(-fit[places], kind="stable")] for places in members], fit)


def choose_count(vectors: np.ndarray, distinct: int, checkpoint: Checkpoint) -> int:
    """The number of groups with the best silhouette on a sample: first in coarse steps, then around the best."""
    points = _sample(vectors, _SAMPLE)
    points = _main_axes(points, damping=0) if len(points) >= _LARGE else points
    most = min(distinct, len(points) - 1, MAX_CHOSEN_GROUPS, max(2, len(points) // 2), int(2 * len(points) ** 0.5))
    if most < 2:
        return 1
    widths: dict[int, float] = {}

    def best_of(counts: np.ndarray) -> int:
        for k in sorted(set(np.rint(counts).clip(2, most).astype(int).tolist()) - set(widths)):
            widths[k] = _silhouette(points, kmeans(points, k, checkpoint, restarts=4), k)
        return max(sorted(widths), key=widths.__getitem__)

    return best_of(best_of(np.geomspace(2, most, 14)) * np.array([0.85, 0.92, 1.08, 1.15]))


def _silhouette(points: np.ndarray, groups: np.ndarray, k: int) -> float:
    """Exact for cosine distance, from group sums alone."""
    sizes, own = np.bincount(groups, minlength=k), (np.arange(len(points)), groups)
    totals = points @ sums_by(groups, points, k).T
    inside = 1 - (totals[own] - 1) / np.maximum(sizes[groups] - 1, 1)
    totals /= sizes
    totals[own] = -np.inf
    outside = 1 - totals.max(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-6)
    return round(float(np.mean(widths * (sizes[groups] > 1))), 5)


def _sample(points: np.ndarray, size: int) -> np.ndarray:
    return points if len(points) <= size else points[np.sort(np.random.default_rng(0).permutation(len(points))[:size])]


def _main_axes(vectors: np.ndarray, damping: float) -> np.ndarray:
    """The vectors on their principal axes: less noise, and a quarter of the arithmetic."""
    sample = _sample(vectors, _FIT_SAMPLE)
    mean = sample.mean(axis=0)
    centred = sample - mean
    spreads, axes = np.linalg.eigh(centred.T @ centred)
    spreads = np.maximum(spreads[-_AXES:], max(spreads[-1] * 1e-3, 1e-9))
    axes = (axes[:, -_AXES:] * spreads**-damping).astype(np.float32)
    return unit(vectors @ axes - mean @ axes)


def _toward_neighbours(points: np.ndarray, k: int, checkpoint: Checkpoint) -> np.ndarray:
    """Move each point halfway to its nearest neighbours, so that borders fall where texts are sparse."""
    sample = _sample(points, _SAMPLE)
    count = min(_NEIGHBOURS, len(sample) // (4 * k))
    if count < 2:
        return points
    moved = np.empty_like(points)
    for start in range(0, len(points), _BLOCK):
        checkpoint()
        block = points[start : start + _BLOCK]
        nearest = np.argpartition(block @ sample.T, -count, axis=1)[:, -count:]
        moved[start : start + _BLOCK] = unit(block + sample[nearest].mean(axis=1))
    return moved
