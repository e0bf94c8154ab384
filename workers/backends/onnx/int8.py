"""Matrix products in int8, with a scale for each token and for each output channel.

One scale for a whole batch, as stock quantisation takes, would make a vector depend on its neighbours.
"""

import numpy as np

from ...models.quantising import quantise_weights
from .graph import MICROSOFT, Graph

_GELU_MINIMUM = 0.17
_GELU_ZERO = 16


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
