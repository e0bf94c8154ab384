"""A model's weights in float32, as those of a plain BERT, whatever their format and architecture."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .architecture import Shape, first_position, is_roberta, shape_of
from .centres import centre_of
from .folder import read_json
from .quantising import Balance, balance_evenly, balance_outliers
from .spec import Model
from .tensors import Tensor, map_tensors

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Dense(NamedTuple):
    """A linear layer: `rows @ matrix + bias`."""

    matrix: np.ndarray
    bias: np.ndarray


class Norm(NamedTuple):
    """A layer normalisation."""

    gain: np.ndarray
    shift: np.ndarray


class Layer(NamedTuple):
    """One layer of BERT, in the order in which a token meets its parts."""

    query: Dense
    key: Dense
    value: Dense
    merge: Dense
    middle_norm: Norm
    up: Dense
    down: Dense
    last_norm: Norm


class PairHead(NamedTuple):
    """What a reranker has beyond BERT's layers."""

    second_text: np.ndarray
    """What is added to each token of a pair's second text."""
    pooler: Dense
    classifier: Dense


class Weights(NamedTuple):
    """All but the word table, which stays in its file."""

    shape: Shape
    positions: np.ndarray
    """What is added to a text's first token, to its second, and so on."""
    first_norm: Norm
    layers: list[Layer]
    head: PairHead | None = None
    balance: Balance = balance_outliers
    """How int8 treats its outliers."""


def floats(tensor: Tensor, rows: slice | np.ndarray | list[int] = slice(None)) -> np.ndarray:
    """Rows of a tensor in float32. A slice of a float32 tensor is no copy."""
    stored = np.frombuffer(tensor.data, _STORED_AS[tensor.format]).reshape(tensor.shape)
    chosen = stored[rows]
    if tensor.format == "BF16":
        # bfloat16 is the upper half of a float32.
        bits = chosen.astype(np.uint32)
        bits <<= 16
        return bits.view(np.float32)
    return chosen.astype(np.float32, copy=False)


def read_weights(model: Model) -> Weights:
    folder = Path(model.folder)
    tensors = map_tensors(folder)
    shape = shape_of(model)

    config = read_json(folder, "config.json")
    start = first_position(config)
    positions = floats(tensors["embeddings.position_embeddings.weight"], slice(start, start + shape.positions))
    token_types = floats(tensors["embeddings.token_type_embeddings.weight"])

    layers = [_layer(tensors, number) for number in range(shape.layers)]
    if model.centred:
        layers[-1] = _centred(layers[-1], model.name)

    head = None
    if model.scores_pairs:
        head = PairHead(
            second_text=token_types[1] - token_types[0],
            pooler=_dense(tensors, "pooler.dense"),
            classifier=_dense(tensors, "classifier"),
        )
    first_norm = _norm(tensors, "embeddings.LayerNorm")
    balance = balance_evenly if is_roberta(config) else balance_outliers
    return Weights(shape, positions + token_types[0], first_norm, layers, head, balance)


def _centred(layer: Layer, name: str) -> Layer:
    centre = np.array(centre_of(name), np.float32)
    norm = layer.last_norm
    return layer._replace(last_norm=Norm(norm.gain, norm.shift - centre))


def _layer(tensors: dict[str, Tensor], number: int) -> Layer:
    layer = f"encoder.layer.{number}"
    return Layer(
        query=_dense(tensors, f"{layer}.attention.self.query"),
        key=_dense(tensors, f"{layer}.attention.self.key"),
        value=_dense(tensors, f"{layer}.attention.self.value"),
        merge=_dense(tensors, f"{layer}.attention.output.dense"),
        middle_norm=_norm(tensors, f"{layer}.attention.output.LayerNorm"),
        up=_dense(tensors, f"{layer}.intermediate.dense"),
        down=_dense(tensors, f"{layer}.output.dense"),
        last_norm=_norm(tensors, f"{layer}.output.LayerNorm"),
    )


def _dense(tensors: dict[str, Tensor], name: str) -> Dense:
    matrix = floats(tensors[f"{name}.weight"]).T
    bias = floats(tensors[f"{name}.bias"])
    return Dense(matrix, bias)


def _norm(tensors: dict[str, Tensor], name: str) -> Norm:
    gain = floats(tensors[f"{name}.weight"])
    shift = floats(tensors[f"{name}.bias"])
    return Norm(gain, shift)
