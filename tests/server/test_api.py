"""The Python names."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import anyio
import numpy as np
import pytest
from engines import inherited

from mcp_local_semantics import AsyncSemantics, Semantics, SemanticsError
from rig import command, environment, eventually, keywords, numbered

CHANGES_NOTHING = """
import csv, gc, logging, os, signal, sys, threading, warnings
import numpy, threadpoolctl

def state():
    threads = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    tuning = csv.field_size_limit(), gc.get_threshold(), gc.isenabled(), gc.get_freeze_count(), sys.getswitchinterval()
    return threads, handlers, tuning, dict(os.environ), list(logging.root.handlers), numpy.geterr()

before = state()
from mcp_local_semantics import Semantics
assert state() == before
semantics = Semantics()
assert semantics.cluster(paths=["t.csv"], groups=2)["total"] == 3
assert state() == before
assert not {"mcp", "pypdfium2", "docx", "onnxruntime", "uvicorn"} & set(sys.modules)
"""


async def test_it_works_inside_a_loop_and_from_threads_and_gives_the_tools_answers(folder, caller):
    texts = numbered(12)
    with Semantics(**keywords(folder)) as semantics, ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda _: semantics.search("word3", documents=texts, k=3), range(12)))
        assert answers == [await caller.search("word3", texts, k=3)] * 12
        assert semantics.compare(texts=tuple(texts)) == await caller.call("compare_texts", texts=texts)
        assert semantics.cluster(iter(texts), groups=2) == await caller.call("cluster_texts", texts=texts, groups=2)
        labelled = await caller.call("classify_texts", texts=texts, labels=["word1", "word2"])
        assert semantics.classify(texts, ["word1", "word2"]) == labelled
        vectors = semantics.embed([*texts, "word " * 2000])
        assert vectors.dtype == np.float32
        assert vectors.shape == (13, 384)
        assert semantics.embed([]).shape == (0, 384)
        assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-6)
        assert len(semantics.classify(numbered(3000), ["a", "b"])["result"]) == 3000


async def test_every_expected_failure_is_one_kind(folder):
    for settings in ({"workers": 0}, {"nonsense": 1}):
        with pytest.raises(SemanticsError, match=next(iter(settings))):
            Semantics(**settings)
    with pytest.raises(SemanticsError, match="not open"):
        await AsyncSemantics(**keywords(folder)).embed(["a"])
    with pytest.raises(SemanticsError, match="`k` is 0"):
        async with AsyncSemantics(**keywords(folder)) as semantics:
            await semantics.search("q", ["a"], k=0)
    with Semantics(**keywords(folder)) as semantics:
        for call in (lambda: semantics.embed("one"), lambda: semantics.search("q", paths=[folder / "absent"])):
            with pytest.raises(SemanticsError):
                call()


@pytest.mark.slow
def test_it_changes_nothing_in_the_process_and_a_script_ends_without_closing_it(folder):
    env = environment(folder)
    (folder / "t.csv").write_text(f"id,body\n1,apple pie\n2,apple tart\n3,{'drill bit ' * 20_000}\n")
    subprocess.run([sys.executable, "-c", CHANGES_NOTHING], env=env, cwd=folder, check=True, timeout=90)


@pytest.mark.slow
def test_it_shares_the_engine_and_returns_what_the_command_prints(folder):
    settings = keywords(folder, share=1)
    path = folder / "a.txt"
    path.write_text("\n".join(numbered(30)))
    printed = command(folder, "cluster", str(path), "--format", "json", share=1).stdout
    with Semantics(**settings) as semantics:
        encoded = semantics.status()["encoded"]
        assert semantics.cluster(paths=[path]) == json.loads(printed)
        assert semantics.status()["encoded"] == encoded >= 30
        assert semantics.status()["shared"]


@pytest.mark.parametrize("share", [0, 1])
async def test_closing_it_ends_a_running_call_with_an_error(folder, share):
    async def held(semantics):
        with pytest.raises(SemanticsError, match="closed during this call"):
            await semantics.embed(["!hold"])

    with inherited(folder):
        async with anyio.create_task_group() as group, AsyncSemantics(**keywords(folder, share=share)) as semantics:
            assert (await semantics.embed(iter([]))).shape == (0, 384)
            group.start_soon(held, semantics)
            await eventually((folder / "holding").exists)


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_one_that_came_through_a_fork_says_so(folder):
    script = """
import os
from mcp_local_semantics import Semantics
semantics = Semantics()
semantics.embed(["a"])
if os.fork():
    os.wait()
print(len(semantics.embed(["b"])))
"""
    ran = subprocess.run([sys.executable, "-c", script], env=environment(folder), capture_output=True, timeout=90)
    assert ran.stdout.strip() == b"1"
    assert b"Make a new one in this process" in ran.stderr


@pytest.mark.skipif(sys.platform != "win32", reason="only there does a kind of loop lack subprocesses")
def test_it_works_under_the_event_loop_of_a_windows_notebook(folder):
    script = """
import asyncio
from mcp_local_semantics import Semantics

asyncio.set_event_loop_policy(asyncio.WindowsSelectorEventLoopPolicy())

async def cell():
    with Semantics() as semantics:
        print(semantics.embed(["a"]).shape)

asyncio.run(cell())
"""
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment(folder), timeout=90)
    assert printed.strip() == b"(1, 384)"
