"""Each fault and its outcome, with real processes.

In every row, other callers get their right answers meanwhile, the next call works, and nothing is left behind.
"""

import signal
import sys
from functools import partial

import anyio
import anyio.lowlevel
import psutil
import pytest

from rig import RawServer, eventually, numbered, over_stdio, processes_of, sabotaged

if sys.platform == "win32":
    pytest.skip("needs POSIX signals", allow_module_level=True)
pytestmark = pytest.mark.slow


async def finds_itself(caller, tag, extra=()):
    documents = numbered(40, tag)
    documents[17:17] = extra
    answer = await caller.search(documents[30], documents, k=100, max_chars=80_000)
    assert answer["result"][0] == {"index": 30, "score": 1.0, "text": documents[30]}
    assert len(answer["result"]) == len(documents)


def survives(text):
    return lambda caller: finds_itself(caller, "victim", [text])


def is_blamed(text, cause):
    async def fault(caller):
        documents = numbered(40, "victim")
        documents[17] = text
        message = await caller.error("semantic_search", query="anything", documents=documents)
        assert "index 17 of `documents`" in message
        assert cause in message
        assert "Remove or change that text" in message

    return fault


async def idle_worker_gets(number, caller):
    # A server of its own, since the bystanders would give the worker a batch.
    own = caller.folder / "other"
    (own / "impatient").touch()
    async with over_stdio(own, workers=1, **sabotaged(own)) as other:
        await finds_itself(other, "before")
        [victim] = await other.workers()
        psutil.Process(victim).send_signal(number)

        async def replaced():
            return await other.workers() not in ([], [victim])

        await eventually(replaced)
        await finds_itself(other, "after")


async def while_holding(caller, act):
    """Run `act` while a worker is inside a batch of a call, which must then still get its answer."""
    async with anyio.create_task_group() as group:
        group.start_soon(finds_itself, caller, "held", ["!hold"])
        await eventually((caller.folder / "holding").exists)
        await act(caller)
        (caller.folder / "release").touch()


async def kill_workers(caller):
    for pid in await caller.workers():
        psutil.Process(pid).kill()


async def signal_engine(number, caller):
    psutil.Process((await caller.status())["pid"]).send_signal(number)


async def engine_frozen(caller):
    await finds_itself(caller, "before")
    status = await caller.status()
    assert status["shared"]
    engine = psutil.Process(status["pid"])
    engine.suspend()
    await finds_itself(caller, "frozen")
    assert "stopped answering" in (await caller.status())["not_shared_because"]
    engine.resume()


async def cannot_start(caller):
    async with over_stdio(caller.folder, disk_mb=0, **sabotaged(caller.folder / "other")) as other:
        (caller.folder / "other" / "no-start").touch()
        assert "The encoder could not start" in await other.error("semantic_search", query="a", documents=["b"])
        assert await other.workers() == []
        assert (caller.folder / "other" / "starts").read_text() == ".."
        (caller.folder / "other" / "no-start").unlink()
        await finds_itself(other, "recovered")


def large_call(server, tag):
    arguments = {"query": "q", "documents": numbered(10_000, tag), "k": 1000, "max_chars": 80_000}
    server.ask("tools/call", {"name": "semantic_search", "arguments": arguments})


async def client_vanishes(caller):
    with RawServer(caller.folder, share=1, **sabotaged(caller.folder)) as server:
        large_call(server, "!hold")
        await caller.until(lambda status: status["queued"] > 200)
    # The workers are held, so only leaving can shorten the queue. The bystanders' texts stay.
    await caller.until(lambda status: status["queued"] < 100)
    (caller.folder / "release").touch()


async def client_stops_reading(caller):
    await finds_itself(caller, "before")
    with RawServer(caller.folder, share=1, **sabotaged(caller.folder)) as server:
        large_call(server, "unread")

        await caller.until(lambda status: status["encoded"] > 1000)
        server.process.send_signal(signal.SIGSTOP)
        await finds_itself(caller, "meanwhile")
        server.process.send_signal(signal.SIGCONT)
        assert server.receive()["result"]["structuredContent"]["total"] == 10_000


def host_ends_server(how):
    async def fault(caller):
        own = caller.folder / "other"
        with RawServer(own, **sabotaged(own)) as server:
            server.ask("tools/call", {"name": "compare_texts", "arguments": {"texts": ["!hold", "b"]}})
            await eventually((own / "holding").exists)
            server.process.stdin.close() if how is None else server.process.send_signal(how)
            await eventually(lambda: not processes_of(own))

    return fault


async def cancellation_storm(caller):
    scopes = [anyio.CancelScope() for _ in range(150)]

    async def impatient(number):
        with scopes[number]:
            await caller.search("q", [*numbered(100, f"!hold {number % 10}"), *numbered(40, "bystander 0")])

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


def cache_folder_is(state):
    async def fault(caller):
        own = caller.folder / "other"
        (own / state).touch()
        # Permissions do not stop root, but a file in the way does.
        settings = {"cache_dir": own / "read-only" / "cache", "share": 1} if state == "read-only" else {}
        async with over_stdio(own, **sabotaged(own), **settings) as other:
            await finds_itself(other, "unstored")
            answer = await other.search("q", numbered(500), k=500)
            assert "No full_result could be written" in answer["note"]
            assert answer["next_offset"] == len(answer["result"])
            assert state != "read-only" or "could not be started" in (await other.status())["not_shared_because"]

    return fault


def model_is(name, expected):
    async def fault(caller):
        own = caller.folder / "other"
        (own / "damaged").mkdir()
        (own / "damaged" / "config.json").write_text('{"model_type": "be')
        (own / "damaged" / "model.safetensors").write_bytes(b"half")
        model = own / name if name == "damaged" else name
        async with over_stdio(own, encoder="auto", model=model, HF_HUB_OFFLINE=1, HF_HOME=own / "hub") as other:
            for _ in range(2):
                assert expected in await other.error("compare_texts", texts=["a", "b"])
            assert (await other.status())["workers"] == []

    return fault


FAULTS = {
    "a worker is killed while idle: replaced": partial(idle_worker_gets, signal.SIGKILL),
    "a worker freezes while idle: replaced": partial(idle_worker_gets, signal.SIGSTOP),
    "workers are killed in a batch: retried": partial(while_holding, act=kill_workers),
    "a worker is killed halfway through a reply: retried": survives("!half-reply"),
    "workers are killed five times on one text: not blamed": survives("!killed"),
    "a worker freezes in a batch: replaced": survives("!freeze"),
    "a worker writes to stdout: harmless": survives("!print"),
    "a worker returns NaN once: retried": survives("!nan-once"),
    "a text always gives NaN: its call fails": is_blamed("!nan", "NaN"),
    "a text always raises: its call fails": is_blamed("!raise", "RuntimeError: bad text"),
    "a text always exits the worker: its call fails": is_blamed("!exit", "exited with code 3"),
    "a text always segfaults: its call fails": is_blamed("!segfault", "signal 11"),
    "no worker can start: a quick error, and works once mended": cannot_start,
    "the engine is killed: retried on a new one": partial(while_holding, act=partial(signal_engine, signal.SIGKILL)),
    "the engine is terminated: retried on a new one": partial(
        while_holding, act=partial(signal_engine, signal.SIGTERM)
    ),
    "the engine freezes: the server goes on alone": engine_frozen,
    "a client vanishes: its queued texts go": client_vanishes,
    "a client stops reading: only it waits": client_stops_reading,
    "the host closes stdin: all exit": host_ends_server(None),
    "the host sends SIGTERM: all exit": host_ends_server(signal.SIGTERM),
    "the host sends SIGKILL: all exit": host_ends_server(signal.SIGKILL),
    "calls are cancelled in a storm: harmless": cancellation_storm,
    "the cache folder is read-only: answers, and says so": cache_folder_is("read-only"),
    "the cache folder is full: answers, and says so": cache_folder_is("disk-full"),
    "the model is unreachable: an error": model_is("some/model", "could not be downloaded"),
    "the model is unknown: an error": model_is("not a/model/name", "Set MCP_SEMANTICS_MODEL"),
    "the model is damaged: an error": model_is("damaged", "The model is damaged on disk"),
}


@pytest.mark.parametrize("name", FAULTS)
async def test_fault(folder, name):
    (folder / "other").mkdir()
    if "freezes" in name:
        (folder / "impatient").touch()
    async with over_stdio(folder, share=1, **sabotaged(folder)) as caller:
        over = anyio.Event()

        async def bystander(number):
            rounds = 0
            while not over.is_set():
                await finds_itself(caller, f"bystander {number}" + f" round{rounds}" * bool(rounds))
                rounds += 1
                await anyio.sleep(0.2)

        async with anyio.create_task_group() as group:
            group.start_soon(bystander, 0)
            group.start_soon(bystander, 1)
            await FAULTS[name](caller)
            over.set()
        await finds_itself(caller, "afterwards")
    for process in processes_of(folder):
        if process.info["cmdline"][-1].endswith(".shared"):
            process.terminate()
    await eventually(lambda: not processes_of(folder))
    assert [path for pattern in ("*.sock", "*.draft", "*.lock") for path in folder.rglob(pattern)] == []
