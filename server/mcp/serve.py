"""Serve MCP on stdio until the host hangs up or sends a signal."""

from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from ..api import AsyncSemantics
from ..tasks import until_signalled
from . import build_server
from .stdio import StdioStreams


def serve(semantics: AsyncSemantics) -> None:
    async def run() -> None:
        server = build_server(semantics)
        streams: Any = StdioStreams()
        async with stdio_server(streams, streams) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(until_signalled, run)
