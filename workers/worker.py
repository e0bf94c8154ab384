"""One worker process, seen from the pool. `__main__.py` is the other end."""

import signal
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from ..errors import ModelError
from . import frames
from .executor import Batch, WorkerFault
from .models.spec import Model
from .process import STREAM_FAULTS
from .pulse import Pulse

BATCH_SECONDS = 120
LOAD_SECONDS = 600


class Worker:
    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout
        self.pid = process.pid
        self.cores: list[int] = []
        self._process = process
        self._requests = process.stdin
        self._replies = BufferedByteReceiveStream(process.stdout)
        self._vector_bytes: dict[str, int] = {}
        """The size of a vector of each model that it has loaded, by fingerprint."""
        self._pulse = Pulse(process.pid)
        self._waiting: anyio.CancelScope | None = None
        self._limit_seconds = 0

    async def start(self, cpu: int, cache_dir: Path) -> None:
        reply, _ = await self._exchange({"cpu": cpu, "cache_dir": str(cache_dir)}, LOAD_SECONDS)
        self.cores = reply["cores"]

    def has_loaded(self, model: Model) -> bool:
        return model.fingerprint in self._vector_bytes

    async def load(self, model: Model) -> None:
        """Raises ModelError if the encoder says what is wrong, and WorkerFault on any other failure."""
        reply, _ = await self._exchange({"load": asdict(model)}, LOAD_SECONDS)
        if "refusal" in reply:
            raise ModelError(reply["refusal"])
        if "error" in reply:
            raise WorkerFault(reply["error"], survived=True)
        self._vector_bytes[model.fingerprint] = reply["vector_bytes"]

    async def encode(self, batch: Batch) -> list[bytes]:
        fingerprint = batch.model.fingerprint
        request = {"model": fingerprint, "texts": batch.texts, "background": batch.is_background}
        reply, vectors = await self._exchange(request, BATCH_SECONDS)
        if "error" in reply:
            raise WorkerFault(reply["error"], survived=True)
        if len(vectors) != self._vector_bytes[fingerprint] * len(batch.texts):
            raise WorkerFault("the reply has the wrong size")
        return frames.split_vectors(vectors, len(batch.texts))

    @property
    def has_exited(self) -> bool:
        return self._process.returncode is not None

    async def exited(self) -> None:
        await self._process.wait()

    def check_pulse(self) -> None:
        """End a worker that is frozen or overdue. Call it once a second."""
        if self._waiting is None:
            self._pulse.check_idle()
            if self._pulse.is_frozen:
                with suppress(ProcessLookupError):
                    self._process.kill()
            return
        self._pulse.check_busy()
        if self._pulse.is_frozen or self._is_overdue():
            self._waiting.cancel()

    def _is_overdue(self) -> bool:
        return self._pulse.checks >= self._limit_seconds

    async def _exchange(self, request: frames.Head, limit_seconds: int) -> frames.Frame:
        self._pulse.restart()
        self._limit_seconds = limit_seconds
        self._waiting = anyio.CancelScope()
        try:
            with self._waiting, suppress(*STREAM_FAULTS):
                await self._requests.send(frames.pack(request))
                return await frames.receive(self._replies.receive_exactly)
        finally:
            self._waiting = None
        raise await self._why_no_reply()

    async def _why_no_reply(self) -> WorkerFault:
        if self._is_overdue():
            return WorkerFault(f"no reply in {self._limit_seconds} s")
        with anyio.move_on_after(1):
            await self._process.wait()
        code = self._process.returncode
        if code is None:
            return WorkerFault("the worker stopped answering", outside=True)
        if code < 0:
            return WorkerFault(f"the worker was ended by signal {-code}", outside=_comes_from_outside(-code))
        return WorkerFault(f"the worker exited with code {code}")


def _comes_from_outside(signal_number: int) -> bool:
    if sys.platform == "win32":
        return False
    return signal_number in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)
