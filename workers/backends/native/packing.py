"""Quantise a model's weights, and lay them out in the order in which the C takes them."""

import math
from typing import NamedTuple

import numpy as np

from ...models.architecture import Shape
from ...models.quantising import Balance, column_scales
from ...models.weights import Dense, Layer, Norm, PairHead, Weights

_PANEL = 16
_INT16_MAX = 32767
# Rounding adds at most 2 to the norm of 16 weights.
_ROUNDING_MARGIN = 2.01


class Coding(NamedTuple):
    """How a row of activations becomes bytes, as in bert.h."""

    zero: int
    norm: int
    """The largest L2 norm of a group of 16 activations."""


SYMMETRIC = Coding(zero=128, norm=190)
AFTER_GELU = Coding(zero=16, norm=255)


def pack(weights: Weights, peaks: bytearray | None) -> bytes:
    """The packed weights.

    `peaks` has the largest value of each channel after each norm. Without them, no channel is balanced.
    """
    shape = weights.shape
    if peaks is None:
        peaks_by_norm = [None] * (2 * shape.layers)
    else:
        peaks_by_norm = np.frombuffer(peaks, np.float32).reshape(-1, shape.width)
    parts = [_floats(weights.positions)]
    norm = weights.first_norm
    for number, layer in enumerate(weights.layers):
        qkv = _queries_keys_and_values(layer, shape)
        parts += _norm_and_dense(norm, qkv, peaks_by_norm[2 * number], weights.balance)
        parts.append(_matrix(layer.merge, SYMMETRIC))
        parts += _norm_and_dense(layer.middle_norm, layer.up, peaks_by_norm[2 * number + 1], weights.balance)
        parts.append(_matrix(layer.down, AFTER_GELU))
        norm = layer.last_norm
    parts.append(_floats(norm.gain, norm.shift, np.ones(shape.width)))
    if weights.head:
        parts.append(_pair_head(weights.head))
    return b"".join(parts)


def quantise(matrix: np.ndarray, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    """int8 weights and their column scales. No group's sum of products can leave 16 bits."""
    squares = group_sums(matrix.astype(np.float64) ** 2)
    largest_norms = np.sqrt(squares.max(axis=(0, 1, 2)))
    allowed_norm = _INT16_MAX / coding.norm - _ROUNDING_MARGIN
    scales = np.maximum(column_scales(matrix), largest_norms / allowed_norm)
    scales = scales.astype(np.float32)
    return np.round(matrix / scales).astype(np.int8), scales


def group_sums(values: np.ndarray) -> np.ndarray:
    """Each column's sum over each group: in a block of 128 rows, one pair out of each 16."""
    columns = values.shape[1]
    return values.reshape(-1, 8, 4, 2, 2, columns).sum(axis=(1, 4))


def _queries_keys_and_values(layer: Layer, shape: Shape) -> Dense:
    """The three projections as one. The queries' scale is for a softmax that takes powers of two."""
    head_width = shape.width // shape.heads
    scale = np.float32(math.log2(math.e) / math.sqrt(head_width))
    matrix = np.hstack([layer.query.matrix * scale, layer.key.matrix, layer.value.matrix])
    bias = np.hstack([layer.query.bias * scale, layer.key.bias, layer.value.bias])
    return Dense(matrix, bias)


def _norm_and_dense(norm: Norm, dense: Dense, peaks: np.ndarray | None, balance: Balance) -> list[bytes]:
    """A norm and the product after it, with the norm's outlier channels moved into the product's weights."""
    divisors = np.ones_like(norm.gain) if peaks is None else balance(peaks, dense.matrix)
    balanced = Dense(dense.matrix * divisors[:, None], dense.bias)
    return [_floats(norm.gain, norm.shift, 1 / divisors), _matrix(balanced, SYMMETRIC)]


def _matrix(dense: Dense, coding: Coding) -> bytes:
    """A `Matrix` of bert.h."""
    weights, scales = quantise(np.ascontiguousarray(dense.matrix), coding)
    depth, width = weights.shape
    panels = width // _PANEL
    by_panel = weights.reshape(depth // 4, 4, panels, _PANEL).transpose(2, 0, 3, 1)
    starts = -coding.zero * group_sums(weights.astype(np.int32))
    starts = starts.astype("<i2").reshape(depth // 32, 2, panels, _PANEL)
    starts_by_panel = starts.transpose(2, 0, 3, 1)
    totals = weights.sum(axis=0, dtype="<i4")
    return by_panel.tobytes() + starts_by_panel.tobytes() + totals.tobytes() + _floats(scales, dense.bias)


def _pair_head(head: PairHead) -> bytes:
    """A `PairHead` of bert.h. It runs once for a pair, so it stays in float32."""
    return _floats(head.second_text, *head.pooler, *head.classifier)


def _floats(*parts: np.ndarray) -> bytes:
    return b"".join(part.astype("<f4").tobytes() for part in parts)
