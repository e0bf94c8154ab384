"""The local pool: one worker on each core while there is work, and a new one for any that fails."""

import logging
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import anyio
import anyio.to_thread

from ..errors import OUT_OF_DESCRIPTORS, ModelError, is_out_of_descriptors
from .cores import choose_cpus
from .executor import Batch, Work, WorkerFault, WorkerStatus
from .models.spec import Model
from .process import spawn
from .wakeup import Wakeup
from .worker import Worker

_TRIES_WHEN_KILLED = 10
_REST_SECONDS = 5.0
_MIN_WAIT_SECONDS = 0.05

logger = logging.getLogger(__name__)


@dataclass
class _Slot:
    """A core, and the worker that is on it now."""

    cpu: int
    loads_ahead: bool
    worker: Worker | None = None
    is_ready: bool = False
    batch: Batch | None = None
    handed_over: Wakeup = field(default_factory=Wakeup)

    @property
    def is_idle(self) -> bool:
        return self.is_ready and self.batch is None

    def has_loaded(self, model: Model) -> bool:
        return self.worker is not None and self.worker.has_loaded(model)


class Pool:
    """Any worker runs any model, and loads it with the first batch that needs it."""

    def __init__(self, model: Model, size: int, cache_dir: Path, idle_seconds: float) -> None:
        self._likely_model = model
        self._size = size
        self._cache_dir = cache_dir
        self._idle_seconds = idle_seconds
        self._slots: list[_Slot] = []
        self._last_batch_time = 0.0
        self._asleep = anyio.CancelScope()
        self._slot_is_idle = Wakeup()
        self._kills_while_loading: Counter[str] = Counter()

    def warm_up(self) -> None:
        self._asleep.cancel()

    def describe(self) -> list[WorkerStatus]:
        workers: list[WorkerStatus] = []
        for slot in self._slots:
            if slot.worker:
                # A worker that is still starting shows the core that it was given.
                cores = slot.worker.cores if slot.is_ready else [slot.cpu]
                workers.append({"pid": slot.worker.pid, "cores": cores})
        return workers

    async def run(self, work: Work) -> None:
        """Start every worker at the first miss, and again after all have left for lack of work."""
        while True:
            with self._asleep:
                await work.wait_for_work()
            cpus = await anyio.to_thread.run_sync(choose_cpus, self._size)
            self._slots = [_Slot(cpu, loads_ahead=not work.has_work()) for cpu in cpus]
            self._last_batch_time = anyio.current_time()
            async with anyio.create_task_group() as group:
                for slot in self._slots:
                    group.start_soon(self._keep_filled, slot, work, group.cancel_scope)
                group.start_soon(self._deal, work)
                group.start_soon(self._check_pulses)
                await self._wait_until_idle(work)
                group.cancel_scope.cancel()
            self._asleep = anyio.CancelScope()

    async def _check_pulses(self) -> None:
        while True:
            await anyio.sleep(1)
            for slot in self._slots:
                if slot.worker:
                    slot.worker.check_pulse()

    async def _wait_until_idle(self, work: Work) -> None:
        while True:
            await anyio.sleep(max(self._seconds_until_idle(), _MIN_WAIT_SECONDS))
            has_work = work.has_work() or any(slot.batch for slot in self._slots)
            if not has_work and self._seconds_until_idle() <= 0:
                return

    def _seconds_until_idle(self) -> float:
        return self._last_batch_time + self._idle_seconds - anyio.current_time()

    async def _deal(self, work: Work) -> None:
        """Hand out batches as soon as there are both texts and idle workers."""
        while True:
            await work.wait_for_work()
            self._deal_now(work)
            if work.has_work():
                await self._slot_is_idle.wait()

    def _deal_now(self, work: Work) -> None:
        idle = [slot for slot in self._slots if slot.is_idle]
        while idle and work.has_work():
            busy = [slot for slot in self._slots if slot.batch]
            batch = work.take(len(idle), len(busy))
            # So that single queries load their model in one worker, and not in each.
            prepared = [slot for slot in idle if slot.has_loaded(batch.model)]
            slot = prepared[0] if prepared else idle[0]
            idle.remove(slot)
            slot.batch = batch
            slot.handed_over.notify()

    async def _keep_filled(self, slot: _Slot, work: Work, whole_pool: anyio.CancelScope) -> None:
        while True:
            fault = await self._replace_workers(slot, work)
            if not any(other.worker for other in self._slots):
                logger.info("no worker could start: %s", fault)
                work.abort(_could_not_start(fault))
                # Nothing starts again until a new call asks for it.
                whole_pool.cancel()
            await anyio.sleep(_REST_SECONDS)
            await work.wait_for_work()

    async def _replace_workers(self, slot: _Slot, work: Work) -> WorkerFault:
        """Run one worker after another in the slot, until one cannot start. Returns why."""
        kills = 0
        while True:
            try:
                await self._run_worker(slot, work)
                kills = 0
            except WorkerFault as fault:
                kills += 1
                if not fault.outside or kills == _TRIES_WHEN_KILLED:
                    return fault

    async def _run_worker(self, slot: _Slot, work: Work) -> None:
        """Run one worker until it is lost. Raises WorkerFault only if it could not start."""
        async with spawn(__package__ or "") as process:
            worker = Worker(process)
            slot.worker = worker
            try:
                await worker.start(slot.cpu, self._cache_dir)
                if slot.loads_ahead:
                    slot.loads_ahead = False
                    if not await self._load_ahead(worker):
                        return
                slot.is_ready = True
                async with anyio.create_task_group() as group:
                    group.start_soon(self._leave_if_dead, slot, worker, group.cancel_scope)
                    await self._run_batches(slot, worker, work)
                    slot.is_ready = False
                    group.cancel_scope.cancel()
            finally:
                slot.worker = None
                slot.is_ready = False
                if slot.batch:
                    work.put_back(slot.batch)
                    slot.batch = None

    async def _load_ahead(self, worker: Worker) -> bool:
        """Load the settings' model before any call. False if that cost the worker. The model's calls report faults."""
        try:
            with suppress(ModelError):
                await worker.load(self._likely_model)
        except WorkerFault as fault:
            return fault.survived
        return True

    async def _leave_if_dead(self, slot: _Slot, worker: Worker, serving: anyio.CancelScope) -> None:
        """Notice the end of an idle worker. That of a busy one shows in its batch."""
        await worker.exited()
        if slot.is_idle:
            slot.is_ready = False
            serving.cancel()

    async def _run_batches(self, slot: _Slot, worker: Worker, work: Work) -> None:
        """Run the batches that the slot is handed, until the worker is lost."""
        while not worker.has_exited:
            self._deal_now(work)
            while slot.batch is None:
                self._slot_is_idle.notify()
                await slot.handed_over.wait()
            survived = await self._run_batch(slot.batch, worker, work)
            slot.batch = None
            self._last_batch_time = anyio.current_time()
            if not survived:
                return

    async def _run_batch(self, batch: Batch, worker: Worker, work: Work) -> bool:
        """Encode a batch, and tell the batcher how that went. False if it cost the worker."""
        if not worker.has_loaded(batch.model):
            try:
                await worker.load(batch.model)
            except ModelError as error:
                _fail_model(batch, error, work)
                return True
            except WorkerFault as fault:
                self._after_failed_load(batch, fault, work)
                return fault.survived
            del self._kills_while_loading[batch.model.fingerprint]
        try:
            vectors = await worker.encode(batch)
        except WorkerFault as fault:
            # An encoder's own message may quote a text.
            cause = "an exception" if fault.survived else fault
            logger.info("worker %d failed a batch: %s", worker.pid, cause)
            work.retry(batch, fault)
            return fault.survived
        work.finish(batch, vectors)
        return True

    def _after_failed_load(self, batch: Batch, fault: WorkerFault, work: Work) -> None:
        fingerprint = batch.model.fingerprint
        self._kills_while_loading[fingerprint] += 1
        if fault.outside and self._kills_while_loading[fingerprint] < _TRIES_WHEN_KILLED:
            work.put_back(batch)
            return
        del self._kills_while_loading[fingerprint]
        _fail_model(batch, _could_not_start(f"{fault}, while loading {batch.model.name}"), work)


def _fail_model(batch: Batch, error: ModelError, work: Work) -> None:
    logger.info("a model could not be loaded: %s", error)
    work.give_up(batch, error)
    work.abort(error, batch.model)


def _could_not_start(cause: WorkerFault | str) -> ModelError:
    advice = "Run `local-semantics download` to check the model and the installation, then call again."
    if isinstance(cause, WorkerFault) and is_out_of_descriptors(cause.__cause__):
        advice = OUT_OF_DESCRIPTORS
    return ModelError(f"The encoder could not start: {cause}. {advice}")
