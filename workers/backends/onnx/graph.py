"""A thin way to write ONNX graphs as expressions."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

MICROSOFT = "com.microsoft"

Operand = str | np.ndarray | np.generic


def tensor(name: str, kind: int, rank: int) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, [None] * rank)


class Graph:
    def __init__(self, numbers: Iterator[int] | None = None) -> None:
        self._numbers = numbers or itertools.count()
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def subgraph(self) -> "Graph":
        """A graph that can use this one's values, so its names must not clash."""
        return Graph(self._numbers)

    def name(self) -> str:
        return f"v{next(self._numbers)}"

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        return self.ops(kind, *operands, outputs=1, **attributes)[0]

    def ops(self, kind: str, *operands: Operand, outputs: int, **attributes: Any) -> list[str]:
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        names = [self.name() for _ in range(outputs)]
        self._nodes.append(helper.make_node(kind, inputs, names, name=f"{kind}_{names[0]}", **attributes))
        return names

    def proto(self, inputs: list[ValueInfoProto], outputs: list[ValueInfoProto]) -> GraphProto:
        return helper.make_graph(self._nodes, self.name(), inputs, outputs, self._constants)

    def serialise(self, inputs: list[ValueInfoProto], outputs: list[ValueInfoProto]) -> bytes:
        # Versions are fixed, because a new onnx package writes ones that an older runtime refuses.
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(self.proto(inputs, outputs), opset_imports=opsets, ir_version=9).SerializeToString()

    def _constant(self, value: np.ndarray | np.generic) -> str:
        name = self.name()
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
