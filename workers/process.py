"""Starting and ending a child process that speaks through its standard input and output."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.abc import Process

from ..errors import first_line
from .cores import ONE_MATH_THREAD
from .executor import WorkerFault

STREAM_FAULTS = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError, OSError, ValueError)

_QUIET_AND_OFFLINE = {
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
}


def child_environment() -> dict[str, str]:
    """The variables for any of our processes, which may start in another folder."""
    environment = os.environ | ONE_MATH_THREAD | _QUIET_AND_OFFLINE
    entries = environment.get("PYTHONPATH", "").split(os.pathsep)
    folders = [os.path.abspath(entry) for entry in entries if entry]
    if folders:
        environment["PYTHONPATH"] = os.pathsep.join(folders)
    return environment


def module_command(module: str) -> list[str]:
    """The command that runs a module in a fresh interpreter. -P keeps the working folder off its import path."""
    return [sys.executable, "-P", "-m", module]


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
