"""Task groups whose failures come out as themselves."""

import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import anyio
from anyio.abc import TaskGroup


@asynccontextmanager
async def companions() -> AsyncIterator[TaskGroup]:
    """Its tasks run for as long as the block does. The block's own failure is not wrapped in a group."""
    failure: Exception | None = None
    async with anyio.create_task_group() as group:
        try:
            yield group
        except Exception as error:
            failure = error
        group.cancel_scope.cancel()
    if failure:
        try:
            raise failure
        finally:
            del failure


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

        async with companions() as group:
            group.start_soon(listen)
            await work()
    return received
