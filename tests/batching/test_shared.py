import json
import socket
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

import anyio
import psutil
import pytest

from mcp_local_semantics.batching.shared import address
from mcp_local_semantics.workers import frames
from mcp_local_semantics.workers.models.spec import HASH_MODEL
from rig import (
    COMMAND,
    RawServer,
    command,
    environment,
    eventually,
    in_memory,
    numbered,
    over_stdio,
    processes_of,
    sabotaged,
)

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs Unix sockets")]


def engines(folder):
    return [process.pid for process in processes_of(folder) if process.info["cmdline"][-1].endswith(".shared")]


def path_in(cache):
    return address.socket_path(str(cache), HASH_MODEL.fingerprint)


async def test_twenty_at_once_give_one_engine_that_encodes_each_text_once(folder):
    env = environment(folder, share=1)
    (folder / "root" / "lines.txt").write_text("\n".join(numbered(300)))
    answers = set()

    async def run():
        line = [COMMAND, "search", "word3", "lines.txt", "--split", "lines", "--format", "json"]
        answers.add((await anyio.run_process(line, env=env, cwd=folder / "root")).stdout)

    async with anyio.create_task_group() as group:
        for _ in range(20):
            group.start_soon(run)
    status = json.loads(command(folder, "status", "--format", "json").stdout)
    assert (len(answers), engines(folder), status["encoded"]) == (1, [status["pid"]], 301)


async def test_the_engine_outlives_its_starter_keeps_its_settings_and_is_private(folder):
    with RawServer(folder, share=1, workers=1) as first:
        first.call("compare_texts", texts=["a", "b"])
        pid = first.status()["pid"]
        assert pid not in [child.pid for child in psutil.Process(first.process.pid).children(recursive=True)]
        first.process.kill()
        assert first.process.stdout.read() == b""
    async with over_stdio(folder, share=1, workers=2) as second:
        await second.call("compare_texts", texts=["a", "b"])
        status = await second.status()
    assert (status["pid"], status["max_workers"], status["encoded"], status["shared"]) == (pid, 1, 2, True)
    path = path_in(folder / "cache")
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_release_fingerprint_and_cache_folder_each_have_their_own_address(monkeypatch):
    paths = {address.socket_path(cache, model) for cache in ("/a", "/b", "/a" * 80, "/b" * 80) for model in "xy"}
    monkeypatch.setattr(address, "VERSION", "99")
    assert len(paths | {address.socket_path("/a", "x")}) == 9
    assert max(len(str(path)) for path in paths) <= 100


async def test_a_stale_socket_and_a_held_lock_do_not_block_a_start(folder):
    path = path_in(folder / "cache")
    path.parent.mkdir(parents=True, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(path))
    with address._locked(path.parent):
        async with over_stdio(folder, share=1) as caller:
            await caller.search("a", ["a"])
            assert (await caller.status())["shared"]


async def test_a_cache_folder_too_deep_for_a_socket_still_has_a_shared_engine(folder):
    async with in_memory(folder, share=1, cache_dir=folder / ("deep" * 25)) as caller:
        await caller.search("a", ["a"])
        assert ((await caller.status())["shared"], list(folder.rglob("*.sock"))) == (True, [])
    assert "Stopped 1 engine" in command(folder, "stop", cache_dir=folder / ("deep" * 25)).stdout


async def test_nonsense_on_the_socket_costs_only_that_connection(folder):
    async with over_stdio(folder, share=1) as caller:
        await caller.search("a", ["a"])
        pid = (await caller.status())["pid"]
        embed = {"op": "embed", "id": 1, "more": False, "background": False}
        heads = [{}, embed | {"texts": [1]}, embed | {"texts": ["\ud800"]}, embed | {"id": [], "texts": []}]
        for nonsense in (b"\xff" * 64, *map(frames.pack, heads)):
            with address.connect(path_in(folder / "cache")) as connection, suppress(ConnectionResetError):
                connection.sendall(nonsense)
                while connection.recv(4096):
                    pass
        await caller.search("b", ["b"])
        assert (await caller.status())["pid"] == pid


async def test_where_no_engine_can_run_the_server_uses_its_own_pool_and_says_why(folder):
    (folder / "no-engine").touch()
    async with over_stdio(folder, share=1, **sabotaged(folder)) as caller:
        assert (await caller.search("a", ["a"]))["result"][0]["score"] == 1
        assert "exited each time" in (await caller.status())["not_shared_because"]


async def test_a_query_from_one_server_overtakes_the_bulk_of_another(folder):
    settings = {"share": 1, "workers": 1, **sabotaged(folder)}
    async with over_stdio(folder, **settings) as bulk, over_stdio(folder, **settings) as asker:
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


async def test_idle_workers_exit_then_an_engine_without_clients(folder):
    async with over_stdio(folder, share=1, idle_seconds=0.5) as caller:
        await caller.search("a", ["a"])

        async def no_workers():
            return not await caller.workers()

        await eventually(no_workers)
        assert len(engines(folder)) == 1
        assert (await caller.search("b", ["b"]))["result"][0]["score"] == 1
    await eventually(lambda: not processes_of(folder))
    assert not path_in(folder / "cache").exists()


async def test_status_starts_nothing_stop_ends_it_and_a_restart_encodes_nothing(folder):
    assert "not running" in command(folder, "status").stdout
    assert not processes_of(folder)
    async with over_stdio(folder, share=1) as caller:
        first = await caller.search("word3", numbered(500))
        assert "Stopped 1 engine" in command(folder, "stop").stdout
        await eventually(lambda: not engines(folder))
        assert await caller.search("word3", numbered(500)) == first
        status = await caller.status()
        assert (status["encoded"], status["workers"], status["disk"]["hits"]) == (0, [], 501)
        assert command(folder, "clear").returncode == command(folder, "stop", "--all").returncode == 0
        assert await caller.search("word3", numbered(500)) == first
        assert (await caller.status())["encoded"] == 501


async def test_what_a_server_remembers_itself_still_counts_as_the_engines_hits(folder):
    async with over_stdio(folder, share=1) as caller, over_stdio(folder, share=1) as observer:
        first = await caller.search("word3", numbered(50), k=50)
        assert await caller.search("word3", numbered(50), k=50) == first

        async def counted():
            return (await observer.status())["cache"]["hits"] == 51

        await eventually(counted)
        mixed = [*numbered(5, "new"), *numbered(50)[::-2]]
        assert await caller.search("word5", mixed, k=50) == await observer.search("word5", mixed, k=50)


async def test_disk_mb_0_stores_nothing_even_through_an_engine_that_stores(folder):
    async with in_memory(folder, share=1) as first, in_memory(folder, share=1, disk_mb=0) as private:
        await first.search("a", ["a"])
        await private.search("q", paths=[private.write("private.txt", "\n\n".join(numbered(300)))])
        assert ((await private.status())["disk"], (await first.status())["clients"]) == (None, 2)
    command(folder, "stop")
    [stored] = folder.rglob("*.sqlite")
    with closing(sqlite3.connect(stored)) as database:
        assert database.execute("SELECT count(*) FROM entries").fetchone() == (1,)


async def test_an_engine_whose_environment_is_removed_gives_way_and_logs_no_text(folder):
    (folder / "gone").symlink_to(sys.prefix)
    python = folder / "gone" / Path(sys.executable).relative_to(sys.prefix)
    script = (
        "from mcp_local_semantics import Semantics; s = Semantics(); print(s.embed(['private words']).size); input()"
    )
    line, env = [python, "-uc", script], environment(folder, share=1, idle_seconds=1)
    async with await anyio.open_process(line, env=env) as starter, in_memory(folder, share=1) as caller:
        # The starter stays until a second client is in, or the engine would leave.
        await starter.stdout.receive()
        await caller.search("private words", ["private words"])
        first = await caller.status()
        await starter.stdin.send(b"\n")
        assert await starter.wait() == 0
        (folder / "gone").unlink()
        await caller.until(lambda status: not status["workers"])
        await caller.search("new", ["new"])
        assert (await caller.status())["shared"] and (await caller.status())["pid"] != first["pid"]
    log = Path(first["log"]).read_text()
    assert ("giving way" in log, "private" in log) == (True, False)
