"""Input at each limit works, and input past it is refused, in a server whose memory is capped."""

import json
import os
import sys

import psutil
import pytest
from engines import inherited

from mcp_local_semantics.server import limits
from mcp_local_semantics.server.maths import pairs
from mcp_local_semantics.server.mcp.stdio import MAX_LINE_BYTES
from rig import RawServer, command, eventually, in_memory, numbered, over_stdio, sabotaged

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs setrlimit")]


@pytest.fixture
async def capped(folder):
    (folder / "memory-cap").touch()
    async with over_stdio(folder, disk_mb=0, **sabotaged(folder)) as caller:
        yield caller
        assert (await caller.search("alive", ["alive"]))["result"][0]["score"] == 1


async def test_inline_limits(capped):
    assert (await capped.search("q", numbered(10_000)))["total"] == 10_000
    assert "limit of 10,000" in await capped.error("semantic_search", query="q", documents=numbered(10_001))
    huge = "word " * ((limits.INLINE_BYTES - 20) // 5) + "needle"
    assert "needle" in (await capped.search("needle", [huge]))["result"][0]["text"]
    assert "8 MB" in await capped.error("semantic_search", query="needle", documents=[huge + "x" * 30])
    assert "8 MB" in await capped.error("semantic_search", query="needle", documents=["é" * (5 << 20)])
    answer = await capped.call("classify_texts", texts=["label number7"], labels=numbered(1000, "label"))
    assert answer["result"][0]["label"].startswith("label number7 ")
    assert "only the 100 largest of 1,000" in answer["note"]
    assert "limit of 1,000" in await capped.error("classify_texts", texts=["a"], labels=numbered(1001))


async def test_item_limit(capped):
    lines = "".join(f"line {n % 1000}\n" for n in range(limits.ITEMS))
    answer = await capped.search("line 7", paths=[capped.write("at.txt", lines)], split="lines")
    assert (answer["total"], answer["result"][0]["line"]) == (200_000, 8)
    assert "more than 200,000 items" in await capped.error(
        "cluster_texts", paths=[capped.write("past.txt", lines + "x")]
    )


async def test_a_comparison_that_this_cpu_cannot_finish_is_refused_before_it_is_embedded(caller, monkeypatch):
    monkeypatch.setattr(pairs, "seconds_to_compare", lambda count: count / 1e6)
    path, before = caller.write("many.txt", "\n".join(numbered(30_000))), (await caller.status())["encoded"]
    assert "cannot fit the 45 s limit" in await caller.error("compare_texts", paths=[path])
    assert (await caller.status())["encoded"] == before


async def test_one_huge_line(capped):
    capped.write("line.log", "word " * (40 << 20))
    assert "more than 200,000 passages" in await capped.error("semantic_search", query="q", paths=["line.log"])
    capped.write("line.log", b"x" * (limits.FILE_BYTES + 1))
    assert "more than 256 MB" in await capped.error("semantic_search", query="q", paths=["line.log"])
    (capped.root / "line.log").unlink()


async def test_a_large_binary_file_does_not_count(capped):
    with (capped.root / "disk.img").open("wb") as file:
        file.truncate(2 * limits.FILE_BYTES)
    capped.write("note.txt", "hello")
    assert "1 binary" in (await capped.search("hello", paths=["."]))["note"]


async def test_deeply_nested_json(capped):
    deep = "[" * 100_000 + "]" * 100_000
    answer = await capped.search(
        "fine", paths=[capped.write("deep.jsonl", f'{{"text": "fine"}}\n{{"text": {deep}}}\n')]
    )
    assert "1 broken row, at line 2" in answer["note"]
    assert "broken row" in await capped.error("cluster_texts", paths=[capped.write("deep.json", deep)])
    assert "array of strings" in await capped.error("cluster_texts", texts=deep)


async def test_a_folder_with_too_many_files(caller, monkeypatch):
    monkeypatch.setattr(limits, "ITEMS", 20)
    for number in range(21):
        caller.write(f"crowd/{number}.txt", "text")
    assert "more than 20 files" in await caller.error("cluster_texts", paths=["crowd"])


def test_messages_that_the_sdk_would_choke_on(folder):
    (folder / "memory-cap").touch()
    with RawServer(folder, **sabotaged(folder)) as server:
        params = json.dumps({"name": "compare_texts", "arguments": {"texts": ["x" * (MAX_LINE_BYTES + (1 << 20))]}})
        for line in (
            f'{{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{params}}}',
            f'{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":7}}',
        ):
            server.send(line.encode())
            reply = server.receive()
            assert (reply["id"], reply["result"]["isError"]) == (7, True)
            assert "pass `paths`" in reply["result"]["content"][0]["text"]
        server.send(b'{"jsonrpc":"2.0","id":8,"method":"tools/call","params":' + b"[" * 100_000 + b"]" * 100_000 + b"}")
        assert "error" in server.receive()
        assert server.call("compare_texts", texts=["a", "a"])["structuredContent"]["most_similar"]["score"] == 1


async def test_work_that_outlasts_a_call_goes_on_and_becomes_complete(folder, monkeypatch):
    arguments = {"texts": [*numbered(600), "!hold " + "long " * 300], "labels": ["word1", "word2"]}
    with inherited(folder):
        async with in_memory(folder, cache_mb=0, disk_mb=0) as caller:

            async def is_well_under_way():
                with monkeypatch.context() as patch:
                    patch.setattr(limits, "CALL_SECONDS", 1.0)
                    answer = (await caller.result("classify_texts", **arguments)).structured_content
                return answer and answer.get("counts") and answer

            answer = await eventually(is_well_under_way)
            assert answer["complete"] is False
            assert f"the {sum(answer['counts'].values())} of 601 items" in answer["note"]
            (folder / "release").touch()
            await caller.until(lambda status: status["encoded"] >= 604 and not status["queued"])
            answer = await caller.call("classify_texts", **arguments)
            assert (answer["complete"], sum(answer["counts"].values())) == (True, 601)


async def test_a_large_hybrid_search_answers_early_and_goes_on_modestly_until_stop(folder):
    (folder / "no-patience").touch()
    async with over_stdio(folder, share=1, cache_mb=0.1, disk_mb=0, **sabotaged(folder)) as caller:
        lines = numbered(20_000, "!slow")
        arguments = {"paths": [caller.write("big.txt", "\n".join(lines))], "split": "lines", "match": "hybrid"}
        reports = []

        async def on_progress(progress, total, message):
            reports.append(progress)

        async def has_modest_thread():
            threads = [thread.id for pid in await caller.workers() for thread in psutil.Process(pid).threads()]
            return sys.platform != "linux" or any(os.getpriority(os.PRIO_PROCESS, own) > os.nice(0) for own in threads)

        result = await caller.client.call_tool(
            "semantic_search", {"query": "number4321", **arguments}, None, on_progress
        )
        early = result.structured_content
        assert (early["complete"], early["result"][0]["line"]) == (False, 4322)
        assert "best keyword matches first" in early["note"]
        assert reports == sorted(set(reports)) != []
        await eventually(has_modest_thread)
        asked = (await caller.status())["cache"]["misses"]
        await caller.search("number4321", **arguments)
        assert (await caller.status())["cache"]["misses"] < asked + 200
        assert "Stopped 1" in command(folder, "stop").stdout
        assert not (await caller.status())["running"]
        (folder / "release").touch()

        async def is_complete():
            final = await caller.search("number4321", **arguments)
            return final["complete"] and final

        assert (await eventually(is_complete))["result"][0] == early["result"][0]
