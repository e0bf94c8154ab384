"""Hands batches to whichever actors are ready. Ray places and restarts them."""

import logging
from dataclasses import asdict, dataclass, field
from pathlib import Path

import anyio

from ...errors import ModelError, first_cause
from .. import frames
from ..executor import Batch, Work, WorkerFault, WorkerStatus
from ..models.spec import Model
from ..process import STREAM_FAULTS, spawn
from ..worker import BATCH_SECONDS, LOAD_SECONDS
from .driver import Driver

PATIENCE_SECONDS = 30.0
"""How long the cluster has to answer, and then to have its first actor ready."""

# So that an actor has its next batch while the last one travels.
_BATCHES_EACH = 2
_WATCH_SECONDS = 0.25

logger = logging.getLogger(__name__)


class _ClusterFault(Exception):
    """The cluster cannot be used."""


@dataclass(eq=False)
class _Actor:
    """An actor, from when it is ready until it is lost."""

    slot: int
    status: WorkerStatus
    feeding: anyio.CancelScope
    batches_held: int = 0
    loaded: set[str] = field(default_factory=set)
    """The fingerprints of the models that it has run."""


class Executor:
    def __init__(self, model: Model, size: int, cache_dir: Path, idle_seconds: float) -> None:
        self._model = model
        self._size = size
        self._idle_seconds = idle_seconds
        self._actors: list[_Actor] = []
        self._last_batch_time = 0.0

    def describe(self) -> list[WorkerStatus]:
        return [actor.status for actor in self._actors]

    def warm_up(self) -> None:
        """Do nothing: a cluster's CPUs are not taken before there is work."""

    async def run(self, work: Work) -> None:
        while True:
            await work.wait_for_work()
            failure = ""
            try:
                await self._use_cluster(work)
            except* _ClusterFault as faults:
                failure = str(first_cause(faults))
            except* (*STREAM_FAULTS, WorkerFault):
                failure = failure or "the connection to it was lost"
            if failure:
                advice = (
                    "Check RAY_ADDRESS and `ray status`, and that this computer is a node with the same Ray and Python"
                )
                work.abort(self._error(f"cannot be used: {failure}", advice))

    async def _use_cluster(self, work: Work) -> None:
        """Keep the actors fed until there has been no work for long, or the driver fails."""
        async with spawn(__package__ or "") as process, anyio.create_task_group() as group:
            driver = Driver(process)
            group.start_soon(driver.listen)
            await self._connect(driver)
            for slot in range(self._size):
                group.start_soon(self._keep_fed, driver, slot, work)
            await self._watch(work)
            group.cancel_scope.cancel()

    async def _connect(self, driver: Driver) -> None:
        with anyio.move_on_after(PATIENCE_SECONDS):
            reply, _ = await driver.ask({"address": self._model.address, "size": self._size})
            if "error" in reply:
                raise _ClusterFault(reply["error"])
            return
        raise _ClusterFault(f"it gave no answer in {PATIENCE_SECONDS:.0f} s")

    async def _watch(self, work: Work) -> None:
        """Return once the cluster has been idle for long. Meanwhile, fail calls that no actor comes for."""
        self._last_batch_time = anyio.current_time()
        unserved_since = anyio.current_time()
        while not self._is_idle(work):
            await anyio.sleep(_WATCH_SECONDS)
            if self._actors or not work.has_work():
                unserved_since = anyio.current_time()
            elif anyio.current_time() > unserved_since + PATIENCE_SECONDS:
                advice = "Each needs a free CPU. Look at `ray status`, and call again"
                work.abort(self._error("has no encoder ready", advice))

    def _is_idle(self, work: Work) -> bool:
        if work.has_work() or any(actor.batches_held for actor in self._actors):
            return False
        return anyio.current_time() >= self._last_batch_time + self._idle_seconds

    async def _keep_fed(self, driver: Driver, slot: int, work: Work) -> None:
        while True:
            reply, _ = await driver.ask({"slot": slot})
            cause = reply.get("unfit") or reply.get("lost")
            if cause:
                logger.warning("an encoder could not start: %s", cause)
                raise _ClusterFault(f"an encoder could not start, {cause.rstrip('.')}")
            status: WorkerStatus = {"pid": reply["pid"], "cores": [], "node": reply["node"]}
            await self._feed_until_lost(driver, slot, status, work)

    async def _feed_until_lost(self, driver: Driver, slot: int, status: WorkerStatus, work: Work) -> None:
        actor = _Actor(slot, status, anyio.CancelScope())
        self._actors.append(actor)
        try:
            with actor.feeding:
                async with anyio.create_task_group() as group:
                    for _ in range(_BATCHES_EACH):
                        group.start_soon(self._feed, driver, actor, work)
        finally:
            self._actors.remove(actor)

    async def _feed(self, driver: Driver, actor: _Actor, work: Work) -> None:
        while not actor.feeding.cancel_called:
            await work.wait_for_work()
            idle = [other for other in self._actors if not other.batches_held]
            batch = work.take(len(idle))
            actor.batches_held += 1
            try:
                reply, vectors = await _encode(driver, actor, batch)
            except BaseException:
                # The actor was lost with its other batch, or the driver was.
                work.put_back(batch)
                raise
            finally:
                actor.batches_held -= 1
                self._last_batch_time = anyio.current_time()
            self._hand_back(actor, batch, reply, vectors, work)

    def _hand_back(self, actor: _Actor, batch: Batch, reply: frames.Head, vectors: bytes, work: Work) -> None:
        if "lost" in reply:
            work.retry(batch, WorkerFault(reply["lost"], outside=True))
            actor.feeding.cancel()
        elif "unfit" in reply:
            cause = f"cannot run {batch.model.name} {reply['unfit'].rstrip('.')}"
            error = self._error(cause, "Mend that node, and call again")
            work.give_up(batch, error)
            work.abort(error, batch.model)
        elif "error" in reply:
            work.retry(batch, WorkerFault(reply["error"], survived=True))
        else:
            actor.loaded.add(batch.model.fingerprint)
            work.finish(batch, frames.split_vectors(vectors, len(batch.texts)))

    def _error(self, cause: str, advice: str) -> ModelError:
        return ModelError(f"The Ray cluster at {self._model.destination} {cause}. {advice}.")


async def _encode(driver: Driver, actor: _Actor, batch: Batch) -> frames.Frame:
    # The first batch of a model may have to wait for its download on that node.
    seconds = BATCH_SECONDS if batch.model.fingerprint in actor.loaded else LOAD_SECONDS
    with anyio.move_on_after(seconds):
        return await driver.ask({"slot": actor.slot, "model": asdict(batch.model), "texts": batch.texts})
    return {"lost": f"no reply in {seconds} s"}, b""
