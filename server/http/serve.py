"""The HTTP server, from its start until a signal."""

import asyncio
import logging
import math
import signal
import socket
import sys
from contextlib import suppress
from functools import partial
from typing import Any

import anyio
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from sse_starlette.sse import AppStatus
from starlette.types import ASGIApp

from ...errors import SemanticsError, first_line, is_out_of_descriptors
from ...workers.addresses import is_loopback
from .. import limits
from ..api import AsyncSemantics
from ..mcp import build_server
from .client_policy import HttpClientPolicy
from .connections import KEEP_ALIVE_SECONDS, Connections, WatchedProtocol
from .results import ResultUrls
from .routes import build_app

# In one turn of the loop. Three turns pass before the connections that they displace are closed.
_ACCEPTED_AT_ONCE = 64
_FREED_AT_EACH_FAILURE = 4
_TICKS_IN_A_SECOND = 10
_DRAIN_SECONDS = 60
_SECONDS_BETWEEN_WARNINGS = 60

logger = logging.getLogger(__name__)

BACKLOG = 4096
"""Connections that the system holds until the server accepts them."""

_MOST_CONNECTIONS = 4096
# For files, databases and workers, and for connections that are accepted and not yet counted.
_SPARE_DESCRIPTORS = 384


def serve(semantics: AsyncSemantics, host: str, port: int) -> None:
    token = semantics.settings.token.get_secret_value()
    listener = listen(host, port, has_token=bool(token))
    # Otherwise a signal would end the streams of calls that are still running.
    AppStatus.disable_automatic_graceful_drain()
    # uvicorn raises the signal again once it has stopped, before the caches are written.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)
    anyio.run(_run, semantics, host, listener)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """False for uvicorn's complaint about a call that was cancelled because its client left."""
    return "ASGI callable returned" not in str(record.msg)


async def _run(semantics: AsyncSemantics, host: str, listener: socket.socket) -> None:
    results = ResultUrls(semantics.settings.cache_dir)
    # No call needs an earlier one, so there is no session to keep, bound or lose in a restart.
    sessions = StreamableHTTPSessionManager(
        build_server(semantics, HttpClientPolicy(semantics, results)),
        stateless=True,
        max_request_body_size=limits.HTTP_BODY_BYTES,
    )
    connections = Connections(claim_descriptors())
    app = build_app(semantics, host, StreamableHTTPASGIApp(sessions), results, connections)
    server = BoundedServer(app, connections)
    async with sessions.run():
        shown_host = f"[{host}]" if ":" in host else host
        port = listener.getsockname()[1]
        print(f"Serving MCP at http://{shown_host}:{port}/mcp", file=sys.stderr, flush=True)
        await server.serve([listener])


class BoundedServer(uvicorn.Server):
    """uvicorn's server, kept within the descriptors that the process has."""

    def __init__(self, app: ASGIApp, connections: Connections) -> None:
        protocol: Any = partial(WatchedProtocol, connections)
        config = uvicorn.Config(
            app,
            http=protocol,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            backlog=_ACCEPTED_AT_ONCE,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        super().__init__(config)
        self._connections = connections
        self._warned_at = -math.inf

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().set_exception_handler(self._on_loop_error)
        await super().startup(sockets)
        # asyncio takes one number for the system's queue and for how many it accepts before any is counted.
        for listener in sockets or []:
            listener.listen(BACKLOG)

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_IN_A_SECOND == 0:
            self._connections.drop_overdue(asyncio.get_running_loop().time())
        return await super().on_tick(counter)

    def _on_loop_error(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """If accepting failed for want of descriptors, free some. asyncio tries again a second later."""
        if not is_out_of_descriptors(context.get("exception")):
            loop.default_exception_handler(context)
            return
        self._connections.make_room(_FREED_AT_EACH_FAILURE)
        if loop.time() - self._warned_at > _SECONDS_BETWEEN_WARNINGS:
            self._warned_at = loop.time()
            logger.warning("The server is out of open files, and is closing idle connections. Raise `ulimit -n`.")


def listen(host: str, port: int, *, has_token: bool) -> socket.socket:
    try:
        family, address = _resolve(host, port)
        if not has_token and not is_loopback(address[0]):
            raise SemanticsError(
                f"Other computers can reach {address[0]}, so serving there needs a token. Set MCP_SEMANTICS_TOKEN to "
                "a long random string, or leave out --host."
            )
        listener = socket.create_server(address, family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        raise SemanticsError(
            f"Cannot listen on {host} port {port} ({first_line(error)}). Choose another --host or --port."
        ) from error
    # Connections inherit it. Without it, the second part of each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[Any, ...]]:
    """An address of the host, in IPv4 if it has one."""
    choices = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    addresses = {family: address for family, _, _, _, address in reversed(choices)}
    family = socket.AF_INET if socket.AF_INET in addresses else socket.AF_INET6
    return family, addresses[family]


def claim_descriptors() -> int:
    """Raise the limit on open files as far as is needed and allowed. Returns how many connections fit under it."""
    if sys.platform == "win32":
        return _MOST_CONNECTIONS
    import resource

    wanted = _MOST_CONNECTIONS + _SPARE_DESCRIPTORS
    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY or limit >= wanted:
        return _MOST_CONNECTIONS
    if ceiling != resource.RLIM_INFINITY:
        wanted = min(wanted, ceiling)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
        limit = wanted
    return max(limit - _SPARE_DESCRIPTORS, limit // 2)
