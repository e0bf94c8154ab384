"""Keep one worker on each core while there is work, and replace any that fails."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread

from ..errors import ModelError
from .cores import choose_cpus
from .models.spec import Model
from .process import Worker, WorkerFault, spawn
from .taker import Work

_START_TRIES_WHEN_KILLED = 10
_REST_SECONDS = 5.0

logger = logging.getLogger(__name__)


@dataclass
class _Slot:
    cpu: int
    worker: Worker | None = None
    ready: bool = False
    busy: bool = False


class Pool:
    def __init__(self, model: Model, size: int, cache_dir: Path, idle_seconds: float) -> None:
        self._model = model
        self._size = size
        self._cache_dir = cache_dir
        self._idle_seconds = idle_seconds
        self._slots: list[_Slot] = []
        self._last_batch = 0.0
        self._asleep = anyio.CancelScope()

    def warm_up(self) -> None:
        self._asleep.cancel()

    def describe(self) -> list[dict[str, Any]]:
        """A worker that is still loading shows the core that it was given."""
        return [
            {"pid": slot.worker.pid, "cores": slot.worker.cores if slot.ready else [slot.cpu]}
            for slot in self._slots
            if slot.worker
        ]

    async def run(self, work: Work) -> None:
        """Start every worker at the first miss; start again after all have left for lack of work."""
        while True:
            with self._asleep:
                await work.wait_for_work()
            self._slots = [_Slot(cpu) for cpu in await anyio.to_thread.run_sync(choose_cpus, self._size)]
            self._last_batch = anyio.current_time()
            async with anyio.create_task_group() as group:
                group.start_soon(self._leave_when_idle, work, group.cancel_scope)
                for slot in self._slots:
                    group.start_soon(self._keep, slot, work, group.cancel_scope)
                while True:
                    await anyio.sleep(1)
                    for slot in self._slots:
                        if slot.worker:
                            slot.worker.check_pulse()
            self._asleep = anyio.CancelScope()

    async def _keep(self, slot: _Slot, work: Work, everyone: anyio.CancelScope) -> None:
        kills = 0
        while True:
            try:
                await self._run_worker(slot, work)
                kills = 0
                continue
            except WorkerFault as fault:
                kills += 1
                if fault.outside and kills < _START_TRIES_WHEN_KILLED:
                    continue
                error = ModelError(
                    f"The encoder could not start: {fault}. Run `local-semantics download` to check the model and "
                    "the installation, then call again."
                )
            except ModelError as explained:
                error = explained
            if not any(other.worker for other in self._slots):
                logger.info("no worker could start: %s", error)
                # Nothing starts again until a new call asks for it.
                work.abort(error)
                everyone.cancel()
            await anyio.sleep(_REST_SECONDS)
            await work.wait_for_work()

    async def _run_worker(self, slot: _Slot, work: Work) -> None:
        """Returns when the worker is lost. Raises only if it could not start."""
        async with spawn(__package__ or "") as process:
            slot.worker = worker = Worker(process)
            try:
                await worker.load(self._model, slot.cpu, self._cache_dir)
                slot.ready = True
                async with anyio.create_task_group() as group:
                    group.start_soon(self._leave_if_dead, slot, worker, group.cancel_scope)
                    while True:
                        await work.wait_for_work()
                        if not await self._run_batch(slot, worker, work) or worker.has_exited:
                            break
                    group.cancel_scope.cancel()
            finally:
                slot.worker, slot.ready, slot.busy = None, False, False

    async def _leave_if_dead(self, slot: _Slot, worker: Worker, serving: anyio.CancelScope) -> None:
        """In a batch, the exchange itself notices."""
        await worker.exited()
        if not slot.busy:
            serving.cancel()

    async def _leave_when_idle(self, work: Work, everyone: anyio.CancelScope) -> None:
        while True:
            await anyio.sleep(max(self._last_batch + self._idle_seconds - anyio.current_time(), 0.05))
            is_quiet = anyio.current_time() - self._last_batch >= self._idle_seconds
            if is_quiet and not work.has_work() and not any(slot.busy for slot in self._slots):
                everyone.cancel()

    async def _run_batch(self, slot: _Slot, worker: Worker, work: Work) -> bool:
        """The one place where a batch is handed to a worker. False if that cost the worker."""
        busy = sum(other.busy for other in self._slots)
        batch = work.take(sum(other.ready for other in self._slots) - busy, busy)
        slot.busy = True
        try:
            work.finish(batch, await worker.encode(batch, background=work.took_background))
        except WorkerFault as fault:
            # An encoder's own message may quote a text.
            logger.info("worker %d failed a batch: %s", worker.pid, "an exception" if fault.survived else fault)
            work.retry(batch, fault)
            return fault.survived
        finally:
            slot.busy = False
            self._last_batch = anyio.current_time()
        return True
