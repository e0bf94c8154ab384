"""Which texts run next. Plain synchronous code: no loop, clock or process."""

from collections import deque
from dataclasses import dataclass, field
from enum import IntEnum

BATCH_TOKENS = 384
SMALL_CALL_TOKENS = 128
MAX_QUEUED = 8192
ADMITTED_AT_ONCE = 256
"""How many of a call's texts are admitted, and sorted by length, at a time."""

_SORTED_CHARS = 200
_MIN_SHARE_TOKENS = 32
_MIN_LAST_TOKENS = 96
_SMALL_BATCHES_IN_A_ROW = 3


class Rank(IntEnum):
    SMALL = 0
    LIVE = 1
    BACKGROUND = 2


# Lower ranks leave room in the queue, so back-pressure from bulk work never holds up a query.
_QUEUE_SHARE = {Rank.SMALL: 1.0, Rank.LIVE: 0.75, Rank.BACKGROUND: 0.25}
_NEWCOMER_SHARE, _NEWCOMER_TEXTS = 0.875, 16


@dataclass(eq=False)
class Lane:
    """One caller's place in the queue."""

    rank: Rank
    texts: deque[str] = field(default_factory=deque)


def estimate_tokens(text: str) -> int:
    """Close enough to size a batch. Batches are packed, so none of it is padding."""
    return 2 + (len(text) // 4 if text.isascii() else len(text.encode()) // 3)


def rank_of(misses: list[str], *, background: bool) -> Rank:
    if background:
        return Rank.BACKGROUND
    small = len(misses) <= SMALL_CALL_TOKENS and sum(map(estimate_tokens, misses)) <= SMALL_CALL_TOKENS
    return Rank.SMALL if small or len(misses) == 1 else Rank.LIVE


class Policy:
    """A text that several lanes want is in each of them, and leaves with the first to reach it."""

    def __init__(
        self, batch_tokens: int = BATCH_TOKENS, max_queued: int = MAX_QUEUED, batch_texts: int = MAX_QUEUED
    ) -> None:
        self._batch_texts = batch_texts
        self._batch_tokens = batch_tokens
        self._max_queued = max_queued
        self._queued: dict[str, int] = {}
        self._queued_tokens = 0
        self._turns: dict[Rank, deque[Lane]] = {rank: deque() for rank in Rank}
        self._suspects: deque[list[str]] = deque()
        self._small_batches = 0
        self._is_dealing = False
        """Whether the busy workers have only just begun."""
        self.last_rank = Rank.LIVE

    def __len__(self) -> int:
        return len(self._queued) + sum(map(len, self._suspects))

    def room_for(self, lane: Lane) -> int:
        """How many more texts the lane may add now. What encoders hold does not count, so that many can be fed."""
        # Texts that left through another lane.
        while lane.texts and lane.texts[0] not in self._queued:
            lane.texts.popleft()
            if not lane.texts:
                self._turns[lane.rank].remove(lane)
        if len(lane.texts) > ADMITTED_AT_ONCE:
            return 0
        room = min(ADMITTED_AT_ONCE, int(self._max_queued * _QUEUE_SHARE[lane.rank]) - len(self))
        if lane.rank is Rank.LIVE and not lane.texts:
            # However many calls have filled the queue, a new one gets its turns.
            room = max(room, min(_NEWCOMER_TEXTS, int(self._max_queued * _NEWCOMER_SHARE) - len(self)))
        return max(0, room)

    def add(self, lane: Lane, texts: list[str]) -> None:
        """Queue texts that no worker has."""
        for text in texts:
            if text not in self._queued:
                self._queued[text] = estimate_tokens(text)
                self._queued_tokens += self._queued[text]
        if texts and not lane.texts:
            self._turns[lane.rank].append(lane)
        # Short texts of one length share an attention call. Long ones gain nothing, and keep the caller's order.
        lane.texts.extend(sorted(texts, key=lambda text: min(len(text), _SORTED_CHARS)))

    def is_queued(self, text: str) -> bool:
        return text in self._queued

    def leave(self, lane: Lane, unwanted: set[str]) -> list[str]:
        """Take a lane out, with those of `unwanted` that have not reached a worker. Returns the texts that went."""
        if lane.texts:
            self._turns[lane.rank].remove(lane)
            lane.texts.clear()
        gone = [text for text in unwanted if text in self._queued]
        for text in gone:
            self._queued_tokens -= self._queued.pop(text)
        gone += [text for batch in self._suspects for text in batch if text in unwanted]
        remaining = ([text for text in batch if text not in unwanted] for batch in self._suspects)
        self._suspects = deque(batch for batch in remaining if batch)
        return gone

    def retry(self, batch: list[str]) -> None:
        """Run a failed batch again, first and in halves, each with no other text."""
        middle = len(batch) // 2
        self._suspects.extendleft(half for half in (batch[middle:], batch[:middle]) if half)

    def take(self, idle_workers: int, busy_workers: int = 0) -> list[str]:
        """The next batch: all of one rank, so that a query does not wait for the bulk texts beside it."""
        self.last_rank = Rank.LIVE
        if self._suspects:
            return self._suspects.popleft()
        ranks = list(Rank)
        if self._small_batches >= _SMALL_BATCHES_IN_A_ROW:
            ranks.insert(0, Rank.LIVE)
        # Work that fits one batch is still shared out while workers are idle.
        share = max(_MIN_SHARE_TOKENS, -(-self._queued_tokens // max(idle_workers, 1)))
        # Batches shrink toward the end of the queue, so that all workers finish together.
        if busy_workers and not self._is_dealing:
            share = min(share, max(_MIN_LAST_TOKENS, self._queued_tokens // (idle_workers + busy_workers)))
        self._is_dealing = idle_workers > 1
        for rank in ranks:
            if batch := self._fill(self._turns[rank], min(self._batch_tokens, share)):
                self._small_batches = self._small_batches + 1 if rank is Rank.SMALL else 0
                self.last_rank = rank
                return batch
        return []

    def _fill(self, turns: deque[Lane], budget: int) -> list[str]:
        batch: list[str] = []
        while turns:
            lane, before = turns[0], len(batch)
            while lane.texts:
                tokens = self._queued.get(lane.texts[0])
                if tokens is not None and batch and (tokens > budget or len(batch) == self._batch_texts):
                    # A lane that was served goes to the back; one that got nothing keeps its turn.
                    turns.rotate(-1 if len(batch) > before else 0)
                    return batch
                text = lane.texts.popleft()
                if tokens is not None:
                    del self._queued[text]
                    self._queued_tokens -= tokens
                    budget -= tokens
                    batch.append(text)
            turns.popleft()
        return batch
