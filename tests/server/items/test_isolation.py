"""One call never hurts the rest."""

import asyncio
import gc
import sys
import weakref

import anyio
import pytest

from mcp_local_semantics.server import limits
from mcp_local_semantics.server.embedding import models
from mcp_local_semantics.server.items import corpora, index, reading
from mcp_local_semantics.server.items import reader_pool as readers
from mcp_local_semantics.server.items.corpus import Corpus
from rig import eventually, in_memory, numbered


@pytest.mark.parametrize("error", [ImportError, MemoryError, RuntimeError])
async def test_an_unexpected_exception_fails_its_call_alone(folder, monkeypatch, error):
    def fail(*_, **__):
        raise error("unexpected")

    async with in_memory(folder, workers=1) as caller:
        arguments = {"query": "word", "paths": [caller.write("a.txt", "word")]}
        for module, name in ((index, "read_document"), (corpora, "Corpus"), (models, "describe")):
            with monkeypatch.context() as patch:
                patch.setattr(module, name, fail)
                assert await caller.error("semantic_search", **arguments)
        assert (await caller.call("semantic_search", **arguments))["total"] == 1


@pytest.mark.parametrize("ending", ["txt", "md", "py", "log", "csv"])
async def test_a_file_of_blank_lines_is_read(caller, ending):
    path = caller.write(f"blank.{ending}", "first\n" + " \n" * 100_000 + "needle\n")
    assert (await caller.search("needle", paths=[path]))["result"][0]["end_line"] == 100_002


async def test_a_passing_failure_to_read_is_not_remembered(caller, monkeypatch):
    def fail(*_):
        raise OSError(24, "Too many open files")

    with monkeypatch.context() as patch:
        patch.setattr(reading, "read_bytes", fail)
        assert "Too many open" in await caller.error(
            "semantic_search", query="a", paths=[caller.write("busy.txt", "a")]
        )
    assert (await caller.search("a", paths=["busy.txt"]))["total"] == 1


async def test_reading_stops_when_nobody_waits(folder, monkeypatch):
    processes, started = [], anyio.Event()

    async def never(process, *_):
        processes.append(process)
        started.set()
        await anyio.sleep_forever()

    monkeypatch.setattr(readers, "_watched_exchange", never)
    async with in_memory(folder) as caller:
        async with anyio.create_task_group() as group:
            group.start_soon(lambda: caller.search("q", paths=[caller.write("a.html", "<p>word")]))
            await started.wait()
            group.cancel_scope.cancel()
        await eventually(lambda: processes[0].returncode is not None)


@pytest.mark.slow
async def test_no_tool_holds_the_loop(folder, monkeypatch):
    """By the steps that one callback takes, which do not depend on the machine's speed."""
    steps, most, run = 0, {}, asyncio.Handle._run

    def count(frame, event, argument):
        nonlocal steps
        steps += 1

    def counted(handle):
        nonlocal steps
        steps = 0
        sys.setprofile(count)
        try:
            run(handle)
        finally:
            sys.setprofile(None)
            most[tool] = max(most.get(tool, 0), steps)

    jobs = {
        "semantic_search": {"query": " ".join(f"w{n}" for n in range(14_000)), "match": "keywords"},
        "compare_texts": {"duplicates_above": 0.7},
        "cluster_texts": {"groups": 5},
        "classify_texts": {"labels": ["word1", "word2"], "by": "id % 3"},
    }
    async with in_memory(folder, disk_mb=0) as caller:
        path = caller.write("rows.csv", "id,body\n" + "".join(f"{n},{own}\n" for n, own in enumerate(numbered(8000))))
        await caller.search("ready", ["ready"])
        await caller.client.list_tools()
        monkeypatch.setattr(asyncio.Handle, "_run", counted)
        for tool, arguments in jobs.items():
            await caller.call(tool, paths=[path], **arguments)
        assert "limit of 100,000" in await caller.error("semantic_search", query="word " * 40_000, paths=[path])
    # About 50 ms of Python.
    assert {tool: steps for tool, steps in most.items() if steps > 200_000} == {}


async def test_size_limits_refuse_before_the_rest_is_read(caller, monkeypatch):
    read, original = [], index.read_document
    monkeypatch.setattr(index, "read_document", lambda file, *rest: read.append(file) or original(file, *rest))
    monkeypatch.setattr(readers, "_BATCH_FILES", 1)
    for n in range(10):
        caller.write(f"sized/{n}.txt", "line\n" * 20)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "FILE_BYTES", 500)
        assert ("the limit for one call" in await caller.error("cluster_texts", paths=["sized"]), read) == (True, [])
    monkeypatch.setattr(limits, "ITEMS", 30)
    assert "more than 30 items" in await caller.error("cluster_texts", paths=["sized"], split="lines")
    assert len(read) == 2


async def test_an_edit_frees_the_old_corpus_without_the_collector(caller, monkeypatch):
    made, original = [], Corpus.__init__
    monkeypatch.setattr(
        Corpus, "__init__", lambda own, *rest, **more: made.append(weakref.ref(own)) or original(own, *rest, **more)
    )
    gc.disable()
    try:
        for n in range(6):
            await caller.search("word", paths=[caller.write("edited.md", f"word {n}" + "!" * n)])
        await eventually(lambda: sum(bool(own() and own().files) for own in made) == 1, 5)
    finally:
        gc.enable()
