"""JSON responses. Every refusal has the OpenAI API's shape, which any client can show."""

from typing import Any

from pydantic_core import to_json
from starlette.responses import Response

from ..wording import well_formed

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


def json_response(body: Any, status: int = 200) -> Response:
    return Response(to_json(body), status, _HEADERS.get(status), "application/json")


def refusal(status: int, code: str, message: str, param: str | None = None) -> Response:
    kind = "server_error" if status >= 500 else _TYPES.get(status, "invalid_request_error")
    error = {"message": well_formed(message), "type": kind, "param": param, "code": code}
    return json_response({"error": error}, status)
