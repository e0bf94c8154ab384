"""Matrix products in int8, with a scale for each token and for each output channel.

One scale for a whole batch, as stock quantisation takes, would make a vector depend on its neighbours.
"""

import numpy as np

from ...models.quantising import quantise_weights
from .graph import MICROSOFT, Graph

_SYMMETRIC_ZERO = 128
_GELU_ZERO = 16
_GELU_MINIMUM = 0.17


def int8_product(graph: Graph, rows: str, matrix: np.ndarray, *, after_gelu: bool = False) -> str:
    """Add `rows @ matrix` to the graph."""
    if after_gelu:
        zero = _GELU_ZERO
        step = _step_after_gelu(graph, rows)
    else:
        zero = _SYMMETRIC_ZERO
        step = _symmetric_step(graph, rows)
    steps = graph.op("Reshape", step, np.array([-1], np.int64))
    row_count = graph.op("Shape", steps)
    zeros = graph.op("Expand", np.array([zero], np.uint8), row_count)
    quantised = graph.op("QuantizeLinear", rows, steps, zeros, axis=0)
    weights, scales = quantise_weights(matrix)
    operands = (quantised, weights, np.float32(1), scales, np.uint8(zero))
    product = graph.op("MatMulIntegerToFloat", *operands, domain=MICROSOFT)
    return graph.op("Mul", product, step)


def _symmetric_step(graph: Graph, rows: str) -> str:
    """Each row's step, with zero in the middle of a byte's range."""
    highest = graph.op("ReduceMax", rows, axes=[1])
    lowest = graph.op("ReduceMin", rows, axes=[1])
    depth = graph.op("Neg", lowest)
    largest = graph.op("Max", highest, depth, np.float32(1e-12))
    return graph.op("Mul", largest, np.float32(1 / 127))


def _step_after_gelu(graph: Graph, rows: str) -> str:
    """Each row's step after GELU, which barely goes below zero.

    That saves the pass for the minimum, and nearly doubles the usable range.
    """
    highest = graph.op("ReduceMax", rows, axes=[1])
    step = graph.op("Mul", highest, np.float32(1 / (255 - _GELU_ZERO)))
    return graph.op("Max", step, np.float32(_GELU_MINIMUM / _GELU_ZERO))
