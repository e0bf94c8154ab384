"""`ENCODER=ray`, on a real cluster of two nodes on loopback."""

import importlib.util
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, replace

import anyio
import psutil
import pytest

from mcp_local_semantics import AsyncSemantics, SemanticsError
from mcp_local_semantics.workers import VERSION
from mcp_local_semantics.workers.backends import describe
from mcp_local_semantics.workers.cluster import actor
from mcp_local_semantics.workers.models.spec import DEFAULT_MODEL, Wanted
from rig import environment, eventually, keywords, numbered

pytestmark = [pytest.mark.model, pytest.mark.skipif(sys.platform != "linux", reason="Ray's clusters need Linux")]

CLUSTER = """
import sys
from ray.cluster_utils import Cluster
node = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
second = cluster.add_node(**node)
print("address", cluster.address, flush=True)
sys.stdin.readline()
cluster.remove_node(second, allow_graceful=False)
print("removed", flush=True)
sys.stdin.read()
"""
# With a token of its own, Ray writes none to the home folder.
QUIET = {
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": "for-tests",
    "RAY_USAGE_STATS_ENABLED": 0,
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": 0,
}


@pytest.fixture
def cluster(folder, monkeypatch):
    line, pipe = [sys.executable, "-c", CLUSTER], subprocess.PIPE
    with subprocess.Popen(line, stdin=pipe, stdout=pipe, env=environment(folder, **QUIET), text=True) as process:
        address = next(line for line in process.stdout if line.startswith("address")).split()[1]
        for name, value in (QUIET | {"RAY_ADDRESS": address}).items():
            monkeypatch.setenv(name, str(value))
        yield process
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        process.kill()


async def test_a_node_that_dies_in_the_middle_of_a_job_changes_nothing(folder, cluster):
    texts = numbered(1200)
    async with AsyncSemantics(**keywords(folder, encoder="auto", disk_mb=0)) as local:
        calm = await local.embed(texts)
    async with AsyncSemantics(**keywords(folder, encoder="ray", disk_mb=0)) as semantics:

        async def has(condition):
            return condition(await semantics.status())

        async def kill_a_node():
            await eventually(lambda: has(lambda status: status["queued"]))
            cluster.stdin.write("\n")
            cluster.stdin.flush()
            await anyio.to_thread.run_sync(next, (line for line in cluster.stdout if line.startswith("removed")))
            for own, node in nodes.items():
                with suppress(psutil.NoSuchProcess):
                    own.resume() if node.is_running() else own.kill()

        await semantics.embed(["start"])
        await eventually(lambda: has(lambda status: len(status["workers"]) == 2))
        actors = [psutil.Process(worker["pid"]) for worker in (await semantics.status())["workers"]]
        nodes = {own: own.parent() for own in actors}
        # Both hold their batches until the node is gone, however fast the CPU is.
        for own in actors:
            own.suspend()
        async with anyio.create_task_group() as group:
            group.start_soon(kill_a_node)
            assert (await semantics.embed(texts) == calm).all()
        assert len((await semantics.status())["workers"]) == 1


def test_a_node_whose_vectors_would_differ_refuses(folder, monkeypatch):
    monkeypatch.setenv("MCP_SEMANTICS_CACHE_DIR", str(folder))
    native, onnx = (describe(Wanted(DEFAULT_MODEL, "ray", precision, "auto")) for precision in ("auto", "float32"))
    assert native.fingerprint == describe(Wanted(DEFAULT_MODEL)).fingerprint

    def failure(model, release=VERSION):
        return actor.Actor(asdict(model), release).ready()[0].get("error", "")

    monkeypatch.setattr(actor, "cpu_features", lambda: {"another CPU"})
    assert failure(native) == ""
    assert "Its CPU or its onnx differs" in failure(onnx)
    assert "Its files of" in failure(replace(native, digest="other"))
    assert "Install the same one" in failure(native, "0.0.1")


async def test_a_missing_extra_names_itself(folder, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    async with AsyncSemantics(**keywords(folder, encoder="ray")) as semantics:
        with pytest.raises(SemanticsError, match=r"mcp-local-semantics\[ray\]"):
            await semantics.embed(["a"])
