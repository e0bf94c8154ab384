"""int8 weights, for any back end."""

import numpy as np

# The share of an outlier that moves into the weights, on a logarithmic scale.
_STRENGTH = 0.75


def balance(peaks: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """A divisor for each input channel that moves its outliers into the weights (SmoothQuant, Xiao et al., 2023).

    A few channels are far larger than the rest and would take up a token's whole int8 range. Powers of two are exact
    in floating point, so the residual path loses nothing by being divided and multiplied again.
    """
    input_peaks = np.maximum(peaks, np.median(peaks))
    weight_peaks = np.maximum(np.abs(matrix).max(axis=1), 1e-6)
    ratios = np.maximum(input_peaks / weight_peaks, 1e-6)
    exponents = _STRENGTH * np.log2(ratios)
    exponents -= np.median(exponents)
    return np.exp2(np.round(exponents)).astype(np.float32)


def column_scales(matrix: np.ndarray) -> np.ndarray:
    """The least scale for each column that keeps its weights, and the sums of neighbouring pairs, in int8.

    Without VNNI, x86 adds the products of two neighbouring rows in 16 bits, and saturates. Bounding each pair rules
    that out, and keeps more precision than the usual remedy of 7-bit weights.
    """
    pairs = np.add.reduceat(matrix, np.arange(0, len(matrix), 2))
    largest_weights = np.abs(matrix).max(axis=0)
    largest_pairs = np.abs(pairs).max(axis=0)
    largest = np.maximum(largest_weights, largest_pairs)
    return np.maximum(largest, 1e-12) / 127


def quantise_weights(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 weights and their column scales."""
    scales = column_scales(matrix)
    weights = np.round(matrix / scales).astype(np.int8)
    return weights, scales.astype(np.float32)
