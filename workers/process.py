"""One worker process, seen from the pool."""

import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from ..errors import ModelError, first_line
from . import frames
from .cores import ONE_MATH_THREAD
from .models.spec import Model

_STALL_SECONDS = 10
"""A worker that uses no CPU for this long is frozen. One that is merely slow is left to work."""
_BATCH_SECONDS = 120
_START_SECONDS = 600

_ENVIRONMENT = ONE_MATH_THREAD | {
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
}
_OUTSIDE_SIGNALS = {-getattr(signal, name) for name in ("SIGKILL", "SIGTERM", "SIGHUP") if hasattr(signal, name)}
STREAM_FAULTS = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError, OSError, ValueError)


class WorkerFault(Exception):
    """A batch or a start went wrong. `outside` means that it looks like somebody else's kill or freeze."""

    def __init__(self, cause: str, *, outside: bool = False, survived: bool = False) -> None:
        super().__init__(cause)
        self.outside = outside
        self.survived = survived


def child_environment() -> dict[str, str]:
    """For any of our processes, which may start in another folder."""
    entries = [os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    return os.environ | _ENVIRONMENT | ({"PYTHONPATH": os.pathsep.join(entries)} if entries else {})


@asynccontextmanager
async def spawn(module: str) -> AsyncIterator[Process]:
    """A fresh interpreter, killed on the way out. -P keeps the working folder off its import path."""
    command = [sys.executable, "-P", "-m", module]
    try:
        # In its own session, since a Ctrl-C would otherwise reach it before it can ignore that.
        process = await anyio.open_process(command, stderr=None, env=child_environment(), start_new_session=True)
    except OSError as error:
        raise WorkerFault(first_line(error)) from error
    try:
        yield process
    finally:
        with anyio.CancelScope(shield=True):
            with suppress(ProcessLookupError):
                process.kill()
            await process.aclose()


class Worker:
    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout
        self.pid = process.pid
        self.cores: list[int] = []
        self._process = process
        self._requests = process.stdin
        self._replies = BufferedByteReceiveStream(process.stdout)
        self._vector_bytes = 0
        self._waiting: anyio.CancelScope | None = None
        self._used: float | None = None
        self._checks = self._still = self._limit = 0

    async def load(self, model: Model, cpu: int, cache_dir: Path) -> None:
        setup = {"model": asdict(model), "cpu": cpu, "cache_dir": str(cache_dir)}
        head, _ = await self._exchange(setup, _START_SECONDS)
        if "error" in head:
            raise ModelError(head["error"]) if head["explained"] else WorkerFault(head["error"])
        self.cores, self._vector_bytes = head["cores"], 4 * head["dimensions"]

    async def encode(self, texts: list[str], *, background: bool) -> list[bytes]:
        head, body = await self._exchange({"texts": texts, "background": background}, _BATCH_SECONDS)
        if "error" in head:
            raise WorkerFault(head["error"], survived=True)
        if len(body) != self._vector_bytes * len(texts):
            raise WorkerFault("the reply has the wrong size")
        return frames.split_vectors(body, len(texts))

    @property
    def has_exited(self) -> bool:
        return self._process.returncode is not None

    async def exited(self) -> None:
        await self._process.wait()

    def check_pulse(self) -> None:
        """Call once a second. Checks are counted, not read off the clock, so that a laptop's sleep is no stall."""
        if self._waiting is None:
            self._still = self._still + 1 if self._is_suspended() else 0
            if self._still >= _STALL_SECONDS:
                with suppress(ProcessLookupError):
                    self._process.kill()
            return
        self._checks += 1
        # Most batches are over before a second check, and never need the reading.
        before, self._used = self._used, self._cpu_seconds() if self._checks > 1 else None
        self._still = self._still + 1 if before is not None and self._used == before else 0
        if self._still >= _STALL_SECONDS or self._checks >= self._limit:
            self._waiting.cancel()

    async def _exchange(self, request: dict[str, Any], limit: int) -> frames.Frame:
        self._used, self._checks, self._still, self._limit = None, 0, 0, limit
        try:
            with anyio.CancelScope() as self._waiting, suppress(*STREAM_FAULTS):
                await self._requests.send(frames.pack(request))
                return await frames.receive(self._replies.receive_exactly)
        finally:
            self._waiting = None
        if self._checks >= limit:
            raise WorkerFault(f"no reply in {limit} s")
        with anyio.move_on_after(1):
            await self._process.wait()
        code = self._process.returncode
        if code is None:
            raise WorkerFault("the worker stopped answering", outside=True)
        how = f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
        raise WorkerFault(f"the worker {how}", outside=code in _OUTSIDE_SIGNALS)

    def _is_suspended(self) -> bool:
        import psutil

        with suppress(psutil.Error):
            return psutil.Process(self.pid).status() == psutil.STATUS_STOPPED
        return False

    def _cpu_seconds(self) -> float | None:
        import psutil

        try:
            process = psutil.Process(self.pid)
            # On Windows a virtual environment's python.exe is a launcher, and its child does the work.
            family = [process, *process.children()] if sys.platform == "win32" else [process]
            return sum(sum(member.cpu_times()[:2]) for member in family)
        except psutil.Error:
            return None
