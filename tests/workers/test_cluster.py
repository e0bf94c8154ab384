"""`ENCODER=ray`, on a real cluster of two nodes on loopback."""

import importlib.util
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, replace

import anyio
import psutil
import pytest
from engines import embed, engine_in

from mcp_local_semantics import AsyncSemantics, SemanticsError
from mcp_local_semantics.errors import ModelError
from mcp_local_semantics.workers import VERSION
from mcp_local_semantics.workers.backends import as_bytes, describe, load_encoder
from mcp_local_semantics.workers.cluster import actor
from mcp_local_semantics.workers.models.catalogue import ENGLISH, RERANKER, RETRIEVAL
from mcp_local_semantics.workers.models.pairs import pair_text
from mcp_local_semantics.workers.models.spec import Wanted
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
    line = [sys.executable, "-c", CLUSTER]
    pipe = subprocess.PIPE
    with subprocess.Popen(line, stdin=pipe, stdout=pipe, env=environment(folder, **QUIET), text=True) as process:
        address = next(line for line in process.stdout if line.startswith("address")).split()[1]
        for name, value in (QUIET | {"RAY_ADDRESS": address}).items():
            monkeypatch.setenv(name, str(value))
        yield process
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        process.kill()


def remove_second_node(cluster):
    cluster.stdin.write("\n")
    cluster.stdin.flush()
    next(line for line in cluster.stdout if line.startswith("removed"))


async def test_models_share_the_actors_and_a_node_that_dies_in_the_middle_of_a_job_changes_nothing(folder, cluster):
    texts = {
        ENGLISH.name: numbered(1200),
        RERANKER.name: [pair_text("a question", text) for text in numbered(100)],
        RETRIEVAL.name: numbered(100),
        "hash": numbered(100),
    }
    models = {name: describe(Wanted(name, "ray", address=os.environ["RAY_ADDRESS"], centred=True)) for name in texts}
    calm = {}
    for name, model in models.items():
        encoder = load_encoder(replace(model, encoder=model.runs_on), folder / "cache")
        calm[name] = as_bytes(encoder.encode(texts[name]))

    async def is_as_calm(name):
        vectors = await embed(engine, models[name], texts[name])
        assert vectors.tobytes() == calm[name]

    async def has_two_actors():
        status = await engine.status()
        return len(status["workers"]) == 2 and status["workers"]

    async def has_queue():
        return (await engine.status())["queued"]

    async with engine_in(folder, models[ENGLISH.name], disk_mb=0) as engine:
        with pytest.raises(ModelError, match=r"cannot run .* on the node .* Its files of"):
            await embed(engine, replace(models[RERANKER.name], digest="other"), ["start"])
        actors = [psutil.Process(worker["pid"]) for worker in await eventually(has_two_actors)]
        nodes = {process: process.parent() for process in actors}
        # Both hold their batches until the node is gone, however fast the CPU is.
        for process in actors:
            process.suspend()
        async with anyio.create_task_group() as group:
            for name in models:
                group.start_soon(is_as_calm, name)
            await eventually(has_queue)
            await anyio.to_thread.run_sync(remove_second_node, cluster)
            for process, node in nodes.items():
                with suppress(psutil.NoSuchProcess):
                    if node.is_running():
                        process.resume()
                    else:
                        process.kill()
        assert len((await engine.status())["workers"]) == 1


def test_a_node_whose_vectors_would_differ_refuses(folder, monkeypatch):
    monkeypatch.setenv("MCP_SEMANTICS_CACHE_DIR", str(folder))
    native = describe(Wanted(ENGLISH.name, "ray", address="auto"))
    onnx = describe(Wanted(ENGLISH.name, "ray", "float32", "auto"))
    assert native.fingerprint == describe(Wanted(ENGLISH.name)).fingerprint

    def failure(model, release=VERSION):
        reply, _ = actor.Actor(release).encode(asdict(model), ["text"])
        return reply.get("unfit", "")

    monkeypatch.setattr(actor, "cpu_features", lambda: {"another CPU"})
    assert failure(native) == ""
    assert "Its CPU or its onnx differs" in failure(onnx)
    assert "Its files of" in failure(replace(native, digest="other"))
    assert "Install the same one" in failure(native, "0.0.1")
    assert "unfit" in actor.Actor("0.0.1").ready()[0]


async def test_a_missing_extra_names_itself(folder, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    async with AsyncSemantics(**keywords(folder, encoder="ray")) as semantics:
        with pytest.raises(SemanticsError, match=r"mcp-local-semantics\[ray\]"):
            await semantics.embed(["a"])


MISMATCH = """
def init(address, **options):
    raise RuntimeError(
        "Version mismatch: The cluster was started with:\\n    Ray: 2.40.0\\n    Python: 3.11.7\\n"
        "This process on node 127.0.0.1 was started with:\\n    Ray: 2.41.0\\n    Python: 3.12.1\\n"
    )
"""


async def test_a_mismatch_names_both_versions_and_says_that_this_computer_must_be_a_node(folder, monkeypatch):
    (folder / "ray.py").write_text(MISMATCH)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    async with AsyncSemantics(**keywords(folder, encoder="ray", model="hash")) as semantics:
        with pytest.raises(SemanticsError, match=r"Ray: 2\.40\.0 .* Python: 3\.12\.1.* this computer is a node"):
            await semantics.embed(["a"])
