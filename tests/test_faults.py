"""Each fault and its outcome, with real processes.

The rows share one server and its engine. In every row, other callers of three models get their right answers
meanwhile, the next call works, and nothing is left behind.
"""

import itertools
import signal
import sys
from functools import partial

import anyio
import anyio.lowlevel
import psutil
import pytest
from engines import LENGTHS, ROLLED, check_vectors, embed, engine_in, inherited, model_named

from mcp_local_semantics.batching.shared import connection
from mcp_local_semantics.errors import ModelError
from rig import RawServer, eventually, in_memory, numbered, over_stdio, processes_of, sabotaged

if sys.platform == "win32":
    pytest.skip("needs POSIX signals", allow_module_level=True)
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("test_faults")]

NUMBERS = itertools.count()


def fresh(text):
    """The text with a word that no cache has seen."""
    return f"{text} fresh{next(NUMBERS)}"


def new_folder(caller):
    """A folder for another server, with its own cache and switches."""
    folder = caller.folder / f"other{next(NUMBERS)}"
    folder.mkdir()
    return folder


async def finds_itself(caller, tag, extra=()):
    documents = numbered(40, tag)
    documents[17:17] = extra
    answer = await caller.search(documents[30], documents, k=100, max_chars=80_000)
    assert answer["result"][0] == {"index": 30, "score": 1.0, "text": documents[30]}
    assert len(answer["result"]) == len(documents)


async def survives(text, caller):
    await finds_itself(caller, fresh("victim"), [text])


async def is_blamed(text, cause, caller):
    documents = numbered(40, fresh("victim"))
    documents[17] = text
    message = await caller.error("semantic_search", query="anything", documents=documents)
    assert "index 17 of `documents`" in message
    assert cause in message
    assert "Remove or change that text" in message


async def worker_freezes(caller):
    (caller.folder / "impatient").touch()
    await survives("!freeze", caller)


async def idle_worker_gets(number, caller):
    # An engine of its own, since the bystanders would give the worker a batch.
    folder = new_folder(caller)
    (folder / "impatient").touch()
    with inherited(folder):
        async with in_memory(folder, share=1, workers=1) as other:
            await finds_itself(other, "before")
            [victim] = await other.workers()
            psutil.Process(victim).send_signal(number)

            async def is_replaced():
                return await other.workers() not in ([], [victim])

            await eventually(is_replaced)
            await finds_itself(other, "after")
            await signal_engine(signal.SIGTERM, other)


async def while_holding(act, caller):
    """Run `act` while a worker is inside a batch of a call, which must then still get its answer."""
    async with anyio.create_task_group() as group:
        group.start_soon(finds_itself, caller, fresh("held"), [fresh("!hold")])
        await eventually((caller.folder / "holding").exists)
        await act(caller)
        (caller.folder / "release").touch()


async def kill_workers(caller):
    for pid in await caller.workers():
        psutil.Process(pid).kill()


async def signal_engine(number, caller):
    status = await caller.status()
    psutil.Process(status["pid"]).send_signal(number)


async def engine_frozen(caller):
    # Another server, since it will not come back to the shared engine.
    async with in_memory(caller.folder, share=1, workers=1) as other:
        await finds_itself(other, fresh("before"))
        status = await other.status()
        assert status["shared"]
        engine = psutil.Process(status["pid"])
        engine.suspend()
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(connection, "_SILENT_BEATS", 1)
                await finds_itself(other, fresh("frozen"))
        finally:
            engine.resume()
        assert "stopped answering" in (await other.status())["not_shared_because"]


async def cannot_start(caller):
    folder = new_folder(caller)
    (folder / "no-start").touch()
    with inherited(folder):
        async with in_memory(folder, disk_mb=0) as other:
            assert "The encoder could not start" in await other.error("semantic_search", query="a", documents=["b"])
            assert await other.workers() == []
            assert (folder / "starts").read_text() == ".."
            (folder / "no-start").unlink()
            await finds_itself(other, "recovered")


async def further_model_fails(name, cause, caller):
    async with engine_in(caller.folder, share=1) as engine:
        with pytest.raises(ModelError, match=f"{cause}, while loading {name}"):
            await embed(engine, model_named(name), numbered(40))


async def further_model_loads(name, caller):
    async with engine_in(caller.folder, share=1) as engine:
        await check_vectors(engine, model_named(name), ["one text"])


def large_call(server, tag):
    arguments = {"query": "q", "documents": numbered(10_000, tag), "k": 1000, "max_chars": 80_000}
    server.ask("tools/call", {"name": "semantic_search", "arguments": arguments})


async def client_vanishes(caller):
    with RawServer(caller.folder, share=1, **sabotaged(caller.folder)) as server:
        large_call(server, "!hold")
        await caller.until(lambda status: status["queued"] > 250)
    # The workers are held, so only leaving can shorten the queue. The bystanders' texts stay.
    await caller.until(lambda status: status["queued"] < 100)
    (caller.folder / "release").touch()


async def client_stops_reading(caller):
    await finds_itself(caller, fresh("before"))
    encoded_before = (await caller.status())["encoded"]
    with RawServer(caller.folder, share=1, **sabotaged(caller.folder)) as server:
        large_call(server, "unread")
        await caller.until(lambda status: status["encoded"] > encoded_before + 1000)
        server.process.send_signal(signal.SIGSTOP)
        await finds_itself(caller, fresh("meanwhile"))
        server.process.send_signal(signal.SIGCONT)
        assert server.receive()["result"]["structuredContent"]["total"] == 10_000


async def host_ends_server(number, caller):
    folder = new_folder(caller)
    with RawServer(folder, workers=1, **sabotaged(folder)) as server:
        server.ask("tools/call", {"name": "compare_texts", "arguments": {"texts": ["!hold", "b"]}})
        await eventually((folder / "holding").exists)
        if number is None:
            server.process.stdin.close()
        else:
            server.process.send_signal(number)
        await eventually(lambda: not processes_of(folder))


async def cancellation_storm(caller):
    scopes = [anyio.CancelScope() for _ in range(150)]

    async def impatient(number):
        held = numbered(100, f"!hold storm{number % 10}")
        with scopes[number]:
            await caller.search("q", [*held, *numbered(40, "bystander 0")])

    async with anyio.create_task_group() as group:
        for number in range(len(scopes)):
            group.start_soon(impatient, number)
        await caller.until(lambda status: status["queued"] > 700)
        for scope in scopes:
            scope.cancel()
            await anyio.lowlevel.checkpoint()
    assert all(scope.cancelled_caught for scope in scopes)
    await caller.until(lambda status: status["queued"] < 100)
    (caller.folder / "release").touch()


async def answers_without_storing(caller):
    await finds_itself(caller, "unstored")
    answer = await caller.search("q", numbered(500), k=500)
    assert "No full_result could be written" in answer["note"]
    assert answer["next_offset"] == len(answer["result"])


async def cache_is_read_only(caller):
    folder = new_folder(caller)
    # Permissions do not stop root, but a file in the way does.
    (folder / "file").touch()
    async with in_memory(folder, cache_dir=folder / "file" / "cache", share=1, workers=1) as other:
        await answers_without_storing(other)
        assert "could not be started" in (await other.status())["not_shared_because"]


async def cache_is_full(caller):
    folder = new_folder(caller)
    (folder / "disk-full").touch()
    async with over_stdio(folder, workers=1, **sabotaged(folder)) as other:
        await answers_without_storing(other)


async def model_is(name, expected, caller):
    folder = new_folder(caller)
    (folder / "damaged").mkdir()
    (folder / "damaged" / "config.json").write_text('{"model_type": "be')
    (folder / "damaged" / "model.safetensors").write_bytes(b"half")
    model = folder / name if name == "damaged" else name
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(folder / "hub"))
        async with in_memory(folder, encoder="auto", model=model) as other:
            for _ in range(2):
                assert expected in await other.error("compare_texts", texts=["a", "b"])
            assert (await other.status())["workers"] == []


FAULTS = {
    "a worker is killed while idle: replaced": partial(idle_worker_gets, signal.SIGKILL),
    "a worker freezes while idle: replaced": partial(idle_worker_gets, signal.SIGSTOP),
    "workers are killed in a batch: retried": partial(while_holding, kill_workers),
    "a worker is killed halfway through a reply: retried": partial(survives, "!half-reply"),
    "workers are killed five times on one text: not blamed": partial(survives, "!killed"),
    "a worker freezes in a batch: replaced": worker_freezes,
    "a worker writes to stdout: harmless": partial(survives, "!print"),
    "a worker returns NaN once: retried": partial(survives, "!nan-once"),
    "a text always gives NaN: its call fails": partial(is_blamed, "!nan", "NaN"),
    "a text always raises: its call fails": partial(is_blamed, "!raise", "RuntimeError: bad text"),
    "a text always exits the worker: its call fails": partial(is_blamed, "!exit", "exited with code 3"),
    "a text always segfaults: its call fails": partial(is_blamed, "!segfault", "signal 11"),
    "no worker can start: a quick error, and works once mended": cannot_start,
    "a further model raises on loading: its calls fail": partial(further_model_fails, "!raises", "bad model"),
    "a further model exits the worker: its calls fail": partial(further_model_fails, "!exits", "with code 4"),
    "workers are killed while loading a model: retried": partial(further_model_loads, "!killed"),
    "the engine is killed: retried on a new one": partial(while_holding, partial(signal_engine, signal.SIGKILL)),
    "the engine is terminated: retried on a new one": partial(while_holding, partial(signal_engine, signal.SIGTERM)),
    "the engine freezes: the server goes on alone": engine_frozen,
    "a client vanishes: its queued texts go": client_vanishes,
    "a client stops reading: only it waits": client_stops_reading,
    "the host closes stdin: all exit": partial(host_ends_server, None),
    "the host sends SIGTERM: all exit": partial(host_ends_server, signal.SIGTERM),
    "the host sends SIGKILL: all exit": partial(host_ends_server, signal.SIGKILL),
    "calls are cancelled in a storm: harmless": cancellation_storm,
    "the cache folder is read-only: answers, and says so": cache_is_read_only,
    "the cache folder is full: answers, and says so": cache_is_full,
    "the model is unreachable: an error": partial(model_is, "some/model", "could not be downloaded"),
    "the model is unknown: an error": partial(model_is, "not a/model/name", "Set MCP_SEMANTICS_MODEL"),
    "the model is damaged: an error": partial(model_is, "damaged", "The model is damaged on disk"),
}


@pytest.fixture(scope="module")
async def caller(tmp_path_factory):
    folder = tmp_path_factory.mktemp("f")
    try:
        async with over_stdio(folder, share=1, **sabotaged(folder)) as caller:
            await finds_itself(caller, "first")
            yield caller
            await signal_engine(signal.SIGTERM, caller)
        await eventually(lambda: not processes_of(folder))
        assert list(folder.rglob("*.sock")) == []
    finally:
        for process in processes_of(folder):
            process.kill()


async def keep_searching(caller, over):
    await finds_itself(caller, "bystander 0")
    while not over.is_set():
        await finds_itself(caller, fresh("bystander"))
        with anyio.move_on_after(0.5):
            await over.wait()


async def keep_embedding(engine, model, over):
    while not over.is_set():
        await check_vectors(engine, model, numbered(20, fresh("bystander")))
        with anyio.move_on_after(0.5):
            await over.wait()


async def has_only_its_own_processes(caller):
    """Whether the server, the engine and its workers are all that runs."""
    status = await caller.status()
    expected = {status["pid"], *(worker["pid"] for worker in status["workers"])}
    others = [process for process in processes_of(caller.folder) if process.pid not in expected]
    return len(others) == 1


@pytest.mark.parametrize("name", FAULTS)
async def test_fault(caller, name):
    for switch in ("holding", "release", "impatient"):
        (caller.folder / switch).unlink(missing_ok=True)
    over = anyio.Event()
    async with engine_in(caller.folder, share=1) as engine, anyio.create_task_group() as group:
        await check_vectors(engine, ROLLED, ["connected"])
        group.start_soon(keep_searching, caller, over)
        group.start_soon(keep_embedding, engine, ROLLED, over)
        group.start_soon(keep_embedding, engine, LENGTHS, over)
        await FAULTS[name](caller)
        over.set()
    await finds_itself(caller, fresh("afterwards"))
    assert (await caller.status())["shared"]
    await eventually(partial(has_only_its_own_processes, caller))
    assert [*caller.folder.rglob("*.draft"), *caller.folder.rglob("*.lock")] == []
    assert list(caller.folder.glob("other*/**/*.sock")) == []
