"""The test plays the pool, so each stage of a text's flight can be held still."""

from contextlib import asynccontextmanager

import anyio
import pytest
from anyio import wait_all_tasks_blocked as settle

from mcp_local_semantics.batching.batcher import Batcher
from mcp_local_semantics.batching.cache.lru import VectorCache
from mcp_local_semantics.batching.policy import Policy
from mcp_local_semantics.errors import BadTextError, ModelError, SemanticsError
from mcp_local_semantics.workers.process import WorkerFault
from rig import numbered


def vector(text):
    return text.encode().ljust(64)


class Client:
    def __init__(self, texts):
        self.texts, self.got, self.error, self.scope = texts, {}, None, anyio.CancelScope()

    async def run(self, batcher, background):
        async def deliver(positions, data):
            self.got |= {position: data[64 * n : 64 * n + 64] for n, position in enumerate(positions)}

        try:
            with self.scope:
                await batcher.encode({text: [n] for n, text in enumerate(self.texts)}, deliver, background=background)
        except SemanticsError as error:
            self.error = error

    @property
    def is_answered(self):
        return self.got == dict(enumerate(map(vector, self.texts)))


class Bench:
    def __init__(self, group, cache_bytes, max_queued):
        self.cache, self.group, self.seen = VectorCache(cache_bytes), group, []
        self.batcher = Batcher(self.cache.get, self.remember, Policy(100, max_queued))

    def remember(self, texts, vectors):
        self.seen += texts
        for pair in zip(texts, vectors, strict=True):
            self.cache.put(*pair)

    async def call(self, texts, background=False):
        client = Client(texts)
        self.group.start_soon(client.run, self.batcher, background)
        await settle()
        return client

    async def cancel(self, client):
        client.scope.cancel()
        await settle()

    async def finish(self, batch):
        self.batcher.finish(batch, list(map(vector, batch)))
        for _ in range(3):
            await anyio.lowlevel.checkpoint()

    async def drain(self, bad=None):
        while self.batcher.has_work():
            batch = self.batcher.take(1)
            self.batcher.retry(batch, WorkerFault("crash")) if bad in batch else await self.finish(batch)
        await settle()


@asynccontextmanager
async def bench(cache_bytes=1 << 20, max_queued=8192):
    with anyio.fail_after(20):
        async with anyio.create_task_group() as group:
            yield Bench(group, cache_bytes, max_queued)


async def test_one_flight_per_text_whether_queued_or_running():
    async with bench(cache_bytes=0) as b:
        first = await b.call(numbered(50))
        running = b.batcher.take(1)
        second = await b.call(numbered(60))
        await b.finish(running)
        await b.drain()
    assert first.is_answered and second.is_answered
    assert sorted(b.seen) == sorted(numbered(60))


async def test_a_query_is_next_whatever_is_queued():
    async with bench(max_queued=200) as b:
        for tag in "abc":
            await b.call(numbered(300, tag))
        await b.call(["query"])
        assert b.batcher.take(1) == ["query"]
        b.group.cancel_scope.cancel()


async def test_cancelling_drops_queued_texts_unless_another_caller_wants_them():
    async with bench() as b:
        leaver, stayer = await b.call(numbered(50)), await b.call(numbered(10))
        await b.cancel(leaver)
        await b.drain()
    assert stayer.is_answered
    assert sorted(b.seen) == sorted(numbered(10))


async def test_a_running_batch_outlives_its_caller_and_serves_the_next():
    async with bench() as b:
        leaver = await b.call(["text"])
        running = b.batcher.take(1)
        await b.cancel(leaver)
        joiner = await b.call(["text"])
        assert not b.batcher.has_work()
        await b.finish(running)
    assert joiner.is_answered and not leaver.got


@pytest.mark.parametrize("cancel_first", [True, False])
async def test_a_cancelled_text_is_not_retried(cancel_first):
    async with bench() as b:
        leaver = await b.call(["a", "b"])
        running = b.batcher.take(1)
        if cancel_first:
            await b.cancel(leaver)
        b.batcher.retry(running, WorkerFault("killed", outside=True))
        await b.cancel(leaver)
        assert not b.batcher.has_work()
        again = await b.call(["a", "b"])
        await b.drain()
    assert again.is_answered


async def test_past_the_bound_callers_wait_and_can_leave():
    async with bench(max_queued=40) as b:
        clients = [await b.call(numbered(100, tag)) for tag in "abcd"]
        await b.cancel(clients.pop())
        while b.batcher.has_work():
            assert b.batcher.queued <= 40
            await b.finish(b.batcher.take(1))
    assert all(client.is_answered for client in clients)
    assert len(b.seen) == 300


async def test_eviction_during_a_call_loses_nothing():
    async with bench(cache_bytes=1000) as b:
        client = await b.call(numbered(700))
        await b.drain()
    assert client.is_answered
    assert len(b.cache) < 5


async def test_a_bad_text_fails_only_the_calls_that_hold_it():
    async with bench() as b:
        guilty, innocent = await b.call(["a", "b", "bad", "c"]), await b.call(["c", "d"])
        await b.drain(bad="bad")
    assert isinstance(guilty.error, BadTextError) and guilty.error.position == 2
    assert innocent.is_answered


async def test_when_no_worker_can_start_even_callers_that_wait_for_room_hear_it():
    async with bench(max_queued=20) as b:
        clients = [await b.call(numbered(100, tag)) for tag in "ab"]
        b.batcher.abort(ModelError("no start"))
    assert [str(client.error) for client in clients] == ["no start"] * 2
    assert not b.batcher.has_work()
