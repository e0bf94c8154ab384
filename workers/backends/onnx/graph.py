"""A thin way to write ONNX graphs as expressions."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

MICROSOFT = "com.microsoft"

Operand = str | np.ndarray | np.generic


def tensor(name: str, kind: int, rank: int) -> ValueInfoProto:
    """An input or output of any size."""
    return helper.make_tensor_value_info(name, kind, [None] * rank)


def sequence(name: str) -> ValueInfoProto:
    """An input or output that is a list of float tensors."""
    return helper.make_tensor_sequence_value_info(name, TensorProto.FLOAT, None)


class Graph:
    """A graph under construction. Each value in it is known by its name."""

    def __init__(self, numbers: Iterator[int] | None = None) -> None:
        self._numbers = numbers or itertools.count()
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def subgraph(self) -> "Graph":
        """A graph that can use this one's values, so its names must not clash."""
        return Graph(self._numbers)

    def name(self) -> str:
        """A name that no value has yet."""
        return f"v{next(self._numbers)}"

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        """Add a node, and return the name of its one output."""
        return self.ops(kind, *operands, outputs=1, **attributes)[0]

    def ops(self, kind: str, *operands: Operand, outputs: int, **attributes: Any) -> list[str]:
        """Add a node, and return the names of its outputs."""
        inputs = [self._name_of(operand) for operand in operands]
        names = [self.name() for _ in range(outputs)]
        node = helper.make_node(kind, inputs, names, name=f"{kind}_{names[0]}", **attributes)
        self._nodes.append(node)
        return names

    def proto(self, inputs: list[ValueInfoProto], outputs: list[ValueInfoProto]) -> GraphProto:
        return helper.make_graph(self._nodes, self.name(), inputs, outputs, self._constants)

    def serialise(self, inputs: list[ValueInfoProto], outputs: list[ValueInfoProto]) -> bytes:
        # Versions are fixed, because a new onnx package writes ones that an older runtime refuses.
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        model = helper.make_model(self.proto(inputs, outputs), opset_imports=opsets, ir_version=9)
        return model.SerializeToString()

    def _name_of(self, operand: Operand) -> str:
        """The name of a value in the graph. An array becomes a constant."""
        if isinstance(operand, str):
            return operand
        name = self.name()
        constant = numpy_helper.from_array(np.asarray(operand), name)
        self._constants.append(constant)
        return name
