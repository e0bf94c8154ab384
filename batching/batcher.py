"""One flight for each miss. The batcher owns the work; a caller only waits for it, and may leave at any time."""

from collections import Counter, deque
from dataclasses import dataclass, field, replace

import anyio

from ..errors import BadTextError, ModelError, SemanticsError
from ..workers.executor import Batch, WorkerFault
from ..workers.models.spec import Model
from ..workers.wakeup import Wakeup
from .cache.disk import DiskCache
from .cache.lru import VectorCache
from .policy import Lane, Policy, keys_of, rank_of
from .request import Deliver, Key, Request

# A text is blamed once the faults that it had while running alone add up to this.
_SUSPICION_TO_BLAME = 8
_SUSPICION_OF_A_FAULT = 4
_SUSPICION_OF_AN_OUTSIDE_KILL = 1
# A delivery wakes the caller's process on a worker's core, so one carries the vectors of several batches.
_GATHER_SECONDS = 0.1


@dataclass(eq=False)
class _Call:
    """One request, while it has misses."""

    request: Request
    lane: Lane
    positions: dict[str, list[int]]
    """Where each miss stands in the request's texts."""
    unadmitted: deque[str]
    waiting: set[Key] = field(default_factory=set)
    arrived: dict[str, bytes] = field(default_factory=dict)
    error: SemanticsError | None = None
    changed: Wakeup = field(default_factory=Wakeup)
    is_gathering: bool = False
    """Whether it is to be woken for its last vector only."""


@dataclass(slots=True)
class _Flight:
    """One miss, from its admission until it has a vector."""

    calls: list[_Call]
    goes_to_memory: bool = False
    goes_to_disk: bool = False
    suspicion: int = 0


class Batcher:
    def __init__(self, policy: Policy, cache: VectorCache, disk: DiskCache | None = None) -> None:
        self.encoded: Counter[str] = Counter()
        """How many texts each model has encoded, by fingerprint."""
        self.batch_sizes: Counter[int] = Counter()
        self._cache = cache
        self._disk = disk
        self._policy = policy
        self._flights: dict[Key, _Flight] = {}
        self._blocked: dict[_Call, None] = {}
        """The calls that wait for room in the queue, in order."""
        self._work_added = Wakeup()

    @property
    def queued(self) -> int:
        return len(self._policy)

    async def encode(self, request: Request, misses: dict[str, list[int]], deliver: Deliver) -> None:
        """Deliver a vector for each miss, to each of its positions, as it arrives."""
        rank = rank_of(request, list(misses))
        lane = Lane(rank, request.model, request.is_background)
        call = _Call(request, lane, misses, deque(misses))
        try:
            await self._serve(call, deliver)
        finally:
            self._leave(call)

    async def _serve(self, call: _Call, deliver: Deliver) -> None:
        while call.error is None:
            # A caller that is slow to take its vectors does not come back here, so nothing piles up.
            self._admit_what_fits(call)
            if call.arrived:
                await _gather(call)
                await _deliver_arrived(call, deliver)
            elif call.unadmitted or call.waiting:
                await call.changed.wait()
            else:
                return
        raise call.error

    def _admit_what_fits(self, call: _Call) -> None:
        if not call.unadmitted:
            return
        count = min(self._policy.room_for(call.lane), len(call.unadmitted))
        self._admit(call, [call.unadmitted.popleft() for _ in range(count)])
        if call.unadmitted:
            self._blocked[call] = None
        else:
            self._blocked.pop(call, None)

    def _admit(self, call: _Call, texts: list[str]) -> None:
        to_queue: list[Key] = []
        for text in texts:
            key = (call.lane.fingerprint, text)
            flight = self._flights.get(key)
            if flight is None:
                # Another call may have had it encoded while this one waited for room.
                vector = self._cache.peek(key)
                if vector is not None:
                    call.arrived[text] = vector
                    continue
                flight = _Flight([])
                self._flights[key] = flight
                to_queue.append(key)
            elif self._policy.is_queued(key):
                to_queue.append(key)
            flight.calls.append(call)
            if not call.request.is_bulk:
                flight.goes_to_memory = True
                flight.goes_to_disk |= call.request.uses_disk
            call.waiting.add(key)
        self._policy.add(call.lane, to_queue)
        self._work_added.notify()

    def _leave(self, call: _Call) -> None:
        self._blocked.pop(call, None)
        unwanted: set[Key] = set()
        for key in call.waiting:
            flight = self._flights[key]
            flight.calls.remove(call)
            if not flight.calls:
                unwanted.add(key)
        call.waiting.clear()
        for key in self._policy.leave(call.lane, unwanted):
            del self._flights[key]
        self._unblock()

    def _unblock(self) -> None:
        for call in self._blocked:
            if self._policy.room_for(call.lane):
                call.changed.notify()

    def has_work(self) -> bool:
        return bool(self._policy)

    async def wait_for_work(self) -> None:
        while not self.has_work():
            await self._work_added.wait()

    def take(self, idle_workers: int, busy_workers: int = 0) -> Batch:
        batch = self._policy.take(idle_workers, busy_workers)
        self._unblock()
        return batch

    def finish(self, batch: Batch, vectors: list[bytes]) -> None:
        self.encoded[batch.model.fingerprint] += len(vectors)
        self.batch_sizes[len(vectors)] += 1
        for_disk: dict[Key, bytes] = {}
        served: dict[_Call, None] = {}
        for key, vector in zip(keys_of(batch), vectors, strict=True):
            flight = self._flights.pop(key)
            if flight.goes_to_memory:
                self._cache.put(key, vector)
            if flight.goes_to_disk:
                for_disk[key] = vector
            for call in flight.calls:
                call.waiting.remove(key)
                call.arrived[key[1]] = vector
                served[call] = None
        if self._disk and for_disk:
            self._disk.put(for_disk)
        for call in served:
            if not call.is_gathering or not call.waiting:
                call.changed.notify()

    def retry(self, batch: Batch, fault: WorkerFault) -> None:
        keys = keys_of(batch)
        if len(keys) == 1:
            self._suspect(keys[0], fault)
        self._policy.run_next_in_halves(self._without_unwanted(batch))
        self._work_added.notify()

    def put_back(self, batch: Batch) -> None:
        self._policy.run_next(self._without_unwanted(batch))
        self._work_added.notify()

    def is_wanted(self, batch: Batch) -> bool:
        return any(self._flights[key].calls for key in keys_of(batch))

    def give_up(self, batch: Batch, error: ModelError) -> None:
        keys = keys_of(batch)
        for call in self._calls_waiting_for(keys):
            self._fail(call, ModelError(str(error)))
        for key in keys:
            del self._flights[key]

    def abort(self, error: ModelError, model: Model | None = None) -> None:
        calls = self._calls_waiting_for(list(self._flights))
        calls.update(self._blocked)
        for call in calls:
            if model is None or call.lane.fingerprint == model.fingerprint:
                self._fail(call, ModelError(str(error)))

    def _calls_waiting_for(self, keys: list[Key]) -> set[_Call]:
        calls: set[_Call] = set()
        for key in keys:
            calls.update(self._flights[key].calls)
        return calls

    def _suspect(self, key: Key, fault: WorkerFault) -> None:
        """Count a fault against a text that ran alone. When they add up, its calls fail."""
        flight = self._flights[key]
        flight.suspicion += _SUSPICION_OF_AN_OUTSIDE_KILL if fault.outside else _SUSPICION_OF_A_FAULT
        if flight.suspicion < _SUSPICION_TO_BLAME:
            return
        _, text = key
        for call in list(flight.calls):
            first_position = call.positions[text][0]
            self._fail(call, BadTextError(first_position, str(fault)))

    def _without_unwanted(self, batch: Batch) -> Batch:
        """The part of a batch that some call still waits for. The other flights end."""
        texts: list[str] = []
        for key in keys_of(batch):
            if self._flights[key].calls:
                texts.append(key[1])
            else:
                del self._flights[key]
        return replace(batch, texts=texts)

    def _fail(self, call: _Call, error: SemanticsError) -> None:
        call.error = error
        self._leave(call)
        call.changed.notify()


async def _gather(call: _Call) -> None:
    """Wait a moment for more vectors. It ends early with the last one, or when there is room to admit more."""
    if not call.waiting:
        return
    call.is_gathering = True
    with anyio.move_on_after(_GATHER_SECONDS):
        await call.changed.wait()
    call.is_gathering = False


async def _deliver_arrived(call: _Call, deliver: Deliver) -> None:
    positions: list[int] = []
    vectors: list[bytes] = []
    for text, vector in call.arrived.items():
        for position in call.positions[text]:
            positions.append(position)
            vectors.append(vector)
    call.arrived.clear()
    await deliver(positions, b"".join(vectors))
