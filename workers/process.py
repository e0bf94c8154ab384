"""Starting and ending a child process that speaks through its standard input and output."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.abc import Process

from ..errors import first_line
from .executor import WorkerFault
from .interpreter import child_environment, module_command

STREAM_FAULTS = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError, OSError, ValueError)


@asynccontextmanager
async def spawn(module: str) -> AsyncIterator[Process]:
    """A process that runs the module, and is killed on the way out."""
    try:
        process = await _start(module_command(module))
    except OSError as error:
        raise WorkerFault(first_line(error)) from error
    try:
        yield process
    finally:
        with anyio.CancelScope(shield=True):
            with suppress(ProcessLookupError):
                process.kill()
            await process.aclose()


async def _start(command: list[str]) -> Process:
    environment = child_environment()
    try:
        # In its own session, since a Ctrl-C would otherwise reach it before it can ignore that.
        return await anyio.open_process(command, stderr=None, env=environment, start_new_session=True)
    except NotImplementedError:
        # The event loop of a notebook on Windows has no subprocesses.
        from .threaded_process import ThreadedProcess

        return ThreadedProcess(command, environment)
