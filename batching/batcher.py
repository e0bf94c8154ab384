"""One flight for each miss. The batcher owns the work; a caller only waits for it, and may leave at any time."""

from collections import Counter
from dataclasses import dataclass, field, replace

from ..errors import BadTextError, ModelError, SemanticsError
from ..workers.models.spec import Model
from ..workers.taker import Batch, WorkerFault
from ..workers.wakeup import Wakeup
from .cache.lru import VectorCache
from .policy import Lane, Policy, keys_of, rank_of
from .request import Deliver, Key, Request

# A text is blamed once the faults that it had while running alone add up to this.
_SUSPICION_TO_BLAME = 8
_SUSPICION_OF_A_FAULT = 4
_SUSPICION_OF_AN_OUTSIDE_KILL = 1


@dataclass(eq=False)
class _Call:
    """One request, while it has misses."""

    lane: Lane
    is_bulk: bool
    positions: dict[str, list[int]]
    """Where each miss stands in the request's texts."""
    waiting: set[Key] = field(default_factory=set)
    arrived: dict[str, bytes] = field(default_factory=dict)
    error: SemanticsError | None = None
    changed: Wakeup = field(default_factory=Wakeup)


@dataclass(slots=True)
class _Flight:
    """One miss, from its admission until it has a vector."""

    calls: list[_Call]
    goes_to_cache: bool = False
    suspicion: int = 0


class Batcher:
    def __init__(self, cache: VectorCache, policy: Policy) -> None:
        self.encoded: Counter[str] = Counter()
        """How many texts each model has encoded, by fingerprint."""
        self.batch_sizes: Counter[int] = Counter()
        self._cache = cache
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
        texts = list(misses)
        lane = Lane(rank_of(request, texts), request.model, request.is_background)
        call = _Call(lane, request.is_bulk, misses)
        try:
            await self._serve(call, texts, deliver)
        finally:
            self._leave(call)

    async def _serve(self, call: _Call, texts: list[str], deliver: Deliver) -> None:
        admitted = 0
        while call.error is None:
            if call.arrived:
                # A caller that is slow to take its vectors admits no more, so nothing piles up.
                await _deliver_arrived(call, deliver)
            elif admitted < len(texts):
                admitted += await self._admit_some(call, texts, admitted)
            elif call.waiting:
                await call.changed.wait()
            else:
                return
        raise call.error

    async def _admit_some(self, call: _Call, texts: list[str], start: int) -> int:
        """Admit as many texts from `start` on as there is room for, or else wait. Returns how many."""
        room = self._policy.room_for(call.lane)
        if room:
            self._admit(call, texts[start : start + room])
        else:
            self._blocked[call] = None
            await call.changed.wait()
        return room

    def _admit(self, call: _Call, texts: list[str]) -> None:
        fingerprint = call.lane.fingerprint
        to_queue: list[Key] = []
        for text in texts:
            key = (fingerprint, text)
            # Another call may have had it encoded while this one waited for room.
            vector = self._cache.peek(key)
            if vector is not None:
                call.arrived[text] = vector
                continue
            flight = self._flights.get(key)
            if flight is None or self._policy.is_queued(key):
                to_queue.append(key)
            if flight is None:
                flight = _Flight([])
                self._flights[key] = flight
            flight.calls.append(call)
            flight.goes_to_cache |= not call.is_bulk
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
            call.changed.notify()
        self._blocked.clear()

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
        for key, vector in zip(keys_of(batch), vectors, strict=True):
            flight = self._flights.pop(key)
            if flight.goes_to_cache:
                self._cache.put(key, vector)
            for call in flight.calls:
                call.waiting.remove(key)
                call.arrived[key[1]] = vector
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


async def _deliver_arrived(call: _Call, deliver: Deliver) -> None:
    positions: list[int] = []
    vectors: list[bytes] = []
    for text, vector in call.arrived.items():
        for position in call.positions[text]:
            positions.append(position)
            vectors.append(vector)
    call.arrived.clear()
    await deliver(positions, b"".join(vectors))
