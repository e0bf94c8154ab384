"""Quantise a model's weights, and lay them out in the order in which bert.c takes them."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...models.quantising import balance, column_scales
from ...models.weights import map_weights
from . import Shape


class Coding(NamedTuple):
    """As in bert.h."""

    zero: int
    norm: int
    """The largest L2 norm of a group of 16 activations."""


SYMMETRIC, AFTER_GELU = Coding(128, 190), Coding(16, 255)


def pack(folder: Path, shape: Shape, peaks: bytearray | None) -> bytes:
    """`peaks` has the largest value of each channel after each norm. Without them, no channel is balanced."""
    weights = map_weights(folder)
    each_norm = None if peaks is None else iter(np.frombuffer(peaks, np.float32).reshape(-1, shape.width))

    def get(name: str) -> np.ndarray:
        return weights[name].astype(np.float32)

    def dense(name: str, coding: Coding) -> bytes:
        return pack_matrix(get(name + ".weight").T, get(name + ".bias"), coding)

    def norm_then(norm: str, matrix: np.ndarray, bias: np.ndarray) -> Iterator[bytes]:
        divisors = np.ones(shape.width, np.float32) if each_norm is None else balance(next(each_norm), matrix)
        yield _floats(get(norm + ".weight"), get(norm + ".bias"), 1 / divisors)
        yield pack_matrix(matrix * divisors[:, None], bias, SYMMETRIC)

    places = get("embeddings.position_embeddings.weight")[: shape.positions]
    parts, norm = [_floats(places + get("embeddings.token_type_embeddings.weight")[0])], "embeddings.LayerNorm"
    # The kernel's softmax takes powers of two.
    factors = {"query": np.float32(math.log2(math.e) / math.sqrt(shape.width // shape.heads)), "key": 1, "value": 1}
    for layer in (f"encoder.layer.{number}." for number in range(shape.layers)):
        matrix, bias = (
            np.hstack([get(f"{layer}attention.self.{part}.{kind}").T * factor for part, factor in factors.items()])
            for kind in ("weight", "bias")
        )
        parts += [*norm_then(norm, matrix, bias), dense(layer + "attention.output.dense", SYMMETRIC)]
        up = layer + "intermediate.dense"
        parts += norm_then(layer + "attention.output.LayerNorm", get(up + ".weight").T, get(up + ".bias"))
        parts.append(dense(layer + "output.dense", AFTER_GELU))
        norm = layer + "output.LayerNorm"
    return b"".join([*parts, _floats(get(norm + ".weight"), get(norm + ".bias"), np.ones(shape.width))])


def quantise(matrix: np.ndarray, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    """int8 weights and their column scales. No group's sum of products can leave 16 bits."""
    squares = _groups(matrix.astype(np.float64) ** 2).max(axis=(0, 1, 2))
    # Rounding adds at most 2 to the norm of 16 weights.
    scales = np.maximum(column_scales(matrix), np.sqrt(squares) / (32767 / coding.norm - 2.01)).astype(np.float32)
    return np.round(matrix / scales).astype(np.int8), scales


def pack_matrix(matrix: np.ndarray, bias: np.ndarray, coding: Coding) -> bytes:
    weights, scales = quantise(np.ascontiguousarray(matrix), coding)
    depth, panels = len(weights), weights.shape[1] // 16
    starts = (-coding.zero * _groups(weights.astype(np.int32))).astype("<i2").reshape(depth // 32, 2, panels, 16)
    laid_out = weights.reshape(depth // 4, 4, panels, 16).transpose(2, 0, 3, 1), starts.transpose(2, 0, 3, 1)
    return b"".join(
        [*(part.tobytes() for part in laid_out), weights.sum(axis=0, dtype="<i4").tobytes(), _floats(scales, bias)]
    )


def _groups(values: np.ndarray) -> np.ndarray:
    """Sums over each group: in a block of 128 rows, one pair out of each 16."""
    return values.reshape(-1, 8, 4, 2, 2, values.shape[1]).sum(axis=(1, 4))


def _floats(*parts: np.ndarray) -> bytes:
    return b"".join(part.astype("<f4").tobytes() for part in parts)
