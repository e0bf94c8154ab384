"""int8 weights, for any back end."""

import numpy as np


def balance(peaks: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """A divisor for each input channel that moves its outliers into the weights (SmoothQuant, Xiao et al., 2023).

    A few channels are far larger than the rest and would take up a token's whole int8 range. Powers of two are exact
    in floating point, so the residual path loses nothing by being divided and multiplied again.
    """
    ratio = np.maximum(peaks, np.median(peaks)) / np.maximum(np.abs(matrix).max(axis=1), 1e-6)
    exponents = 0.75 * np.log2(np.maximum(ratio, 1e-6))
    return np.exp2(np.round(exponents - np.median(exponents))).astype(np.float32)


def column_scales(matrix: np.ndarray) -> np.ndarray:
    """Without VNNI, x86 adds the products of two neighbouring rows in 16 bits, and saturates.

    Bounding each such pair by 128 rules that out, and keeps more precision than the usual remedy of 7-bit weights.
    """
    pairs = np.add.reduceat(matrix, np.arange(0, len(matrix), 2))
    return np.maximum(np.maximum(np.abs(matrix).max(axis=0), np.abs(pairs).max(axis=0)), 1e-12) / 127


def quantise_weights(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 weights and their column scales."""
    scales = column_scales(matrix)
    return np.round(matrix / scales).astype(np.int8), scales.astype(np.float32)
