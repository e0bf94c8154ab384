"""The test plays the pool, so each stage of a text's flight can be held still."""

from contextlib import asynccontextmanager

import anyio
import pytest
from engines import ROLLED

from mcp_local_semantics.batching.batcher import Batcher
from mcp_local_semantics.batching.cache.lru import VectorCache
from mcp_local_semantics.batching.policy import Policy
from mcp_local_semantics.batching.request import Request
from mcp_local_semantics.errors import BadTextError, ModelError, SemanticsError
from mcp_local_semantics.workers.executor import WorkerFault
from mcp_local_semantics.workers.models.spec import HASH_MODEL
from rig import eventually, numbered

WIDTH = 64


def vector(model, text):
    return f"{model.name} {text}".encode().ljust(WIDTH)


async def settle():
    """Let every caller go as far as it can."""
    for _ in range(5):
        await anyio.lowlevel.checkpoint()


class Client:
    def __init__(self, request):
        self.request = request
        self.received = {}
        self.deliveries = 0
        self.error = None
        self.scope = anyio.CancelScope()

    async def run(self, batcher):
        misses = {text: [position] for position, text in enumerate(self.request.texts)}
        try:
            with self.scope:
                await batcher.encode(self.request, misses, self._receive)
        except SemanticsError as error:
            self.error = error

    async def _receive(self, positions, data):
        self.deliveries += 1
        for row, position in enumerate(positions):
            self.received[position] = data[WIDTH * row : WIDTH * (row + 1)]

    @property
    def is_answered(self):
        expected = [vector(self.request.model, text) for text in self.request.texts]
        return self.received == dict(enumerate(expected))


class Stage:
    def __init__(self, group, cache_bytes, max_queued):
        self.group = group
        self.cache = VectorCache(cache_bytes)
        self.batcher = Batcher(Policy(100, max_queued), self.cache)
        self.encoded = []

    async def call(self, texts, model=HASH_MODEL, **options):
        client = Client(Request(model, texts, **options))
        self.group.start_soon(client.run, self.batcher)
        await settle()
        return client

    async def cancel(self, client):
        client.scope.cancel()
        await settle()

    async def finish(self, batch):
        self.encoded += batch.texts
        self.batcher.finish(batch, [vector(batch.model, text) for text in batch.texts])
        await settle()

    async def drain(self, bad=None):
        while self.batcher.has_work():
            batch = self.batcher.take(1)
            if bad in batch.texts:
                self.batcher.retry(batch, WorkerFault("crash"))
            else:
                await self.finish(batch)
        await settle()


@asynccontextmanager
async def staged(cache_bytes=1 << 20, max_queued=8192):
    with anyio.fail_after(20):
        async with anyio.create_task_group() as group:
            yield Stage(group, cache_bytes, max_queued)


async def test_one_flight_per_text_whether_queued_or_running():
    async with staged(cache_bytes=0) as stage:
        first = await stage.call(numbered(50))
        running = stage.batcher.take(1)
        second = await stage.call(numbered(60))
        await stage.finish(running)
        await stage.drain()
    assert first.is_answered and second.is_answered
    assert sorted(stage.encoded) == sorted(numbered(60))


async def test_one_text_has_a_flight_for_each_model():
    async with staged() as stage:
        clients = [await stage.call(numbered(30), model) for model in (HASH_MODEL, ROLLED, HASH_MODEL, ROLLED)]
        await stage.drain()
    assert all(client.is_answered for client in clients)
    assert stage.batcher.encoded == {HASH_MODEL.fingerprint: 30, ROLLED.fingerprint: 30}


async def test_a_text_that_was_encoded_while_its_call_waited_for_room_is_not_encoded_again():
    async with staged(max_queued=40) as stage:
        texts = numbered(100)
        large = await stage.call(texts)
        await stage.call(texts[-1:])
        await stage.drain()
    assert large.is_answered
    assert len(stage.encoded) == 100


async def test_vectors_are_delivered_together_and_without_waiting_for_a_batch_that_hangs(monkeypatch):
    async with staged() as stage:
        with monkeypatch.context() as patch:
            patch.setattr("mcp_local_semantics.batching.batcher._GATHER_SECONDS", 60)
            calm = await stage.call(numbered(100))
            await stage.drain()
        assert calm.is_answered
        assert calm.deliveries == 1
        held_up = await stage.call(numbered(100, "other"))
        first = stage.batcher.take(1)
        await stage.finish(first)
        await eventually(lambda: len(held_up.received) == len(first.texts))
        await stage.drain()


async def test_a_query_is_next_whatever_is_queued():
    async with staged(max_queued=200) as stage:
        for tag in "abc":
            await stage.call(numbered(300, tag))
        await stage.call(["query"], ROLLED)
        assert stage.batcher.take(1).texts == ["query"]
        stage.group.cancel_scope.cancel()


async def test_a_long_job_waits_for_calls_and_takes_turns_with_background_work():
    async with staged() as stage:
        await stage.call(numbered(300, "job"), is_bulk=True)
        await stage.call(numbered(300, "background"), is_background=True)
        call = await stage.call(numbered(100, "call"))
        while not call.is_answered:
            await stage.finish(stage.batcher.take(1))
        assert len(stage.encoded) == 100
        batches = [stage.batcher.take(1) for _ in range(4)]
        assert [batch.texts[0][0] for batch in batches] == list("jbjb")
        assert [batch.is_background for batch in batches] == [False, True, False, True]
        stage.group.cancel_scope.cancel()


async def test_of_a_long_jobs_vectors_only_those_that_a_call_wants_too_are_cached():
    async with staged() as stage:
        await stage.call(numbered(5))
        job = await stage.call(numbered(50), is_bulk=True)
        await stage.drain()
    assert job.is_answered
    assert len(stage.cache) == 5


async def test_cancelling_drops_queued_texts_unless_another_caller_wants_them():
    async with staged() as stage:
        leaver = await stage.call(numbered(50))
        stayer = await stage.call(numbered(10))
        await stage.cancel(leaver)
        await stage.drain()
    assert stayer.is_answered
    assert sorted(stage.encoded) == sorted(numbered(10))


async def test_a_running_batch_outlives_its_caller_and_serves_the_next():
    async with staged() as stage:
        leaver = await stage.call(["text"])
        running = stage.batcher.take(1)
        await stage.cancel(leaver)
        joiner = await stage.call(["text"])
        assert not stage.batcher.has_work()
        await stage.finish(running)
    assert joiner.is_answered and not leaver.received


@pytest.mark.parametrize("cancel_first", [True, False])
async def test_a_cancelled_text_is_not_retried(cancel_first):
    async with staged() as stage:
        leaver = await stage.call(["a", "b"])
        running = stage.batcher.take(1)
        if cancel_first:
            await stage.cancel(leaver)
        stage.batcher.retry(running, WorkerFault("killed", outside=True))
        await stage.cancel(leaver)
        assert not stage.batcher.has_work()
        again = await stage.call(["a", "b"])
        await stage.drain()
    assert again.is_answered


async def test_past_the_bound_callers_wait_and_can_leave():
    async with staged(max_queued=40) as stage:
        clients = [await stage.call(numbered(100, tag)) for tag in "abcd"]
        await stage.cancel(clients.pop())
        while stage.batcher.has_work():
            assert stage.batcher.queued <= 40
            await stage.finish(stage.batcher.take(1))
    assert all(client.is_answered for client in clients)
    assert len(stage.encoded) == 300


async def test_eviction_during_a_call_loses_nothing():
    async with staged(cache_bytes=1000) as stage:
        client = await stage.call(numbered(700))
        await stage.drain()
    assert client.is_answered
    assert len(stage.cache) < 5


async def test_a_bad_text_fails_only_the_calls_that_hold_it():
    async with staged() as stage:
        guilty = await stage.call(["a", "b", "bad", "c"])
        innocent = await stage.call(["c", "d"])
        await stage.drain(bad="bad")
    assert isinstance(guilty.error, BadTextError) and guilty.error.position == 2
    assert innocent.is_answered


@pytest.mark.parametrize(("outside", "faults"), [(False, 2), (True, 8)])
async def test_a_text_is_blamed_later_for_kills_than_for_its_own_faults(outside, faults):
    async with staged() as stage:
        client = await stage.call(["text"])
        for _ in range(faults):
            stage.batcher.retry(stage.batcher.take(1), WorkerFault("fault", outside=outside))
        assert not stage.batcher.has_work()
    assert isinstance(client.error, BadTextError)


async def test_when_no_worker_can_start_even_callers_that_wait_for_room_hear_it():
    async with staged(max_queued=20) as stage:
        clients = [await stage.call(numbered(100, tag)) for tag in "abc"]
        stage.batcher.abort(ModelError("no start"))
    assert [str(client.error) for client in clients] == ["no start"] * 3
    assert not stage.batcher.has_work()


async def test_a_batch_that_is_given_up_fails_its_calls_and_its_texts_can_be_asked_for_again():
    async with staged() as stage:
        failed = await stage.call(["a"])
        batch = stage.batcher.take(1)
        spared = await stage.call(["b"])
        stage.batcher.give_up(batch, ModelError("no answer"))
        again = await stage.call(["a"])
        await stage.drain()
    assert str(failed.error) == "no answer"
    assert spared.is_answered and again.is_answered


async def test_the_end_of_one_model_fails_no_call_of_another():
    async with staged() as stage:
        failed = await stage.call(numbered(50), ROLLED)
        spared = await stage.call(numbered(50))
        stage.batcher.abort(ModelError("no load"), ROLLED)
        await stage.drain()
    assert str(failed.error) == "no load"
    assert spared.is_answered
