"""The server over real standard streams."""

import os
import subprocess
import sys

import anyio
import psutil
import pytest
from mcp import types

from rig import SERVER, RawServer, environment, eventually, numbered, over_stdio, sabotaged

pytestmark = pytest.mark.slow


def is_pinned(worker):
    return sorted(os.sched_getaffinity(worker["pid"])) == worker["cores"]


async def test_workers_start_at_the_first_miss_each_on_its_own_core(folder):
    (folder / "numpy.py").write_text("raise SystemExit('imported from the working folder')")
    with RawServer(folder, PYTHONSAFEPATH=1) as server:
        assert len(server.request("tools/list", {})["tools"]) == 4
        assert server.status()["workers"] == []
        assert psutil.Process(server.process.pid).children() == []
        assert server.call("compare_texts", texts=["a", "b"])["structuredContent"]["complete"]
        workers = server.status()["workers"]
        assert len(workers) == 2
        if sys.platform == "linux":
            await eventually(lambda: all(map(is_pinned, workers)))
            assert len({worker["cores"][0] for worker in workers}) == min(2, len(os.sched_getaffinity(0)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_lone_surrogates_and_nan_in_either_direction(folder):
    with RawServer(folder) as server:
        (folder / "root" / os.fsdecode(b"caf\xe9.txt")).write_text("coffee")
        hit = server.call("semantic_search", query="coffee", paths=["."])["structuredContent"]["result"][0]
        assert hit["path"] == "caf\ufffd.txt"
        documents = ["a \ud800 b", "😀", "\\ud800", "\udc00"]
        answer = server.call("classify_texts", texts=documents, labels=["x\udfff", "y"])["structuredContent"]
        assert [row["text"] for row in answer["result"]] == ["a \ufffd b", "😀", "\\ud800", "\ufffd"]
        result = server.call("semantic_search", query="a", documents=["a"], diversity=float("nan"))
        assert "Give a number from 0 to 1" in result["content"][0]["text"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_clients_roots_are_used_in_either_protocol(folder, mode):
    offered = folder / "my project"
    offered.mkdir()
    (offered / "a.txt").write_text("hello")

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=offered.as_uri())])

    async with over_stdio(folder, {"mode": mode, "list_roots_callback": list_roots}, roots="") as caller:
        answer = await caller.search("hello", paths=["."], match="keywords")
    assert answer["result"][0]["path"] == "a.txt"


async def test_a_server_started_in_the_top_folder_reads_nothing(folder):
    async with over_stdio(folder, cwd=folder.anchor, roots="") as caller:
        assert "MCP_SEMANTICS_ROOTS" in await caller.error("semantic_search", query="q", paths=[str(folder)])


@pytest.mark.skipif(sys.platform == "win32", reason="the sabotage needs POSIX")
async def test_a_cached_call_does_not_wait_for_a_busy_worker(folder):
    async with over_stdio(folder, workers=1, **sabotaged(folder)) as caller, anyio.create_task_group() as group:
        first = await caller.search("word3", numbered(20))
        group.start_soon(caller.search, "q", ["!hold"])
        await eventually((folder / "holding").exists)
        assert await caller.search("word3", numbered(20)) == first
        (folder / "release").touch()


def test_a_bad_setting_stops_the_start_with_one_line(folder):
    outcome = subprocess.run(
        SERVER, env=environment(folder, workers="many"), capture_output=True, text=True, check=False
    )
    assert outcome.returncode == 2
    assert outcome.stdout == ""
    assert outcome.stderr.count("\n") == 1
    assert "MCP_SEMANTICS_WORKERS" in outcome.stderr
