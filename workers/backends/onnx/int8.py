"""Matrix products in int8, with a scale for each token and for each output channel.

One scale for a whole batch, as stock quantisation takes, would make a vector depend on its neighbours.
"""

import numpy as np

from .graph import MICROSOFT, Graph

_GELU_MINIMUM = 0.17
_GELU_ZERO = 16


def balance(peaks: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """A divisor for each input channel that moves its outliers into the weights (SmoothQuant, Xiao et al., 2023).

    A few channels are far larger than the rest and would take up a token's whole int8 range. Powers of two are exact
    in floating point, so the residual path loses nothing by being divided and multiplied again.
    """
    ratio = np.maximum(peaks, np.median(peaks)) / np.maximum(np.abs(matrix).max(axis=1), 1e-6)
    exponents = 0.75 * np.log2(np.maximum(ratio, 1e-6))
    return np.exp2(np.round(exponents - np.median(exponents))).astype(np.float32)


def quantise_weights(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 weights and their column scales.

    Without VNNI, x86 adds the products of two neighbouring rows in 16 bits, and saturates. Bounding each such pair
    by 128 rules that out, and keeps more precision than the usual remedy of 7-bit weights.
    """
    pairs = np.add.reduceat(matrix, np.arange(0, len(matrix), 2))
    scales = np.maximum(np.maximum(np.abs(matrix).max(axis=0), np.abs(pairs).max(axis=0)), 1e-12) / 127
    return np.round(matrix / scales).astype(np.int8), scales.astype(np.float32)


def int8_product(graph: Graph, rows: str, matrix: np.ndarray, *, after_gelu: bool = False) -> str:
    op = graph.op
    highest = op("ReduceMax", rows, axes=[1])
    if after_gelu:
        # GELU barely goes below zero: that saves the pass for the minimum, and nearly doubles the usable range.
        zero = _GELU_ZERO
        step = op("Max", op("Mul", highest, np.float32(1 / (255 - zero))), np.float32(_GELU_MINIMUM / zero))
    else:
        zero = 128
        largest = op("Max", highest, op("Neg", op("ReduceMin", rows, axes=[1])), np.float32(1e-12))
        step = op("Mul", largest, np.float32(1 / 127))
    steps = op("Reshape", step, np.array([-1], np.int64))
    zeros = op("Expand", np.array([zero], np.uint8), op("Shape", steps))
    quantised = op("QuantizeLinear", rows, steps, zeros, axis=0)
    weights, scales = quantise_weights(matrix)
    product = op("MatMulIntegerToFloat", quantised, weights, np.float32(1), scales, np.uint8(zero), domain=MICROSOFT)
    return op("Mul", product, step)
