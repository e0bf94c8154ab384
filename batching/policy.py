"""Which texts run next. Plain synchronous code: no loop, clock or process."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from enum import IntEnum

from ..workers.executor import Batch
from ..workers.models.spec import Model
from .request import Key, Request

BATCH_TOKENS = 384
SMALL_CALL_TOKENS = 128
MAX_QUEUED = 8192
ADMITTED_AT_ONCE = 256
"""How many of a call's texts are admitted, and sorted by length, at a time."""

_SORTED_CHARS = 200
_MIN_SHARE_TOKENS = 32
_MIN_LAST_TOKENS = 96
_SMALL_BATCHES_IN_A_ROW = 3
_NEWCOMER_TEXTS = 16


class Rank(IntEnum):
    """How soon a call's texts run. Calls of one rank take turns."""

    SMALL = 0
    LIVE = 1
    PATIENT = 2
    """Background work and long jobs."""


# Later ranks leave room in the queue, so that back-pressure from large calls never holds up a query.
_QUEUE_SHARE = {Rank.SMALL: 1.0, Rank.LIVE: 0.75, Rank.PATIENT: 0.25}
# However many calls of its rank have filled their share, one with nothing queued gets its turns.
_NEWCOMER_SHARE = {Rank.SMALL: 1.0, Rank.LIVE: 0.875, Rank.PATIENT: 0.375}


@dataclass(eq=False)
class Lane:
    """One call's place in the queue."""

    rank: Rank
    model: Model
    is_background: bool = False
    keys: deque[Key] = field(default_factory=deque)
    fingerprint: str = field(init=False)

    def __post_init__(self) -> None:
        self.fingerprint = self.model.fingerprint


def estimate_tokens(text: str) -> int:
    """A count that is close enough to size a batch. Batches are packed, so none of it is padding."""
    if text.isascii():
        return 2 + len(text) // 4
    return 2 + len(text.encode()) // 3


def rank_of(request: Request, misses: list[str]) -> Rank:
    if request.is_background or request.is_bulk:
        return Rank.PATIENT
    if len(misses) == 1:
        return Rank.SMALL
    if len(misses) > SMALL_CALL_TOKENS:
        return Rank.LIVE
    tokens = sum(map(estimate_tokens, misses))
    return Rank.SMALL if tokens <= SMALL_CALL_TOKENS else Rank.LIVE


def keys_of(batch: Batch) -> list[Key]:
    fingerprint = batch.model.fingerprint
    return [(fingerprint, text) for text in batch.texts]


class Policy:
    """The queue of misses. One that several lanes want is in each of them, and leaves with the first to reach it."""

    def __init__(
        self, batch_tokens: int = BATCH_TOKENS, max_queued: int = MAX_QUEUED, batch_texts: int = MAX_QUEUED
    ) -> None:
        self._batch_texts = batch_texts
        self._batch_tokens = batch_tokens
        self._max_queued = max_queued
        self._tokens: dict[Key, int] = {}
        """The size of each miss that waits in a lane."""
        self._total_tokens = 0
        self._turns: dict[Rank, deque[Lane]] = {rank: deque() for rank in Rank}
        """The lanes that hold something, the next one first."""
        self._retries: deque[Batch] = deque()
        self._small_batches = 0
        self._is_dealing = False
        """Whether the busy workers have only just begun."""

    def __len__(self) -> int:
        retried = sum(len(batch.texts) for batch in self._retries)
        return len(self._tokens) + retried

    def __bool__(self) -> bool:
        return bool(self._tokens or self._retries)

    def room_for(self, lane: Lane) -> int:
        """How many more texts the lane may add now. What encoders hold does not count, so that many can be fed."""
        self._drop_taken(lane)
        if len(lane.keys) > ADMITTED_AT_ONCE:
            return 0
        room = min(ADMITTED_AT_ONCE, self._free(_QUEUE_SHARE[lane.rank]))
        if lane.keys:
            return room
        newcomers_room = min(_NEWCOMER_TEXTS, self._free(_NEWCOMER_SHARE[lane.rank]))
        return max(room, newcomers_room)

    def add(self, lane: Lane, keys: list[Key]) -> None:
        """Queue misses that no worker has."""
        for key in keys:
            if key not in self._tokens:
                tokens = estimate_tokens(key[1])
                self._tokens[key] = tokens
                self._total_tokens += tokens
        if keys and not lane.keys:
            self._turns[lane.rank].append(lane)
        lane.keys.extend(sorted(keys, key=_sorting_length))

    def is_queued(self, key: Key) -> bool:
        return key in self._tokens

    def leave(self, lane: Lane, unwanted: set[Key]) -> list[Key]:
        """Take a lane out, with those of `unwanted` that no worker has. Returns the misses that went."""
        if lane.keys:
            self._turns[lane.rank].remove(lane)
            lane.keys.clear()
        gone = [key for key in unwanted if key in self._tokens]
        for key in gone:
            self._total_tokens -= self._tokens.pop(key)
        return gone + self._drop_from_retries(unwanted)

    def run_next(self, batch: Batch) -> None:
        """Queue a batch that was taken before. It goes first, with no other text."""
        if batch.texts:
            self._retries.appendleft(batch)

    def run_next_in_halves(self, batch: Batch) -> None:
        middle = len(batch.texts) // 2
        self.run_next(replace(batch, texts=batch.texts[middle:]))
        self.run_next(replace(batch, texts=batch.texts[:middle]))

    def take(self, idle_workers: int, busy_workers: int = 0) -> Batch:
        """The next batch of a queue that is not empty. It is of one rank, so that a query waits for no other text."""
        if self._retries:
            return self._retries.popleft()
        budget = self._budget(idle_workers, busy_workers)
        self._is_dealing = idle_workers > 1
        rank = self._next_rank()
        if rank is Rank.SMALL:
            self._small_batches += 1
        else:
            self._small_batches = 0
        return self._fill(self._turns[rank], budget)

    def _free(self, share: float) -> int:
        bound = int(self._max_queued * share)
        return max(0, bound - len(self))

    def _budget(self, idle_workers: int, busy_workers: int) -> int:
        """How many tokens the next batch may have."""
        # Work that fits one batch is still shared out while workers are idle.
        even_share = math.ceil(self._total_tokens / max(idle_workers, 1))
        budget = max(_MIN_SHARE_TOKENS, even_share)
        if busy_workers and not self._is_dealing:
            # Batches shrink toward the end of the queue, so that all workers finish together.
            last_share = self._total_tokens // (idle_workers + busy_workers)
            budget = min(budget, max(_MIN_LAST_TOKENS, last_share))
        return min(budget, self._batch_tokens)

    def _next_rank(self) -> Rank:
        if self._small_batches >= _SMALL_BATCHES_IN_A_ROW and self._has_misses(Rank.LIVE):
            return Rank.LIVE
        return next(rank for rank in Rank if self._has_misses(rank))

    def _has_misses(self, rank: Rank) -> bool:
        """Whether a lane of this rank waits. If so, the first one holds a miss."""
        turns = self._turns[rank]
        while turns:
            lane = turns[0]
            self._drop_taken(lane)
            if lane.keys:
                return True
        return False

    def _fill(self, turns: deque[Lane], budget: int) -> Batch:
        """A batch from the first lane, and then from later lanes of the same model."""
        first = turns[0]
        texts: list[str] = []
        for lane in list(turns):
            if lane.fingerprint != first.fingerprint:
                continue
            before = len(texts)
            budget = self._move(lane, texts, budget)
            if not lane.keys:
                turns.remove(lane)
                continue
            # The batch is full. A lane that was served goes to the back; one that got nothing keeps its turn.
            if len(texts) > before:
                turns.remove(lane)
                turns.append(lane)
            break
        return Batch(first.model, texts, first.is_background)

    def _move(self, lane: Lane, texts: list[str], budget: int) -> int:
        """Move a lane's misses to `texts` while they fit. The first always does. Returns the budget that is left."""
        while lane.keys:
            key = lane.keys[0]
            tokens = self._tokens.get(key)
            if tokens is not None:
                is_full = tokens > budget or len(texts) == self._batch_texts
                if texts and is_full:
                    break
                del self._tokens[key]
                self._total_tokens -= tokens
                budget -= tokens
                texts.append(key[1])
            lane.keys.popleft()
        return budget

    def _drop_taken(self, lane: Lane) -> None:
        """Drop the misses at the front of a lane that left through another."""
        while lane.keys and lane.keys[0] not in self._tokens:
            lane.keys.popleft()
            if not lane.keys:
                self._turns[lane.rank].remove(lane)

    def _drop_from_retries(self, unwanted: set[Key]) -> list[Key]:
        gone: list[Key] = []
        remaining: deque[Batch] = deque()
        for batch in self._retries:
            keys = keys_of(batch)
            gone += [key for key in keys if key in unwanted]
            texts = [key[1] for key in keys if key not in unwanted]
            if texts:
                remaining.append(replace(batch, texts=texts))
        self._retries = remaining
        return gone


def _sorting_length(key: Key) -> int:
    """Short texts of one length share an attention call. Long ones gain nothing, and keep the caller's order."""
    return min(len(key[1]), _SORTED_CHARS)
