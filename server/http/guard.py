"""Who may ask: Host, Origin and the token, on every route. The SDK's checks cover only the MCP route."""

import hashlib
import hmac
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ...workers.addresses import is_loopback
from ..text.wording import excerpt
from .bodies import refusal

_OPEN_PATH = "/health"
_TO_ALLOW = "If that is meant, add its name to MCP_SEMANTICS_ALLOWED_HOSTS on the server."


class Guard:
    """Middleware that refuses a request with an unknown name or the wrong token."""

    def __init__(self, app: ASGIApp, token: str, names: Iterable[str]) -> None:
        self._app = app
        self._token_digest = _digest(token) if token else None
        self._names = {_name_in(name) for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._refusal(scope) or self._app
        await app(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        for host in headers.getlist("host") or [""]:
            if not self._is_allowed(host, scope):
                return _unknown_name(421, "host", host)
        for origin in headers.getlist("origin"):
            if not self._is_allowed(origin, scope):
                return _unknown_name(403, "origin", origin)
        if scope["path"] == _OPEN_PATH or self._has_token(headers):
            return None
        return refusal(401, "invalid_api_key", "Send the server's token, as `Authorization: Bearer TOKEN`.")

    def _is_allowed(self, address: str, scope: Scope) -> bool:
        name = _name_in(address)
        if not name:
            return False
        # A page can point a name of its own at this server, but it cannot have the server's address.
        return name in self._names or name == _server_address(scope) or is_loopback(name)

    def _has_token(self, headers: Headers) -> bool:
        if self._token_digest is None:
            return True
        scheme, _, token = headers.get("authorization", "").partition(" ")
        is_right = hmac.compare_digest(_digest(token.strip()), self._token_digest)
        return is_right and scheme.lower() == "bearer"


def _unknown_name(status: int, header: str, value: str) -> Response:
    message = f"This server does not answer to the {header} {excerpt(value, 100)!r}. {_TO_ALLOW}"
    return refusal(status, f"unknown_{header}", message)


def _server_address(scope: Scope) -> str:
    """The address that the client connected to."""
    address, _ = scope.get("server") or ("", 0)
    return address.removeprefix("::ffff:")


def _name_in(address: str) -> str:
    """The host's name in `name`, `name:port` or an origin. Empty if there is none."""
    if "@" in address:
        return ""
    url = address if "://" in address else "//" + address
    try:
        name = urlsplit(url).hostname or ""
    except ValueError:
        return ""
    return name.rstrip(".")


def _digest(token: str) -> bytes:
    """A token's digest. All have one length, so comparing them does not show the token's."""
    return hashlib.sha256(token.encode()).digest()
