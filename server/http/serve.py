"""The routes, and the server that runs them until a signal."""

import logging
import signal
import socket
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import anyio
import uvicorn
from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from sse_starlette.sse import AppStatus
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from ...errors import SemanticsError, first_line
from ...workers import VERSION
from ...workers.addresses import is_loopback
from .. import limits
from ..api import AsyncSemantics
from ..files.roots import Roots
from ..mcp.app import Door, McpRequest, build_server
from .admission import Admission
from .embeddings import embeddings, models
from .guard import Guard
from .metrics import Metrics
from .paths import remote_status, without_paths
from .responses import json_response, refusal
from .results import Results

_CONNECTIONS = 4096
_KEEP_ALIVE_SECONDS = 75
_DRAIN_SECONDS = 60


class _HttpDoor(Door):
    def __init__(self, semantics: AsyncSemantics, results: Results) -> None:
        super().__init__(semantics)
        self._results = results

    async def roots(self, request: McpRequest, params: types.CallToolRequestParams, notes: list[str]) -> Roots:
        """Never a client's roots or the working folder."""
        configured = self.semantics.settings.roots
        return replace(Roots.choose(configured, []) if configured else Roots(()), handed_out=self._results.handed_out)

    def publisher(self, request: McpRequest) -> Callable[[Path], str]:
        assert request.request
        return partial(self._results.url, request.request)

    def shown(self, failure: str) -> str:
        return without_paths(failure)

    async def status(self) -> dict[str, Any]:
        return remote_status(await super().status())


def serve(semantics: AsyncSemantics, host: str, port: int) -> None:
    listener = _bind(host, port, has_token=bool(semantics.settings.token.get_secret_value()))
    # Otherwise a signal would end the streams of calls that are still running.
    AppStatus.disable_automatic_graceful_drain()
    # uvicorn raises the signal again once it has stopped, before the caches are written.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    logging.getLogger("uvicorn.error").addFilter(lambda record: "ASGI callable returned" not in str(record.msg))
    anyio.run(_run, semantics, host, listener)


async def _run(semantics: AsyncSemantics, host: str, listener: socket.socket) -> None:
    results = Results(semantics.settings.cache_dir)
    # No call needs an earlier one, so there is no session to keep, bound or lose in a restart.
    manager = StreamableHTTPSessionManager(
        build_server(semantics, _HttpDoor(semantics, results)),
        stateless=True,
        max_request_body_size=limits.HTTP_BODY_BYTES,
    )
    config = uvicorn.Config(
        _app(semantics, host, StreamableHTTPASGIApp(manager), results),
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        limit_concurrency=_CONNECTIONS,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    async with manager.run():
        shown = f"[{host}]" if ":" in host else host
        print(f"Serving MCP at http://{shown}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
        await uvicorn.Server(config).serve([listener])


def _app(semantics: AsyncSemantics, host: str, mcp: ASGIApp, results: Results) -> ASGIApp:
    async def health(request: Request) -> Response:
        return json_response({"status": "ok", "version": VERSION})

    async def measures(request: Request) -> Response:
        return metrics.response(await semantics.status(), admission.held)

    async def unknown(request: Request, error: Exception) -> Response:
        status = error.status_code if isinstance(error, HTTPException) else 404
        return refusal(status, "unknown_url", "Use POST /mcp, POST /v1/embeddings, GET /health or GET /metrics.")

    async def failed(request: Request, error: Exception) -> Response:
        return refusal(500, "internal_error", f"Internal error ({type(error).__name__}). Other calls still work.")

    routes = [
        Route("/mcp", mcp),
        Route("/v1/embeddings", partial(embeddings, semantics), methods=["POST"]),
        Route("/v1/models", partial(models, semantics)),
        Route("/results/{name}", results.serve),
        Route("/health", health),
        Route("/metrics", measures),
    ]
    metrics, settings = Metrics(), semantics.settings
    admission = Admission(Starlette(routes=routes, exception_handlers={HTTPException: unknown, Exception: failed}))
    return metrics.around(Guard(admission, settings.token.get_secret_value(), [host, *settings.allowed_hosts]))


def _bind(host: str, port: int, *, has_token: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, _, _, _, address = min(found, key=lambda own: own[0] != socket.AF_INET)
        if not (has_token or is_loopback(str(address[0]))):
            raise SemanticsError(
                f"Other computers can reach {address[0]}, so serving there needs a token. Set MCP_SEMANTICS_TOKEN to "
                "a long random string, or leave out --host."
            )
        listener = socket.create_server(address, family=family, backlog=_CONNECTIONS)
    except (OSError, UnicodeError) as error:
        raise SemanticsError(
            f"Cannot listen on {host} port {port} ({first_line(error)}). Choose another --host or --port."
        ) from error
    # Connections inherit it. Without it, the second part of each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
