"""Build BERT as an ONNX graph over packed tokens: one row per token of the batch, and no padding.

Every step works on one row at a time, except attention, which runs once for each run of equally long texts. So a
text meets the same arithmetic in any batch, and its vector is the same to the last bit. int8 needs that: rounding
turns a difference of 1e-7 into one of 1e-3.
"""

from typing import Any

import numpy as np
from onnx import TensorProto, helper

from ...models.quantising import balance
from .graph import MICROSOFT, Graph, tensor
from .int8 import int8_product

_PROJECTIONS = ("query", "key", "value")


def build_graph(
    weights: dict[str, np.ndarray],
    config: dict[str, Any],
    *,
    peaks: list[np.ndarray] | None = None,
    probe: bool = False,
) -> bytes:
    """The serialised graph: float32, or int8 when given `peaks`.

    With `probe`, its outputs are those peaks: the largest value of each channel after each layer normalisation.
    """
    bert = _Bert(weights, config, peaks)
    graph = bert.graph
    states = bert.states()
    inputs = [
        tensor("words", TensorProto.FLOAT, 2),
        tensor("positions", TensorProto.INT64, 1),
        *(tensor(name, TensorProto.INT64, 2) for name in ("run_starts", "run_ends", "run_shapes")),
    ]
    if not probe:
        return graph.serialise(inputs, [tensor(states, TensorProto.FLOAT, 2)])
    outputs = [graph.op("ReduceMax", graph.op("Abs", normed), axes=[0], keepdims=0) for normed in bert.normed]
    return graph.serialise(inputs, [tensor(name, TensorProto.FLOAT, 1) for name in outputs])


class _Bert:
    def __init__(self, weights: dict[str, np.ndarray], config: dict[str, Any], peaks: list[np.ndarray] | None) -> None:
        self.graph = Graph()
        self.normed: list[str] = []
        self._weights = weights
        self._config = config
        self._peaks = peaks
        self._runs = self.graph.op("Squeeze", self.graph.op("Shape", "run_starts", end=1))

    def states(self) -> str:
        op = self.graph.op
        places = self._get("embeddings.position_embeddings.weight")
        places = places + self._get("embeddings.token_type_embeddings.weight")[0]
        summed, norm = op("Add", "words", op("Gather", places, "positions")), "embeddings.LayerNorm"
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}."
            summed = self._attention_block(summed, norm, layer)
            summed = self._feed_forward_block(summed, layer + "attention.output.LayerNorm", layer)
            norm = layer + "output.LayerNorm"
        return self._normalise(summed, norm, np.float32(1))

    def _attention_block(self, summed: str, norm: str, layer: str) -> str:
        matrix = np.hstack([self._get(f"{layer}attention.self.{part}.weight").T for part in _PROJECTIONS])
        bias = np.hstack([self._get(f"{layer}attention.self.{part}.bias") for part in _PROJECTIONS])
        residual, projected = self._normalise_and_project(summed, norm, matrix)
        return self._close_block(self._attend(projected, bias), layer + "attention.output.dense", residual)

    def _feed_forward_block(self, summed: str, norm: str, layer: str) -> str:
        residual, wide = self._normalise_and_project(summed, norm, self._get(layer + "intermediate.dense.weight").T)
        wide = self.graph.op("BiasGelu", wide, self._get(layer + "intermediate.dense.bias"), domain=MICROSOFT)
        return self._close_block(wide, layer + "output.dense", residual, after_gelu=True)

    def _normalise_and_project(self, summed: str, norm: str, matrix: np.ndarray) -> tuple[str, str]:
        """The normalised rows, and their product with `matrix`."""
        if self._peaks is None:
            normed = self._normalise(summed, norm, np.float32(1))
            self.normed.append(normed)
            return normed, self.graph.op("MatMul", normed, matrix)
        scale = balance(self._peaks[len(self.normed)], matrix)
        balanced = self._normalise(summed, norm, scale)
        self.normed.append(balanced)
        return self.graph.op("Mul", balanced, scale), int8_product(self.graph, balanced, matrix * scale[:, None])

    def _close_block(self, rows: str, dense: str, residual: str, *, after_gelu: bool = False) -> str:
        op, matrix = self.graph.op, self._get(dense + ".weight").T
        if self._peaks is None:
            product = op("MatMul", rows, matrix)
        else:
            product = int8_product(self.graph, rows, matrix, after_gelu=after_gelu)
        return op("Add", op("Add", product, self._get(dense + ".bias")), residual)

    def _normalise(self, summed: str, norm: str, divisor: np.ndarray | np.float32) -> str:
        gain, shift = self._get(norm + ".weight") / divisor, self._get(norm + ".bias") / divisor
        epsilon = float(self._config.get("layer_norm_eps", 1e-12))
        return self.graph.op("LayerNormalization", summed, gain, shift, epsilon=epsilon)

    def _attend(self, projected: str, bias: np.ndarray) -> str:
        """Loop over the runs. Each is cut out, shaped as (texts, length, width) and attended to without a mask."""
        width = len(bias) // len(_PROJECTIONS)
        body = self.graph.subgraph()
        run, go_on, done = body.name(), body.name(), body.name()
        start, end, shape = (body.op("Gather", name, run) for name in ("run_starts", "run_ends", "run_shapes"))
        rows = body.op("Reshape", body.op("Slice", projected, start, end, np.array([0], np.int64)), shape)
        parts = body.ops("Split", rows, outputs=len(_PROJECTIONS), axis=2)
        heads = self._config["num_attention_heads"]
        attended = body.op("MultiHeadAttention", *parts, bias, num_heads=heads, domain=MICROSOFT)
        extended = body.op("SequenceInsert", done, body.op("Reshape", attended, np.array([-1, width], np.int64)))
        loop = body.proto(
            [tensor(run, TensorProto.INT64, 0), tensor(go_on, TensorProto.BOOL, 0), _sequence(done)],
            [tensor(body.op("Identity", go_on), TensorProto.BOOL, 0), _sequence(extended)],
        )
        op = self.graph.op
        return op("ConcatFromSequence", op("Loop", self._runs, np.array(True), op("SequenceEmpty"), body=loop), axis=0)

    def _get(self, name: str) -> np.ndarray:
        return self._weights[name].astype(np.float32)


def _sequence(name: str) -> Any:
    return helper.make_tensor_sequence_value_info(name, TensorProto.FLOAT, None)
