"""Serve MCP on stdio until the host hangs up or sends a signal."""

import gc
import signal
import sys
from collections.abc import Awaitable, Callable
from typing import Any

import anyio

from ..context import alongside
from ..settings import Settings


def serve(settings: Settings) -> None:
    # The SDK's import builds many objects that live for ever. The collector need not look at them, now or later.
    gc.disable()
    # It also declares hundreds of message types for several protocols. Only the few in use need their validators.
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    from mcp.server.stdio import stdio_server

    from .app import build_server
    from .stdio import StdioStreams

    gc.freeze()
    # Reading a corpus makes objects by the million, and none of them is garbage.
    gc.set_threshold(20_000)
    gc.enable()
    # While a thread reads files, the loop gets the interpreter back this soon.
    sys.setswitchinterval(0.001)

    async def run() -> None:
        server = build_server(settings)
        wire: Any = StdioStreams()
        async with stdio_server(wire, wire) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(until_signalled, run)


async def until_signalled(work: Callable[[], Awaitable[None]]) -> int:
    """Run `work`, and unwind it on SIGTERM or SIGINT so that the disk cache is written. Returns the signal, or 0."""
    if sys.platform == "win32":
        await work()
        return 0
    received = 0
    with anyio.CancelScope() as scope, anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:

        async def listen() -> None:
            nonlocal received
            received = await anext(signals)
            scope.cancel()

        await alongside(work, listen)
    return received
