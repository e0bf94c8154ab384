"""Who may ask: Host, Origin and the token, on every route. The SDK's own checks cover only its own."""

import hashlib
import hmac
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ...workers.addresses import is_loopback
from ..wording import excerpt
from .responses import refusal

_OPEN_PATH = "/health"
_TO_ALLOW = "If that is meant, add its name to MCP_SEMANTICS_ALLOWED_HOSTS on the server."


class Guard:
    def __init__(self, app: ASGIApp, token: str, names: Iterable[str]) -> None:
        self._app = app
        self._token = _digest(token) if token else None
        self._names = set(map(_name_in, names)) - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._objection(scope) or self._app)(scope, receive, send)

    def _objection(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        # A page can point a name of its own at this server, but it cannot own the server's address.
        own = str((scope.get("server") or [""])[0]).removeprefix("::ffff:")
        for header, status in (("host", 421), ("origin", 403)):
            for value in headers.getlist(header) or [""] * (header == "host"):
                if not ((name := _name_in(value)) and (name in self._names or name == own or is_loopback(name))):
                    message = f"This server does not answer to the {header} {excerpt(value, 100)!r}. {_TO_ALLOW}"
                    return refusal(status, f"unknown_{header}", message)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if self._token is None or scope["path"] == _OPEN_PATH:
            return None
        if hmac.compare_digest(_digest(token.strip()), self._token) and scheme.lower() == "bearer":
            return None
        return refusal(401, "invalid_api_key", "Send the server's token, as `Authorization: Bearer TOKEN`.")


def _name_in(address: str) -> str:
    """Of `name`, `name:port` or an origin."""
    try:
        parts = urlsplit(address if "://" in address else "//" + address)
        return "" if "@" in address else (parts.hostname or "").rstrip(".")
    except ValueError:
        return ""


def _digest(token: str) -> bytes:
    """Digests have one length, so comparing them does not show the token's."""
    return hashlib.sha256(token.encode()).digest()
