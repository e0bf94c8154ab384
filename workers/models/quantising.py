"""int8 weights, for any back end.

A few input channels are far larger than the rest, and would take up a token's whole int8 range. Balancing divides
them and multiplies their weights (SmoothQuant, Xiao et al., 2023). The divisors are powers of two, which are exact in
floating point, so the residual path loses nothing by being divided and multiplied again.
"""

from collections.abc import Callable

import numpy as np

Balance = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Gives a divisor for each input channel, from the channels' peaks and the matrix."""


def balance_evenly(peaks: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Divisors that share each channel's size evenly between the input and the weights."""
    weight_sizes = np.sqrt(np.square(matrix, dtype=np.float64).mean(axis=1))
    return _divisors(peaks, weight_sizes, strength=0.5)


def balance_outliers(peaks: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Divisors that move most of each outlier into the weights.

    BERT's stored vectors were made this way. For RoBERTa, `balance_evenly` has half the error.
    """
    input_sizes = np.maximum(peaks, np.median(peaks))
    weight_sizes = np.abs(matrix).max(axis=1)
    return _divisors(input_sizes, weight_sizes, strength=0.75)


def _divisors(input_sizes: np.ndarray, weight_sizes: np.ndarray, strength: float) -> np.ndarray:
    ratios = input_sizes / np.maximum(weight_sizes, 1e-6)
    exponents = strength * np.log2(np.maximum(ratios, 1e-6))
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
