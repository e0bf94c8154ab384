"""Hand batches to whichever actors are ready. Ray places and restarts them."""

import itertools
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from ...errors import ModelError
from .. import frames
from ..models.spec import Model
from ..process import STREAM_FAULTS, WorkerFault, spawn
from ..taker import Work

PATIENCE_SECONDS = 30.0
"""For the cluster to answer, and then for its first encoder."""
_BATCH_SECONDS = 120
# So that an encoder has its next batch while the last one travels.
_BATCHES_EACH = 2

logger = logging.getLogger(__name__)


class _Driver:
    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout
        self._requests, self._replies = process.stdin, BufferedByteReceiveStream(process.stdout)
        self._sending = anyio.Lock()
        self._numbers = itertools.count()
        self._waiting: dict[int, tuple[anyio.Event, list[frames.Frame]]] = {}

    async def ask(self, **head: Any) -> frames.Frame:
        number = next(self._numbers)
        arrived, replies = self._waiting[number] = anyio.Event(), []
        try:
            async with self._sending:
                await self._requests.send(frames.pack(head | {"id": number}))
            await arrived.wait()
        finally:
            del self._waiting[number]
        return replies[0]

    async def listen(self) -> None:
        while True:
            frame = await frames.receive(self._replies.receive_exactly)
            if waiting := self._waiting.get(frame[0]["id"]):
                waiting[1].append(frame)
                waiting[0].set()


class Taker:
    def __init__(self, model: Model, size: int, cache_dir: Path, idle_seconds: float) -> None:
        self._model = model
        self._size = size
        self._idle_seconds = idle_seconds
        self._ready: dict[int, dict[str, Any]] = {}
        self._busy: list[int] = []
        self._last_batch = 0.0
        self._failure = ""

    def describe(self) -> list[dict[str, Any]]:
        return [{"pid": own["pid"], "cores": [], "node": own["node"]} for own in self._ready.values()]

    def warm_up(self) -> None:
        """A cluster's CPUs are not taken before there is work."""

    async def run(self, work: Work) -> None:
        while True:
            await work.wait_for_work()
            self._failure = ""
            try:
                await self._use_cluster(work)
            except* (*STREAM_FAULTS, WorkerFault):
                self._failure = self._failure or "the connection to it was lost"
            self._ready.clear()
            if self._failure:
                work.abort(self._error(f"cannot be used: {self._failure}", "Check RAY_ADDRESS and `ray status`"))

    async def _use_cluster(self, work: Work) -> None:
        """Until there has been no work for long, or the driver fails."""
        async with spawn(__package__ or "") as process, anyio.create_task_group() as group:
            driver = _Driver(process)
            group.start_soon(driver.listen)
            self._failure = f"it gave no answer in {PATIENCE_SECONDS:.0f} s"
            with anyio.move_on_after(PATIENCE_SECONDS):
                self._failure = (await driver.ask(model=asdict(self._model), size=self._size))[0].get("error", "")
            if not self._failure:
                for slot in range(self._size):
                    group.start_soon(self._keep, driver, slot, work)
                await self._watch(work)
            group.cancel_scope.cancel()

    async def _watch(self, work: Work) -> None:
        self._last_batch = last_ready = anyio.current_time()
        while work.has_work() or self._busy or anyio.current_time() < self._last_batch + self._idle_seconds:
            await anyio.sleep(0.25)
            if self._ready or not work.has_work():
                last_ready = anyio.current_time()
            elif anyio.current_time() > last_ready + PATIENCE_SECONDS:
                advice = "Each needs a free CPU, and fetches the model once. Look at `ray status`, and call again"
                work.abort(self._error("has no encoder ready", advice))

    async def _keep(self, driver: _Driver, slot: int, work: Work) -> None:
        while True:
            head, _ = await driver.ask(slot=slot)
            if cause := head.get("error") or head.get("lost"):
                logger.warning("an encoder could not start: %s", cause)
                self._failure = f"an encoder could not start, {cause.rstrip('.')}"
                raise WorkerFault(cause)
            self._ready[slot] = head
            async with anyio.create_task_group() as group:
                for _ in range(_BATCHES_EACH):
                    group.start_soon(self._feed, driver, slot, work, group.cancel_scope)
            del self._ready[slot]

    async def _feed(self, driver: _Driver, slot: int, work: Work, own: anyio.CancelScope) -> None:
        """Ends when the actor is lost."""
        while not own.cancel_called:
            await work.wait_for_work()
            batch = work.take(len(self._ready.keys() - self._busy))
            self._busy.append(slot)
            head, body = {"lost": f"no reply in {_BATCH_SECONDS} s"}, b""
            try:
                with anyio.move_on_after(_BATCH_SECONDS):
                    head, body = await driver.ask(slot=slot, texts=batch)
            finally:
                self._busy.remove(slot)
                self._last_batch = anyio.current_time()
                if "lost" in head:
                    work.retry(batch, WorkerFault(head["lost"], outside=True))
                    own.cancel()
                elif "error" in head:
                    work.retry(batch, WorkerFault(head["error"], survived=True))
                else:
                    work.finish(batch, frames.split_vectors(body, len(batch)))

    def _error(self, cause: str, advice: str) -> ModelError:
        return ModelError(f"The Ray cluster at {self._model.destination} {cause}. {advice}.")
