"""Build BERT as an ONNX graph over packed tokens: one row per token of the batch, and no padding.

Every step works on one row at a time, except attention, which runs once for each run of equally long texts. So a
text meets the same arithmetic in any batch, and its vector is the same to the last bit. int8 needs that: rounding
turns a difference of 1e-7 into one of 1e-3.
"""

from typing import NamedTuple

import numpy as np
from onnx import TensorProto, ValueInfoProto

from ...models.weights import Dense, Layer, Norm, Weights
from .graph import MICROSOFT, Graph, sequence, tensor
from .int8 import int8_product


def states_graph(weights: Weights, peaks: list[np.ndarray] | None = None) -> bytes:
    """The graph that gives each token's last state: in float32, or in int8 when given the peaks."""
    bert = _Bert(weights, peaks)
    states = tensor(bert.states(), TensorProto.FLOAT, 2)
    return bert.graph.serialise(_inputs(), [states])


def peaks_graph(weights: Weights) -> bytes:
    """The graph that gives the peaks: the largest value of each channel after each layer normalisation."""
    bert = _Bert(weights, None)
    bert.states()
    outputs: list[ValueInfoProto] = []
    for normed in bert.normed:
        sizes = bert.graph.op("Abs", normed)
        peaks = bert.graph.op("ReduceMax", sizes, axes=[0], keepdims=0)
        outputs.append(tensor(peaks, TensorProto.FLOAT, 1))
    return bert.graph.serialise(_inputs(), outputs)


def _inputs() -> list[ValueInfoProto]:
    return [
        tensor("words", TensorProto.FLOAT, 2),
        tensor("positions", TensorProto.INT64, 1),
        tensor("run_starts", TensorProto.INT64, 2),
        tensor("run_ends", TensorProto.INT64, 2),
        tensor("run_shapes", TensorProto.INT64, 2),
    ]


class _Projected(NamedTuple):
    """The names of normalised rows, and of their product with a matrix."""

    residual: str
    product: str


class _Bert:
    def __init__(self, weights: Weights, peaks: list[np.ndarray] | None) -> None:
        self.graph = Graph()
        self.normed: list[str] = []
        self._weights = weights
        self._peaks = peaks
        run_count = self.graph.op("Shape", "run_starts", end=1)
        self._run_count = self.graph.op("Squeeze", run_count)

    def states(self) -> str:
        """Add the whole model to the graph. Each block begins with the norm that BERT has at the end of the last."""
        positions = self.graph.op("Gather", self._weights.positions, "positions")
        summed = self.graph.op("Add", "words", positions)
        norm = self._weights.first_norm
        for layer in self._weights.layers:
            summed = self._attention_block(summed, norm, layer)
            summed = self._feed_forward_block(summed, layer)
            norm = layer.last_norm
        return self._normalise(summed, norm)

    def _attention_block(self, summed: str, norm: Norm, layer: Layer) -> str:
        matrix = np.hstack([layer.query.matrix, layer.key.matrix, layer.value.matrix])
        bias = np.hstack([layer.query.bias, layer.key.bias, layer.value.bias])
        projected = self._normalise_and_project(summed, norm, matrix)
        attended = self._attend(projected.product, bias)
        return self._close_block(attended, layer.merge, projected.residual)

    def _feed_forward_block(self, summed: str, layer: Layer) -> str:
        projected = self._normalise_and_project(summed, layer.middle_norm, layer.up.matrix)
        wide = self.graph.op("BiasGelu", projected.product, layer.up.bias, domain=MICROSOFT)
        return self._close_block(wide, layer.down, projected.residual, after_gelu=True)

    def _normalise_and_project(self, summed: str, norm: Norm, matrix: np.ndarray) -> _Projected:
        if self._peaks is None:
            normed = self._normalise(summed, norm)
            self.normed.append(normed)
            return _Projected(normed, self.graph.op("MatMul", normed, matrix))
        peaks = self._peaks[len(self.normed)]
        divisors = self._weights.balance(peaks, matrix)
        balanced_norm = Norm(norm.gain / divisors, norm.shift / divisors)
        balanced = self._normalise(summed, balanced_norm)
        self.normed.append(balanced)
        residual = self.graph.op("Mul", balanced, divisors)
        product = int8_product(self.graph, balanced, matrix * divisors[:, None])
        return _Projected(residual, product)

    def _close_block(self, rows: str, dense: Dense, residual: str, *, after_gelu: bool = False) -> str:
        if self._peaks is None:
            product = self.graph.op("MatMul", rows, dense.matrix)
        else:
            product = int8_product(self.graph, rows, dense.matrix, after_gelu=after_gelu)
        biased = self.graph.op("Add", product, dense.bias)
        return self.graph.op("Add", biased, residual)

    def _normalise(self, summed: str, norm: Norm) -> str:
        epsilon = self._weights.shape.epsilon
        return self.graph.op("LayerNormalization", summed, norm.gain, norm.shift, epsilon=epsilon)

    def _attend(self, projected: str, bias: np.ndarray) -> str:
        """Loop over the runs, and join what attention gives for each."""
        body = self.graph.subgraph()
        run = body.name()
        go_on = body.name()
        earlier_runs = body.name()
        attended = self._attend_to_run(body, run, projected, bias)
        all_runs = body.op("SequenceInsert", earlier_runs, attended)
        still_go_on = body.op("Identity", go_on)
        loop = body.proto(
            inputs=[tensor(run, TensorProto.INT64, 0), tensor(go_on, TensorProto.BOOL, 0), sequence(earlier_runs)],
            outputs=[tensor(still_go_on, TensorProto.BOOL, 0), sequence(all_runs)],
        )
        no_runs = self.graph.op("SequenceEmpty")
        runs = self.graph.op("Loop", self._run_count, np.array(True), no_runs, body=loop)
        return self.graph.op("ConcatFromSequence", runs, axis=0)

    def _attend_to_run(self, body: Graph, run: str, projected: str, bias: np.ndarray) -> str:
        """Cut a run out, shape it as (texts, length, width), and attend to it without a mask."""
        start = body.op("Gather", "run_starts", run)
        end = body.op("Gather", "run_ends", run)
        run_shape = body.op("Gather", "run_shapes", run)
        rows = body.op("Slice", projected, start, end, np.array([0], np.int64))
        texts = body.op("Reshape", rows, run_shape)
        query, key, value = body.ops("Split", texts, outputs=3, axis=2)
        shape = self._weights.shape
        attended = body.op("MultiHeadAttention", query, key, value, bias, num_heads=shape.heads, domain=MICROSOFT)
        return body.op("Reshape", attended, np.array([-1, shape.width], np.int64))
