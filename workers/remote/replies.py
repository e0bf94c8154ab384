"""What a service's reply means. Nothing that comes back is trusted."""

import base64
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import numpy as np

_SET_MODEL = "Check that MCP_SEMANTICS_MODEL names an embedding model of that service"
_ADVICE = {
    401: "Set MCP_SEMANTICS_REMOTE_KEY to its key",
    403: "Set MCP_SEMANTICS_REMOTE_KEY to a key that may use this model",
    404: f"{_SET_MODEL}, and that MCP_SEMANTICS_REMOTE_URL is its base, which usually ends in /v1",
    424: _SET_MODEL,
}
_ABOUT_THE_INPUT = (400, 413, 422)
_PASSING = (408, 409, 425, 429)


class ServiceError(Exception):
    """It goes on from "The service at ADDRESS"."""

    advice = "Check MCP_SEMANTICS_REMOTE_URL and the service's log"


class RefusedError(ServiceError):
    """Asking again would not help."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.advice = advice or self.advice


class InputRefusedError(ServiceError):
    """The batch is too large for it, or one text is."""

    advice = _SET_MODEL


class PassingError(ServiceError):
    """No text is to blame."""

    def __init__(self, cause: str, *, wait: float = 0, is_load: bool = False) -> None:
        super().__init__(cause)
        self.wait, self.is_load = wait, is_load
        self.advice = "Call again later; what is encoded is kept" if is_load else self.advice


class FailedError(PassingError):
    """Some services say this of a text that they cannot take."""


def vectors_of(response: httpx2.Response, count: int, key: str) -> tuple[np.ndarray, str]:
    """Unit rows in the order of the texts, and the name that the service gives its model."""
    if (status := response.status_code) != 200:
        said = " ".join((response.text[:2000].replace(key, "…") if key else response.text[:2000]).split())[:200]
        cause = f"answers HTTP {status}: {said}" if said else f"answers HTTP {status}"
        if status in _PASSING or status >= 500:
            raise (FailedError if status == 500 else PassingError)(cause, wait=_asked_wait(response), is_load=True)
        raise InputRefusedError(cause) if status in _ABOUT_THE_INPUT else RefusedError(cause, _ADVICE.get(status, ""))
    try:
        body = response.json()
        entries = sorted(body["data"], key=lambda entry: entry["index"])
        rows = [_row(entry["embedding"]) for entry in entries]
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise PassingError("answers with something that is not a list of indexed embeddings") from None
    if len(rows) != count:
        raise PassingError(f"returned {len(rows)} vectors for {count} texts")
    if [entry["index"] for entry in entries] != list(range(count)):
        raise PassingError("returned vectors whose indices do not give their order")
    if len({row.shape for row in rows}) > 1 or rows[0].ndim != 1:
        raise PassingError("returned vectors of uneven width")
    vectors = np.stack(rows)
    norms = np.linalg.norm(vectors, axis=1, keepdims=True) if (abs(vectors) < 1e30).all() else np.zeros(1)
    if not norms.all():
        raise PassingError("returned a vector that is zero or not finite")
    # A row that is already a unit keeps its bits.
    return (vectors / np.where(abs(norms - 1) < 1e-6, 1, norms)).astype("<f4"), str(body.get("model"))


def _row(embedding: Any) -> np.ndarray:
    own = np.frombuffer(base64.b64decode(embedding), "<f4") if isinstance(embedding, str) else embedding
    return np.asarray(own, np.float64)


def _asked_wait(response: httpx2.Response) -> float:
    asked = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(asked))
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds()
    return 0
