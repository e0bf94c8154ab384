"""The vectors in a service's reply. Nothing that comes back is trusted."""

import base64
from typing import Any, NamedTuple

import httpx2
import numpy as np

from .faults import PassingError

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
_LARGEST_NUMBER = 1e30
_UNIT_TOLERANCE = 1e-6


class Reply(NamedTuple):
    vectors: np.ndarray
    """Unit float32 rows, in the order of the texts."""
    model_name: str
    """The name that the service gives its model."""


def read_reply(response: httpx2.Response, count: int) -> Reply:
    """The successful reply to `count` texts. Raises PassingError if it is not sound."""
    try:
        body = response.json()
        rows = [_row(entry["embedding"]) for entry in body["data"]]
        indices = _indices(body["data"])
        is_an_order = sorted(indices) == list(range(count))
    except _MALFORMED:
        raise PassingError("answers with something that is not a list of indexed embeddings") from None
    if len(rows) != count:
        raise PassingError(f"returned {len(rows)} vectors for {count} texts")
    if not is_an_order:
        raise PassingError("returned vectors whose indices do not give their order")
    shapes = {row.shape for row in rows}
    if len(shapes) > 1 or rows[0].ndim != 1:
        raise PassingError("returned vectors of uneven width")
    in_order = np.stack(rows)[np.argsort(indices)]
    return Reply(_unit_rows(in_order), str(body.get("model")))


def _indices(entries: list[dict[str, Any]]) -> list[int]:
    """The text that each entry is for. A service that numbers no entry keeps their order."""
    stated = [entry.get("index") for entry in entries]
    if all(index is None for index in stated):
        return list(range(len(entries)))
    # Gemini leaves out a field that is 0.
    return [index or 0 for index in stated]


def _row(embedding: Any) -> np.ndarray:
    if isinstance(embedding, str):
        embedding = np.frombuffer(base64.b64decode(embedding), "<f4")
    return np.asarray(embedding, np.float64)


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    is_finite = (abs(vectors) < _LARGEST_NUMBER).all()
    if not is_finite or not np.linalg.norm(vectors, axis=1).all():
        raise PassingError("returned a vector that is zero or not finite")
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    # A row that is already a unit keeps its bits.
    norms[abs(norms - 1) < _UNIT_TOLERANCE] = 1
    return (vectors / norms).astype("<f4")
