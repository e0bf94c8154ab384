"""Several models in one engine, with real workers."""

import os
import sys
from collections import Counter
from dataclasses import replace
from functools import partial

import anyio
import pytest
from engines import LENGTHS, MODELS, ROLLED, check_vectors, embed, engine_in, model_named

from mcp_local_semantics.errors import BadTextError, ModelError
from mcp_local_semantics.workers import worker
from mcp_local_semantics.workers.cores import allowed_cpus
from mcp_local_semantics.workers.models.spec import HASH_MODEL
from rig import eventually, numbered, processes_of

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or priorities")
either_engine = pytest.mark.parametrize("share", [0, 1], ids=["local", "shared"])


def loads(folder):
    return Counter((folder / "loads").read_text().split())


async def encoded(engine):
    status = await engine.status()
    return {use["model"]: use["encoded"] for use in status["models"]}


@either_engine
async def test_models_share_the_workers_and_each_text_is_encoded_once_for_each(folder, share):
    texts = numbered(300)
    async with engine_in(folder, share=share) as engine:
        for _ in range(2):
            async with anyio.create_task_group() as group:
                for model in MODELS + MODELS:
                    group.start_soon(check_vectors, engine, model, texts)
        assert await encoded(engine) == {"hash": 300, "rolled": 300, "lengths": 300}
        status = await engine.status()
    assert len(status["workers"]) == 2
    assert (folder / "starts").read_text() == ".."
    assert max(loads(folder).values()) <= 2
    if sys.platform != "darwin":
        assert status["pinned"]
        assert len({worker["cores"][0] for worker in status["workers"]}) == min(2, len(allowed_cpus()))


async def test_every_models_vectors_come_back_from_disk(folder):
    for expected in (20, 0):
        async with engine_in(folder, workers=1) as engine:
            for model in MODELS:
                await check_vectors(engine, model, numbered(20))
            assert set((await encoded(engine)).values()) == {expected}


async def test_a_warmed_pool_loads_the_settings_model_and_single_queries_load_another_once(folder):
    async with engine_in(folder) as engine:
        engine.warm_up()
        await eventually(lambda: (folder / "loads").exists() and loads(folder) == {"hash": 2})
        for text in numbered(10):
            await check_vectors(engine, ROLLED, [text])
    assert loads(folder) == {"hash": 2, "rolled": 1}


async def test_a_settings_model_that_ends_its_worker_does_not_keep_a_warmed_pool_from_other_models(folder):
    async with engine_in(folder, model_named("!exits"), workers=1) as engine:
        engine.warm_up()
        await eventually(lambda: (folder / "starts").exists())
        await check_vectors(engine, ROLLED, ["text"])


async def test_a_model_that_cannot_load_fails_its_own_calls_with_one_try_and_works_once_mended(folder):
    broken = model_named("!raises")

    async def fails(tag):
        with pytest.raises(ModelError, match="RuntimeError: bad model, while loading !raises"):
            await embed(engine, broken, numbered(100, tag))

    async with engine_in(folder, workers=1) as engine:
        async with anyio.create_task_group() as group:
            group.start_soon(fails, "first")
            group.start_soon(fails, "second")
            group.start_soon(check_vectors, engine, LENGTHS, numbered(100))
        assert loads(folder)["!raises"] == 1
        (folder / "mended").touch()
        await check_vectors(engine, broken, numbered(100, "first"))
    assert (folder / "starts").read_text() == "."


@posix_only
async def test_a_model_whose_load_is_always_killed_is_given_up_and_no_text_is_blamed(folder, monkeypatch):
    monkeypatch.setattr("mcp_local_semantics.workers.pool._TRIES_WHEN_KILLED", 2)
    async with engine_in(folder, workers=1) as engine:
        with pytest.raises(ModelError, match="signal 9, while loading !always-killed"):
            await embed(engine, model_named("!always-killed"), ["text"])
    assert loads(folder)["!always-killed"] == 2


async def test_a_reply_of_the_wrong_size_and_an_endless_batch_are_faults(folder, monkeypatch):
    async with engine_in(folder, workers=1) as engine:
        with pytest.raises(BadTextError, match="wrong size"):
            await embed(engine, HASH_MODEL, ["!short"])
        monkeypatch.setattr(worker, "BATCH_SECONDS", 1)
        with pytest.raises(BadTextError, match="no reply in 1 s"):
            await embed(engine, HASH_MODEL, ["!stay"])


async def test_no_text_is_encoded_in_another_place_than_its_model_says(folder):
    service = replace(HASH_MODEL, encoder="remote", address="http://127.0.0.1:1/v1", digest='["m", 3, "+"]')
    for named, asked in ((HASH_MODEL, service), (service, HASH_MODEL), (service, replace(service, digest="other"))):
        async with engine_in(folder, named) as engine:
            with pytest.raises(ModelError, match="cannot run beside"):
                await embed(engine, asked, ["text"])


@either_engine
async def test_a_long_job_reads_the_caches_and_pushes_nothing_out(folder, share):
    kept = numbered(100, "kept")
    async with engine_in(folder, share=share, workers=1, cache_mb=0.25, disk_mb=1) as engine:
        await check_vectors(engine, HASH_MODEL, kept)
        for part in range(3):
            await check_vectors(engine, HASH_MODEL, kept[:10] + numbered(400, f"job{part}"), bulk=True)
        status = await engine.status()
        assert (status["encoded"], status["cache"]["entries"]) == (1300, 100)
        await check_vectors(engine, HASH_MODEL, kept)
        assert (await engine.status())["cache"]["misses"] == status["cache"]["misses"]
    if not share:
        async with engine_in(folder, workers=1) as engine:
            await check_vectors(engine, HASH_MODEL, kept, bulk=True)
            status = await engine.status()
            assert (status["encoded"], status["cache"]["entries"]) == (0, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a thread's priority so")
async def test_only_background_work_runs_at_a_low_priority(folder):
    async def niceness(tag, **options):
        vectors = await embed(engine, HASH_MODEL, [f"!niceness {tag}"], **options)
        return vectors[0, 0]

    async with engine_in(folder, share=1, workers=1) as engine:
        assert await niceness("first", background=True) == min(os.nice(0) + 10, 19)
        assert await niceness("second") == await niceness("third", bulk=True) == os.nice(0)


async def test_workers_run_under_an_event_loop_without_subprocesses(folder, monkeypatch):
    async def unsupported(*_, **__):
        raise NotImplementedError

    monkeypatch.setattr(anyio, "open_process", unsupported)
    async with engine_in(folder, workers=1) as engine:
        await check_vectors(engine, ROLLED, [*numbered(300), "long " * 50_000])
        with pytest.raises(BadTextError, match="exited with code 3"):
            await embed(engine, HASH_MODEL, ["!exit"])
        async with anyio.create_task_group() as group:
            group.start_soon(partial(embed, engine, HASH_MODEL, ["!hold"]))
            await eventually((folder / "holding").exists)
            group.cancel_scope.cancel()
    await eventually(lambda: not processes_of(folder))
