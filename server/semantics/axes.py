"""The principal axes of some vectors: less noise, and a quarter of the arithmetic."""

from typing import NamedTuple

import numpy as np

from .vectors import unit

_AXES = 96
_LEAST_SPREAD = 1e-3
"""As a share of the broadest axis's, so that damping cannot blow up an axis that holds only rounding."""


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
