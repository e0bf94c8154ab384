"""The JSON bodies of requests and responses. Every refusal has the OpenAI API's shape."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from starlette.responses import Response

from ...errors import InputError, SemanticsError
from .. import limits
from ..text.wording import well_formed
from .paths import without_paths

_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}

Body = TypeVar("Body", bound=BaseModel)

Advice = Mapping[str | None, str]
"""What to do about a bad value of each field. None stands for the whole body."""


class RefusalError(Exception):
    """A refusal, raised where it cannot be returned."""

    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.response = refusal(status, code, message, param)


def json_response(body: Any, status: int = 200) -> Response:
    return Response(to_json(body), status, _HEADERS.get(status), "application/json")


def refusal(status: int, code: str, message: str, param: str | None = None) -> Response:
    """An error response. `param` names the field of the request that is at fault."""
    error = {"message": well_formed(message), "type": _error_type(status), "param": param, "code": code}
    return json_response({"error": error}, status)


def _error_type(status: int) -> str:
    if status >= 500:
        return "server_error"
    return _ERROR_TYPES.get(status, "invalid_request_error")


def read_body(shape: type[Body], content: bytes, advice: Advice) -> Body:
    try:
        return shape.model_validate_json(content)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
    if not problem["loc"]:
        raise invalid(None, f"The body: {problem['msg']}. {advice[None]}")
    field, *inner = map(str, problem["loc"])
    place = field + "".join(f"[{part}]" for part in inner)
    raise invalid(field, f"{place}: {problem['msg']}. {advice[field]}")


def checked_size(field: str, texts: Iterable[str]) -> int:
    """The texts' size in bytes, if it is within the limit."""
    size = sum(len(text.encode()) for text in texts)
    if size > limits.INLINE_BYTES:
        raise invalid(field, f"`{field}` is over the limit of {limits.INLINE_BYTES >> 20} MB. Send less at a time.")
    return size


def invalid(field: str | None, message: str) -> RefusalError:
    return RefusalError(400, "invalid_value", message, field)


@contextmanager
def failures_as_refusals(field: str | None) -> Iterator[None]:
    """Turn a call's failure into a refusal. `field` is the one at fault if the input is bad, where that is known."""
    try:
        yield
    except InputError as error:
        raise invalid(field, str(error)) from error
    except SemanticsError as error:
        raise RefusalError(503, "encoder_unavailable", without_paths(str(error))) from error
