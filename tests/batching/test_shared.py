"""One engine process for several servers. Servers run in this process, unless their own is the subject."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

import anyio
import psutil
import pytest
from engines import ROLLED, check_vectors, embed, engine_in, inherited

from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.batching.shared import address, starting
from mcp_local_semantics.batching.shared.launch import Program
from mcp_local_semantics.errors import BadTextError, ModelError
from mcp_local_semantics.server.cli import engine as engine_commands
from mcp_local_semantics.server.cli.parser import build_parser
from mcp_local_semantics.server.settings import Settings
from mcp_local_semantics.workers import frames
from mcp_local_semantics.workers.models.spec import HASH_MODEL
from rig import PATIENCE, RawServer, command, environment, eventually, in_memory, keywords, numbered, processes_of

pytestmark = pytest.mark.slow
unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix sockets")
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="needs named pipes")


@pytest.fixture(autouse=True)
def engines_belong_to_the_folder(folder):
    with inherited(folder, share=1, workers=1):
        yield


@pytest.fixture
def run(capsys):
    """Runs a command of the engine in this process, and gives its output."""

    async def run(*words):
        options = build_parser(list(words)).parse_args(words)
        assert await anyio.to_thread.run_sync(engine_commands.run, options) == 0
        return capsys.readouterr().out

    return run


def server(folder, **settings):
    return in_memory(folder, **{"share": 1, "workers": 1} | settings)


def engines(folder):
    running = [process for process in processes_of(folder) if process.info["cmdline"][-1].endswith(".shared")]
    # On Windows a virtual environment's python.exe is a launcher, with the same command line as its child.
    launchers = {process.ppid() for process in running} if sys.platform == "win32" else set()
    return [process.pid for process in running if process.pid not in launchers]


def path_in(cache):
    return address.socket_path(str(cache), HASH_MODEL.fingerprint)


async def test_twenty_at_once_give_one_engine_that_encodes_each_text_once(folder, run):
    lines = folder / "root" / "lines.txt"
    lines.write_text("\n".join(numbered(300)))
    answers = set()

    async def search():
        async with AsyncSemantics(**keywords(folder, share=1)) as semantics:
            answer = await semantics.search("word3", paths=[str(lines)], split="lines")
        answers.add(json.dumps(answer))

    async with anyio.create_task_group() as group:
        for _ in range(20):
            group.start_soon(search)
    status = json.loads(await run("status", "--format", "json"))
    assert len(answers) == 1
    assert status["encoded"] == 301
    await eventually(lambda: engines(folder) == [status["pid"]])


async def test_the_engine_outlives_its_starter_and_keeps_its_settings(folder):
    with RawServer(folder, share=1, workers=1) as first:
        first.call("compare_texts", texts=["a", "b"])
        pid = first.status()["pid"]
        descendants = psutil.Process(first.process.pid).children(recursive=True)
        assert sys.platform == "win32" or pid not in [child.pid for child in descendants]
        first.process.kill()
        assert first.process.stdout.read() == b""
    async with server(folder, workers=2) as second:
        await second.call("compare_texts", texts=["a", "b"])
        status = await second.status()
    assert (status["pid"], status["max_workers"], status["encoded"], status["shared"]) == (pid, 1, 2, True)


async def test_warming_up_starts_the_engine_and_its_workers(folder):
    await anyio.to_thread.run_sync(starting.warm_up, Settings.load().engine_config(HASH_MODEL))
    async with server(folder) as caller:
        await caller.until(lambda status: status["workers"])
        assert (await caller.status())["clients"] == 0


def test_release_fingerprint_and_cache_folder_each_have_their_own_address(monkeypatch):
    paths = {address.socket_path(cache, model) for cache in ("/a", "/b", "/a" * 80, "/b" * 80) for model in "xy"}
    monkeypatch.setattr(address, "VERSION", "99")
    assert len(paths | {address.socket_path("/a", "x")}) == 9
    assert sys.platform == "win32" or max(len(str(path)) for path in paths) <= 100


@unix_only
async def test_a_stale_socket_and_a_held_lock_do_not_block_a_start_and_the_socket_is_private(folder, monkeypatch):
    monkeypatch.setattr(address.channel, "LOCK_SECONDS", 0.1)
    path = path_in(folder / "cache")
    path.parent.mkdir(mode=0o755, parents=True, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(path))
    with address.channel._locked(path.parent):
        async with server(folder) as caller:
            await caller.search("a", ["a"])
            assert (await caller.status())["shared"]
    assert path.stat().st_mode & 0o777 == 0o600
    assert path.parent.stat().st_mode & 0o777 == 0o700


@unix_only
def test_a_folder_of_another_user_is_not_used(folder, monkeypatch):
    monkeypatch.setattr(address.os, "getuid", lambda: folder.stat().st_uid + 1)
    with pytest.raises(PermissionError, match="not this user's own"):
        address.channel.start(folder / "engine.sock", Program("none", {}, {}))


@windows_only
async def test_the_pipe_allows_its_user_alone_and_one_of_another_owner_is_not_used(folder, monkeypatch):
    import win32security

    from mcp_local_semantics.batching.shared import win32_pipe

    path = path_in(folder / "cache")
    with closing(win32_pipe.create(path, is_first=True)) as pipe:
        security = win32security.GetKernelObjectSecurity(pipe._handle, win32security.DACL_SECURITY_INFORMATION)
        rules = security.GetSecurityDescriptorDacl()
        allowed = [rules.GetAce(number)[-1] for number in range(rules.GetAceCount())]
        assert list(map(win32security.ConvertSidToStringSid, allowed)) == [win32_pipe.this_user()]
        monkeypatch.setattr(win32_pipe.Pipe, "owner", lambda pipe: "S-1-5-21-1-2-3-1001")
        async with server(folder) as caller:
            await caller.search("a", ["a"])
            assert "not this user's own pipe" in (await caller.status())["not_shared_because"]


@unix_only
async def test_a_cache_folder_too_deep_for_a_socket_still_has_a_shared_engine(folder):
    deep = folder / ("deep" * 25)
    async with server(folder, cache_dir=deep) as caller:
        await caller.search("a", ["a"])
        assert (await caller.status())["shared"]
        assert list(folder.rglob("*.sock")) == []
    assert "Stopped 1 engine" in command(folder, "stop", cache_dir=deep).stdout


async def test_nonsense_on_the_socket_costs_only_that_connection(folder):
    model = {"op": "model", "id": 0, "fields": asdict(HASH_MODEL)}
    request = {"op": "embed", "id": 1, "model": 0, "more": False, "background": False, "bulk": False, "store": True}
    heads = [
        {},
        request | {"texts": [1]},
        request | {"texts": ["\ud800"]},
        request | {"id": [], "texts": []},
        request | {"model": 1, "texts": ["a"]},
        model | {"fields": model["fields"] | {"name": 1}},
        {"op": "used", "id": 1, "hits": 1, "used": {HASH_MODEL.fingerprint: ["\ud800"]}},
    ]
    async with server(folder) as caller:
        await caller.search("a", ["a"])
        pid = (await caller.status())["pid"]
        for nonsense in (b"\xff" * 64, *map(frames.pack, heads)):
            with address.connect(path_in(folder / "cache")) as connection, suppress(ConnectionResetError):
                connection.settimeout(PATIENCE)
                connection.sendall(frames.pack(model) + nonsense)
                # An engine that accepted it would send beats for ever.
                assert any(connection.recv(4096) == b"" for _ in range(10)), nonsense
        await caller.search("b", ["b"])
        assert (await caller.status())["pid"] == pid


async def test_where_no_engine_can_run_the_server_uses_its_own_pool_and_says_why(folder):
    (folder / "no-engine").touch()
    async with server(folder) as caller:
        assert (await caller.search("a", ["a"]))["result"][0]["score"] == 1
        reason = (await caller.status())["not_shared_because"]
    assert ("exited with code 1" if sys.platform == "win32" else "exited each time") in reason


async def test_a_query_from_one_server_overtakes_the_bulk_of_another(folder):
    async with server(folder) as bulk, server(folder) as asker:
        async with anyio.create_task_group() as group:
            # The worker is held in the first batch until the query is queued, and in any later one for good.
            group.start_soon(bulk.search, "q", ["!hold", *numbered(70), *numbered(400, "!stay a little longer")])
            await eventually((folder / "holding").exists)
            await asker.until(lambda status: status["queued"] > 300)
            queued = (await asker.status())["queued"]
            async with anyio.create_task_group() as asking:
                asking.start_soon(asker.search, "query", ["document"])
                await asker.until(lambda status: status["queued"] == queued + 2)
                (folder / "release").touch()
            group.cancel_scope.cancel()
        await asker.until(lambda status: not status["queued"])
        assert (await asker.status())["encoded"] < 100


async def test_after_a_restart_a_call_asks_only_for_what_it_lacks_and_background_work_ends(folder):
    texts = [*numbered(20), "!hold", "!raise " + "long " * 400]

    async def is_blamed():
        with pytest.raises(BadTextError) as raised:
            await embed(engine, HASH_MODEL, texts)
        assert raised.value.position == 21

    async def is_stopped():
        with pytest.raises(ModelError, match="has stopped"):
            await embed(engine, ROLLED, ["later"], background=True)

    async def both_wait():
        return (await engine.status())["queued"] == 2

    async with engine_in(folder, share=1, workers=1) as engine:
        await check_vectors(engine, HASH_MODEL, texts[:20])
        async with anyio.create_task_group() as group:
            group.start_soon(is_blamed)
            await eventually((folder / "holding").exists)
            group.start_soon(is_stopped)
            await eventually(both_wait)
            psutil.Process((await engine.status())["pid"]).kill()
            (folder / "release").touch()
        assert (await engine.status())["cache"]["misses"] == 2


async def test_idle_workers_exit_then_an_engine_without_clients(folder):
    async with server(folder, idle_seconds=0.5) as caller:
        await caller.search("a", ["a"])
        await caller.until(lambda status: not status["workers"])
        assert len(engines(folder)) == 1
        assert (await caller.search("b", ["b"]))["result"][0]["score"] == 1
    await eventually(lambda: not processes_of(folder))
    assert not path_in(folder / "cache").exists()


async def test_an_engine_whose_address_is_removed_leaves(folder):
    async with server(folder) as caller:
        await caller.search("a", ["a"])
        path_in(folder / "cache").unlink()
        await eventually(lambda: not processes_of(folder))


async def test_status_starts_nothing_stop_ends_it_and_a_restart_encodes_nothing(folder, run):
    assert "not running" in await run("status")
    assert not processes_of(folder)
    async with server(folder) as caller:
        first = await caller.search("word3", numbered(500))
        assert "in use   hash (501 encoded)" in await run("status")
        assert "Stopped 1 engine" in await run("stop")
        await eventually(lambda: not engines(folder))
        assert await caller.search("word3", numbered(500)) == first
        status = await caller.status()
        assert (status["encoded"], status["workers"], status["disk"]["hits"]) == (0, [], 501)
        (folder / "cache" / "jobs-v1" / "unfinished").mkdir(parents=True)
        await run("clear")
        assert not (folder / "cache" / "jobs-v1" / "unfinished").exists()
        await run("stop", "--all")
        assert await caller.search("word3", numbered(500)) == first
        assert (await caller.status())["encoded"] == 501


async def test_what_a_server_remembers_itself_still_counts_as_the_engines_hits(folder):
    async with server(folder) as caller, server(folder) as observer:
        first = await caller.search("word3", numbered(50), k=50)
        assert await caller.search("word3", numbered(50), k=50) == first
        await observer.until(lambda status: status["cache"]["hits"] == 51)
        mixed = [*numbered(5, "new"), *numbered(50)[::-2]]
        assert await caller.search("word5", mixed, k=50) == await observer.search("word5", mixed, k=50)


async def test_disk_mb_0_stores_nothing_even_through_an_engine_that_stores(folder, run):
    async with server(folder) as first, server(folder, disk_mb=0) as private:
        await first.search("a", ["a"])
        await private.search("q", paths=[private.write("private.txt", "\n\n".join(numbered(300)))])
        assert (await private.status())["disk"] is None
        assert (await first.status())["clients"] == 2
    await run("stop")
    [stored] = folder.rglob("*.sqlite")
    with closing(sqlite3.connect(stored)) as database:
        assert database.execute("SELECT count(*) FROM entries").fetchone() == (1,)


@unix_only
async def test_an_engine_whose_environment_is_removed_gives_way_and_logs_no_text(folder):
    (folder / "gone").symlink_to(sys.prefix)
    python = folder / "gone" / Path(sys.executable).relative_to(sys.prefix)
    script = (
        "from mcp_local_semantics import Semantics; s = Semantics(); print(s.embed(['private words']).size); input()"
    )
    variables = environment(folder, share=1, workers=1, idle_seconds=1)
    async with await anyio.open_process([python, "-uc", script], env=variables) as starter, server(folder) as caller:
        # The starter stays until a second client is in, or the engine would leave.
        await starter.stdout.receive()
        await caller.search("private words", ["private words"])
        first = await caller.status()
        await starter.stdin.send(b"\n")
        assert await starter.wait() == 0
        (folder / "gone").unlink()
        await caller.until(lambda status: not status["workers"])
        await caller.search("new", ["new"])
        status = await caller.status()
    assert status["shared"]
    assert status["pid"] != first["pid"]
    log = Path(first["log"]).read_text()
    assert "giving way" in log
    assert "private" not in log


AS_ON_A_MAC = """
import sys, urllib.request
from mcp_local_semantics.batching.shared.detaching import detach
sys.platform = "darwin"
detach()
print(bool(urllib.request.getproxies_environment()))
"""


@unix_only
def test_on_macos_urllib_has_no_cause_to_ask_the_system_for_proxies_after_the_fork(folder):
    """It asks only where `getproxies_environment` gives nothing."""
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    with socket.socket(socket.AF_UNIX) as listener:
        place = {"path": str(folder / "none"), "inode": 0, "descriptor": listener.fileno()}
        setup = json.dumps({"config": {}, "address": place})
        line = [sys.executable, "-c", AS_ON_A_MAC]
        assert subprocess.check_output(line, input=setup, env=env, text=True, pass_fds=[listener.fileno()]) == "True\n"
