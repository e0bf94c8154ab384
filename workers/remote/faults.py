"""The ways in which a service fails, and which of them an HTTP error means."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

import httpx2

_SEE_LOG = "Check MCP_SEMANTICS_REMOTE_URL and the service's log"
_SET_MODEL = "Check that MCP_SEMANTICS_MODEL names an embedding model of that service"
_SET_KEY = "Set MCP_SEMANTICS_REMOTE_KEY to its key"
_CALL_LATER = "Call again later; what is encoded is kept"
_PAY = "Calling again will not help: the key's account needs credit or a higher spending limit"
_MEND_BACKEND = "Its back end failed, as it does when a GPU lacks memory. See the service's log"

_ADVICE_ON_REFUSAL: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: _SET_KEY,
    HTTPStatus.PAYMENT_REQUIRED: _PAY,
    HTTPStatus.FORBIDDEN: "Set MCP_SEMANTICS_REMOTE_KEY to a key that may use this model",
    HTTPStatus.NOT_FOUND: f"{_SET_MODEL}, and that MCP_SEMANTICS_REMOTE_URL is its base, which usually ends in /v1",
}
_ABOUT_THE_INPUT = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
_BUSY = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS)
# OpenAI gives these as the `type` or the `code` of a 429.
_NO_CREDIT = re.compile(r'"(insufficient_quota|billing_not_active)"')
_READ_CHARS = 2000
_SHOWN_CHARS = 200


class ServiceError(Exception):
    """A failure of a service. Its message goes on from "The service at ADDRESS"."""

    def __init__(self, cause: str, advice: str = _SEE_LOG) -> None:
        super().__init__(cause)
        self.advice = advice


class RefusedError(ServiceError):
    """Asking again would not help."""


class InputRefusedError(ServiceError):
    """The batch is too large for the service, or one text is."""


class PassingError(ServiceError):
    """The service is absent or answers nonsense. No text is to blame."""


class BusyError(PassingError):
    """The service is there, and worth waiting for."""

    def __init__(self, cause: str, advice: str = _CALL_LATER, wait_seconds: float = 0) -> None:
        super().__init__(cause, advice)
        self.wait_seconds = wait_seconds


class FailedError(BusyError):
    """The service broke down on a batch. That may pass, or come from the batch's size or one of its texts."""


def is_only_an_error(response: httpx2.Response) -> bool:
    return bool(re.match(rb'\s*\{\s*"error"\s*:\s*["{]', response.content))


def fault_of(response: httpx2.Response, key: str) -> ServiceError:
    """What a reply without vectors means."""
    status = response.status_code
    body = response.text.replace(key, "…") if key else response.text
    body = body[:_READ_CHARS]
    cause = _cause(status, body)
    wait_seconds = _asked_wait(response)
    if status == HTTPStatus.TOO_MANY_REQUESTS and _NO_CREDIT.search(body):
        return RefusedError(cause, _PAY)
    # Gemini answers a wrong key so.
    if status == HTTPStatus.BAD_REQUEST and "API key" in body:
        return RefusedError(cause, _SET_KEY)
    # Text Embeddings Inference gives 424 for any fault of its back end, and for a model that only classifies.
    if status == HTTPStatus.FAILED_DEPENDENCY:
        if "not an embedding model" in body:
            return RefusedError(cause, _SET_MODEL)
        return FailedError(cause, _MEND_BACKEND, wait_seconds)
    # LM Studio answers an unknown path so.
    if status == HTTPStatus.OK:
        return RefusedError(cause, _ADVICE_ON_REFUSAL[HTTPStatus.NOT_FOUND])
    # These two are llama.cpp's.
    if status == HTTPStatus.NOT_IMPLEMENTED:
        return RefusedError(cause, "Start it for embeddings; llama.cpp needs --embeddings")
    if status == HTTPStatus.INTERNAL_SERVER_ERROR and "physical batch size" in body:
        return InputRefusedError(cause, "Start it with a larger --ubatch-size, or lower MCP_SEMANTICS_REMOTE_WINDOW")
    if status == HTTPStatus.INTERNAL_SERVER_ERROR:
        return FailedError(cause, wait_seconds=wait_seconds)
    if status in _BUSY or status > HTTPStatus.INTERNAL_SERVER_ERROR:
        return BusyError(cause, wait_seconds=wait_seconds)
    if status in _ABOUT_THE_INPUT:
        return InputRefusedError(cause, _SET_MODEL)
    return RefusedError(cause, _ADVICE_ON_REFUSAL.get(status, _SEE_LOG))


def _cause(status: int, body: str) -> str:
    one_line = " ".join(body.split())
    if not one_line:
        return f"answers HTTP {status}"
    return f"answers HTTP {status}: {one_line[:_SHOWN_CHARS]}"


def _asked_wait(response: httpx2.Response) -> float:
    """The seconds in Retry-After, which holds a number or a date."""
    asked = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(asked))
    with suppress(ValueError, TypeError):
        wait = parsedate_to_datetime(asked) - datetime.now(UTC)
        return wait.total_seconds()
    return 0
