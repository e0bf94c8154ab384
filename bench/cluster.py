"""Encoders elsewhere: two on Ray against the local pool, and how many simulated ones the front end can feed."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import anyio
import psutil
from mcp import Client

from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.workers.backends import BACKENDS
from mcp_local_semantics.workers.executor import Work, WorkerStatus
from mcp_local_semantics.workers.models.spec import DEFAULT_MODEL, Model, Wanted

from .harness import Texts, cache_folder, report, server, status, timed
from .pool import rate_through_mcp

Row = dict[str, object]

TEXTS_A_SECOND = 300
"""The rate of a simulated encoder: about one core without VNNI."""

_VECTOR_BYTES = 4 * 384
_SECONDS_OF_WORK = 5
_MOST_TEXTS = 200_000
_ROUNDS = 5
_TEXTS_OF_A_ROUND = 3000
_NODE = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}


def describe(wanted: Wanted, *, fetch: bool) -> Model:
    return Model(DEFAULT_MODEL, "simulated", "float32", 256)


class Executor:
    """Encoders that only wait."""

    def __init__(self, model: Model, size: int, cache_dir: Path, idle_seconds: float) -> None:
        self._size = size

    def describe(self) -> list[WorkerStatus]:
        return []

    async def run(self, work: Work) -> None:
        async with anyio.create_task_group() as group:
            for _ in range(self._size):
                group.start_soon(self._keep_encoding, work)

    async def _keep_encoding(self, work: Work) -> None:
        while True:
            await work.wait_for_work()
            batch = work.take(idle_workers=1)
            await anyio.sleep(len(batch.texts) / TEXTS_A_SECOND)
            work.finish(batch, [bytes(_VECTOR_BYTES) for _ in batch.texts])


async def simulated() -> list[Row]:
    BACKENDS["simulated"] = BACKENDS["ray"]._replace(module=__name__)
    sentences = Texts().short(20_000)
    rows: list[Row] = []
    for encoders in (8, 32, 64, 128, 256):
        full_rate = encoders * TEXTS_A_SECOND
        count = min(full_rate * _SECONDS_OF_WORK, _MOST_TEXTS)
        texts = [f"{number} {sentences[number % len(sentences)]}" for number in range(count)]
        with cache_folder(encoder="hash") as cache:
            async with AsyncSemantics(encoder="simulated", workers=encoders, share=False, cache_dir=cache) as semantics:
                rate = count / await timed(semantics.embed(texts))
        rows.append({"encoders": encoders, "texts/s": rate, "kept busy": rate / full_rate})
    return rows


@contextmanager
def two_nodes() -> Iterator[Any]:
    """A Ray cluster on loopback, which RAY_ADDRESS then names. It gives Ray's `Cluster`."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_AUTH_MODE"] = "token"
    os.environ["RAY_AUTH_TOKEN"] = os.urandom(16).hex()
    # Otherwise Ray takes 127.0.0.1 to mean the address by which other computers reach this one.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    from ray.cluster_utils import Cluster

    cluster = Cluster(initialize_head=True, head_node_args=_NODE | {"include_dashboard": False})
    try:
        cluster.add_node(**_NODE)
        os.environ["RAY_ADDRESS"] = cluster.address
        yield cluster
    finally:
        cluster.shutdown()


async def through_ray() -> list[Row]:
    with two_nodes(), cache_folder(model=DEFAULT_MODEL) as cache:
        async with server(cache, encoder="ray", workers=2) as ray, server(cache, workers=2) as pool:
            return [await ray_against_pool(ray, pool)]


async def ray_against_pool(ray: Client, pool: Client) -> Row:
    texts = Texts()
    await rate_through_mcp(pool, texts.short(100))
    before = await status(ray)
    while len(before["workers"]) < 2:
        await rate_through_mcp(ray, texts.short(100))
        before = await status(ray)
    [driver] = psutil.Process(before["pid"]).children()
    seconds_before = cpu_seconds(driver)
    shares: list[float] = []
    for _ in range(_ROUNDS):
        pools_rate = await rate_through_mcp(pool, texts.short(_TEXTS_OF_A_ROUND))
        rays_rate = await rate_through_mcp(ray, texts.short(_TEXTS_OF_A_ROUND))
        shares.append(rays_rate / pools_rate)
    after = await status(ray)
    batches = after["batches"] - before["batches"]
    seconds = cpu_seconds(driver) - seconds_before
    return {
        "Ray's throughput over the pool's": median(shares),
        "driver's CPU for a batch, ms": 1000 * seconds / batches,
        "for a text, µs": 1e6 * seconds / (_ROUNDS * _TEXTS_OF_A_ROUND),
    }


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("ray", "simulated"))
    only = parser.parse_args().only
    if only != "simulated":
        report("ray", anyio.run(through_ray))
    if only != "ray":
        report("simulated", anyio.run(simulated))


if __name__ == "__main__":
    main()
