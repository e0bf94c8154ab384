"""Lay vectors out on a plane so that neighbours stay together.

This is t-SNE (van der Maaten and Hinton, 2008) on a sample. Every other vector is placed among its neighbours there.
"""

from typing import NamedTuple

import numpy as np

from .sampling import sample_rows
from .vectors import CancelCheck

SAMPLE = 3500
"""The most vectors that are laid out against each other. The time grows with the square of this."""

_PERPLEXITY = 20
_NEIGHBOURS_PER_PERPLEXITY = 3
_BISECTIONS = 30
_EARLY_STEPS = 70
_LATE_STEPS = 180
_EXAGGERATION = 12
_LONGEST_STEP = 5
_BLOCK = 64
"""So many rows of forces stay in the processor's cache."""
_PLACING_BLOCK = 1024
_PLACING_NEIGHBOURS = 5
_NEARBY = 0.02
"""Of the map's width."""
_SCATTER = 0.002
_SEED = 24


class _Links(NamedTuple):
    """For each point, its nearest neighbours and how strongly each attracts it."""

    neighbours: np.ndarray
    strengths: np.ndarray


def lay_out(vectors: np.ndarray, check_cancelled: CancelCheck, sample_size: int = SAMPLE) -> np.ndarray:
    """A point in the unit square for each unit vector. The same vectors give the same points."""
    sample = sample_rows(np.arange(len(vectors)), sample_size)
    anchors = _in_unit_square(_tsne(vectors[sample], check_cancelled))
    points = np.empty((len(vectors), 2), np.float32)
    points[sample] = anchors
    rest = np.setdiff1d(np.arange(len(vectors)), sample)
    anchor_vectors = vectors[sample]
    for start in range(0, len(rest), _PLACING_BLOCK):
        check_cancelled()
        block = rest[start : start + _PLACING_BLOCK]
        points[block] = _placed(vectors[block] @ anchor_vectors.T, anchors)
    # Otherwise many would hide behind one anchor.
    points[rest] += np.random.default_rng(_SEED).normal(0, _SCATTER, (len(rest), 2))
    return points.clip(0, 1)


def _tsne(vectors: np.ndarray, check_cancelled: CancelCheck) -> np.ndarray:
    points = _first_points(vectors)
    if len(vectors) < 3:
        return points
    links = _links(vectors)
    velocity = np.zeros_like(points)
    gains = np.ones_like(points)
    for step in range(_EARLY_STEPS + _LATE_STEPS):
        check_cancelled()
        # Strong attraction at first lets the clusters form and pass each other.
        is_early = step < _EARLY_STEPS
        exaggeration = _EXAGGERATION if is_early else 1
        momentum = 0.5 if is_early else 0.8
        gradient = exaggeration * _attraction(points, links) - _repulsion(points)
        keeps_direction = gradient * velocity < 0
        gains = np.where(keeps_direction, gains + 0.2, gains * 0.8).clip(min=0.01)
        # The rate is that of Belkina et al., 2019.
        rate = len(points) / exaggeration
        velocity = momentum * velocity - rate * gains * gradient
        velocity = velocity.clip(-_LONGEST_STEP, _LONGEST_STEP)
        points += velocity
        points -= points.mean(axis=0)
    return points


def _first_points(vectors: np.ndarray) -> np.ndarray:
    """The two principal components, very small. They settle which clusters lie near each other."""
    centred = vectors - vectors.mean(axis=0)
    _, axes = np.linalg.eigh(centred.T @ centred)
    points = centred @ axes[:, [-1, -2]]
    points *= 1e-4 / max(float(points.std()), 1e-6)
    # Copies of one text must not start at one point, or nothing would ever part them.
    points += np.random.default_rng(_SEED).normal(0, 1e-6, points.shape)
    return points.astype(np.float32)


def _links(vectors: np.ndarray) -> _Links:
    count = len(vectors)
    perplexity = min(_PERPLEXITY, max(1.5, count / 6))
    neighbour_count = min(count - 1, int(_NEIGHBOURS_PER_PERPLEXITY * perplexity))
    distances = 1 - vectors @ vectors.T
    np.fill_diagonal(distances, np.inf)
    neighbours = np.argpartition(distances, neighbour_count - 1, axis=1)[:, :neighbour_count].copy()
    shares = _shares(np.take_along_axis(distances, neighbours, axis=1), perplexity)
    return _Links(neighbours, (shares / (2 * count)).astype(np.float32))


def _shares(distances: np.ndarray, perplexity: float) -> np.ndarray:
    """For each row, Gaussian weights that sum to 1, as wide as makes `perplexity` neighbours count."""
    gaps = distances - distances.min(axis=1, keepdims=True)
    low = np.full((len(gaps), 1), -5.0)
    high = np.full((len(gaps), 1), 15.0)
    shares = gaps
    for _ in range(_BISECTIONS):
        log_sharpness = (low + high) / 2
        shares = np.exp(-gaps * np.exp(log_sharpness))
        shares /= shares.sum(axis=1, keepdims=True)
        entropy = -(shares * np.log(shares + 1e-12)).sum(axis=1, keepdims=True)
        is_too_wide = entropy > np.log(perplexity)
        low = np.where(is_too_wide, log_sharpness, low)
        high = np.where(is_too_wide, high, log_sharpness)
    return shares


def _attraction(points: np.ndarray, links: _Links) -> np.ndarray:
    """The pull of the links on each point. A link pulls at both of its ends."""
    x, y = points.T.copy()
    across = x[:, None] - x[links.neighbours]
    down = y[:, None] - y[links.neighbours]
    weights = links.strengths / (1 + across * across + down * down)
    forces = np.empty_like(points)
    for axis, offsets in enumerate((across, down)):
        pulls = weights * offsets
        at_other_ends = np.bincount(links.neighbours.ravel(), pulls.ravel(), len(points))
        forces[:, axis] = pulls.sum(axis=1) - at_other_ends
    return forces


def _repulsion(points: np.ndarray) -> np.ndarray:
    """The push of all the others on each point."""
    count = len(points)
    ones = np.ones(count, np.float32)
    squares = (points * points).sum(axis=1)
    # The product of these two is 1 + the squared distance of each pair.
    left = np.column_stack([-2 * points, 1 + squares, ones])
    right = np.vstack([points.T, ones, squares])
    with_ones = np.column_stack([points, ones])

    sums = np.zeros((count, 3), np.float32)
    total = 0.0
    for start in range(0, count, _BLOCK):
        end = min(start + _BLOCK, count)
        # Each pair is worked out once, in the block of its earlier point.
        kernel = left[start:end] @ right[:, start:]
        np.reciprocal(kernel, out=kernel)
        total += 2 * float((kernel @ ones[start:]).sum()) - float(kernel[:, : end - start].sum())
        kernel *= kernel
        sums[start:end] += kernel @ with_ones[start:]
        sums[end:] += kernel[:, end - start :].T @ with_ones[start:end]
    # No point pushes itself.
    total = max(total - count, 1e-6)
    return (points * sums[:, 2:] - sums[:, :2]) / total


def _placed(cosines: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """For each row of cosines with the anchors, a point near the closest one, drawn toward the next closest."""
    rows = np.arange(len(cosines))
    closest: list[np.ndarray] = []
    for _ in range(min(_PLACING_NEIGHBOURS, len(anchors))):
        best = cosines.argmax(axis=1)
        cosines[rows, best] = -np.inf
        closest.append(anchors[best])
    around = np.stack(closest)
    # A mean with neighbours from another cluster would fall in the gap between the two.
    is_nearby = np.linalg.norm(around - around[0], axis=2, keepdims=True) < _NEARBY
    nearby_mean = (around * is_nearby).sum(axis=0) / is_nearby.sum(axis=0)
    return (around[0] + nearby_mean) / 2


def _in_unit_square(points: np.ndarray) -> np.ndarray:
    lowest = points.min(axis=0)
    highest = points.max(axis=0)
    width = max(float((highest - lowest).max()), 1e-12)
    return 0.5 + (points - (lowest + highest) / 2) / width
