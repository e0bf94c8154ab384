"""A child process for an event loop that cannot have one. Threads wait for its pipes instead."""

import subprocess
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TypeVar

import anyio
import anyio.to_thread
from anyio.abc import ByteReceiveStream, ByteSendStream, Process

T = TypeVar("T")

_POLL_SECONDS = 0.05


async def _in_thread(work: Callable[[], T]) -> T:
    """Run a blocking call. If the caller leaves, the call ends with the process."""
    # Not the default limiter: many workers would use it up.
    limiter = anyio.CapacityLimiter(1)
    return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=limiter)


class _Input(ByteSendStream):
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe

    async def send(self, item: bytes) -> None:
        await _in_thread(lambda: self._write(item))

    async def aclose(self) -> None:
        with suppress(OSError):
            await _in_thread(self._pipe.close)

    def _write(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            written = self._pipe.write(unsent)
            unsent = unsent[written:]


class _Output(ByteReceiveStream):
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe

    async def receive(self, max_bytes: int = 65536) -> bytes:
        data = await _in_thread(lambda: self._pipe.read(max_bytes))
        if not data:
            raise anyio.EndOfStream
        return data

    async def aclose(self) -> None:
        await _in_thread(self._pipe.close)


class ThreadedProcess(Process):
    """anyio's interface of a process, over `subprocess.Popen`."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self._child = subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        assert self._child.stdin and self._child.stdout
        self._input = _Input(self._child.stdin)
        self._output = _Output(self._child.stdout)

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def returncode(self) -> int | None:
        return self._child.poll()

    @property
    def stdin(self) -> ByteSendStream:
        return self._input

    @property
    def stdout(self) -> ByteReceiveStream:
        return self._output

    @property
    def stderr(self) -> None:
        return None

    async def wait(self) -> int:
        while self._child.poll() is None:
            await anyio.sleep(_POLL_SECONDS)
        return self._child.returncode

    def terminate(self) -> None:
        self._child.terminate()

    def kill(self) -> None:
        self._child.kill()

    def send_signal(self, signal: int) -> None:
        self._child.send_signal(signal)

    async def aclose(self) -> None:
        await self._input.aclose()
        await self.wait()
        await self._output.aclose()
