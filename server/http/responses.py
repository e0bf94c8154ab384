"""JSON responses. Every refusal has the OpenAI API's shape, which any client can show."""

from typing import Any

from pydantic_core import to_json
from starlette.responses import Response

from ..wording import well_formed

_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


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
