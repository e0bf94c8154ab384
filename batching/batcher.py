"""One flight per text. The batcher owns the work; a caller only waits for it, and may leave at any time."""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import anyio

from ..errors import BadTextError, ModelError, SemanticsError
from ..workers.process import WorkerFault
from .policy import Lane, Policy, Rank, rank_of

Deliver = Callable[[list[int], bytes], Awaitable[None]]
"""Takes some positions in the caller's list, and their float32 vectors end to end."""

# A text is blamed once its faults, running alone, add up to this. Kills from outside count for little.
_BLAME = 8
_OWN_FAULT = 4


class Signal:
    """An event that can be set again and again."""

    def __init__(self) -> None:
        self._event: anyio.Event | None = None

    def notify(self) -> None:
        if self._event is not None:
            self._event.set()
            self._event = None

    async def wait(self) -> None:
        if self._event is None:
            self._event = anyio.Event()
        await self._event.wait()


@dataclass(eq=False)
class _Call:
    lane: Lane
    positions: dict[str, list[int]]
    waiting: set[str] = field(default_factory=set)
    arrived: list[tuple[str, bytes]] = field(default_factory=list)
    error: SemanticsError | None = None
    changed: Signal = field(default_factory=Signal)


@dataclass
class _Flight:
    calls: list[_Call] = field(default_factory=list)
    suspicion: int = 0


class Batcher:
    def __init__(
        self,
        recall: Callable[[str], bytes | None],
        remember: Callable[[list[str], list[bytes]], None],
        policy: Policy | None = None,
    ) -> None:
        self.encoded = 0
        self.batch_sizes: Counter[int] = Counter()
        self._recall = recall
        self._remember = remember
        self._policy = Policy() if policy is None else policy
        self._flights: dict[str, _Flight] = {}
        self._blocked: dict[_Call, None] = {}
        self._work = Signal()

    @property
    def queued(self) -> int:
        return len(self._policy)

    @property
    def took_background(self) -> bool:
        """Whether nobody waits for the batch that was taken last."""
        return self._policy.last_rank is Rank.BACKGROUND

    async def encode(self, misses: dict[str, list[int]], deliver: Deliver, *, background: bool = False) -> None:
        """Deliver a vector for each text, to each of its positions, as it arrives."""
        texts = list(misses)
        call = _Call(Lane(rank_of(texts, background=background)), misses)
        admitted = 0
        try:
            while not call.error and (admitted < len(texts) or call.waiting or call.arrived):
                if call.arrived:
                    # A caller that is slow to take its vectors admits no more, so nothing piles up.
                    arrived, call.arrived = call.arrived, []
                    pairs = [(position, vector) for text, vector in arrived for position in misses[text]]
                    await deliver([position for position, _ in pairs], b"".join(vector for _, vector in pairs))
                elif admitted < len(texts) and (room := self._policy.room_for(call.lane)):
                    self._admit(call, texts[admitted : admitted + room])
                    admitted += room
                else:
                    if admitted < len(texts):
                        self._blocked[call] = None
                    await call.changed.wait()
        finally:
            self._leave(call)
        if call.error:
            raise call.error

    def _admit(self, call: _Call, texts: list[str]) -> None:
        queue: list[str] = []
        for text in texts:
            # Another call may have had it encoded while this one waited for room.
            if (vector := self._recall(text)) is not None:
                call.arrived.append((text, vector))
                continue
            if text not in self._flights or self._policy.is_queued(text):
                queue.append(text)
            self._flights.setdefault(text, _Flight()).calls.append(call)
            call.waiting.add(text)
        self._policy.add(call.lane, queue)
        self._work.notify()

    def _leave(self, call: _Call) -> None:
        self._blocked.pop(call, None)
        for text in call.waiting:
            self._flights[text].calls.remove(call)
        unwanted = {text for text in call.waiting if not self._flights[text].calls}
        call.waiting.clear()
        for text in self._policy.leave(call.lane, unwanted):
            del self._flights[text]
        self._unblock()

    def _unblock(self) -> None:
        blocked, self._blocked = self._blocked, {}
        for call in blocked:
            call.changed.notify()

    def has_work(self) -> bool:
        return len(self._policy) > 0

    async def wait_for_work(self) -> None:
        while not self.has_work():
            await self._work.wait()

    def take(self, idle_workers: int, busy_workers: int = 0) -> list[str]:
        batch = self._policy.take(idle_workers, busy_workers)
        self._unblock()
        return batch

    def finish(self, batch: list[str], vectors: list[bytes]) -> None:
        self.encoded += len(batch)
        self.batch_sizes[len(batch)] += 1
        self._remember(batch, vectors)
        for text, vector in zip(batch, vectors, strict=True):
            for call in self._flights.pop(text).calls:
                call.waiting.remove(text)
                call.arrived.append((text, vector))
                call.changed.notify()

    def retry(self, batch: list[str], fault: WorkerFault) -> None:
        if len(batch) == 1:
            text, flight = batch[0], self._flights[batch[0]]
            flight.suspicion += 1 if fault.outside else _OWN_FAULT
            if flight.suspicion >= _BLAME:
                for call in list(flight.calls):
                    self._fail(call, BadTextError(call.positions[text][0], str(fault)))
        wanted = [text for text in batch if self._flights[text].calls]
        for text in set(batch).difference(wanted):
            del self._flights[text]
        self._policy.retry(wanted)
        self._work.notify()

    def is_wanted(self, batch: list[str]) -> bool:
        return any(self._flights[text].calls for text in batch)

    def give_up(self, batch: list[str], error: ModelError) -> None:
        for call in {call for text in batch for call in self._flights[text].calls}:
            self._fail(call, ModelError(str(error)))
        for text in batch:
            del self._flights[text]

    def abort(self, error: ModelError) -> None:
        for call in {*self._blocked, *(call for flight in self._flights.values() for call in flight.calls)}:
            self._fail(call, ModelError(str(error)))

    def _fail(self, call: _Call, error: SemanticsError) -> None:
        call.error = error
        self._leave(call)
        call.changed.notify()
