"""Encoders elsewhere: two on Ray against the local pool, and how many simulated ones the front end can feed."""

import argparse
import os
from pathlib import Path
from statistics import median
from typing import Any

import anyio
import psutil

from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.workers.backends import BACKENDS
from mcp_local_semantics.workers.models.spec import DEFAULT_MODEL, Model, Wanted
from mcp_local_semantics.workers.taker import Work

from .harness import Texts, cache_folder, report, server, status, timed
from .speed import one_call

TEXTS_A_SECOND = 300
"""Of a simulated encoder: about one core without VNNI."""


def describe(wanted: Wanted, *, fetch: bool) -> Model:
    return Model(DEFAULT_MODEL, "simulated", "float32", 256)


class Taker:
    """Encoders that only wait."""

    def __init__(self, model: Model, size: int, cache_dir: Path, idle_seconds: float) -> None:
        self._size = size

    def describe(self) -> list[dict[str, Any]]:
        return []

    async def run(self, work: Work) -> None:
        async def encoder() -> None:
            while True:
                await work.wait_for_work()
                batch = work.take(1)
                await anyio.sleep(len(batch) / TEXTS_A_SECOND)
                work.finish(batch, [bytes(bytearray(4 * 384)) for _ in batch])

        async with anyio.create_task_group() as group:
            for _ in range(self._size):
                group.start_soon(encoder)


async def simulated() -> list[dict[str, Any]]:
    BACKENDS["simulated"] = BACKENDS["ray"]._replace(module=__name__)
    known, rows = Texts().short(20_000), list[dict[str, Any]]()
    for encoders in (8, 32, 64, 128, 256):
        with cache_folder(encoder="hash") as cache:
            async with AsyncSemantics(encoder="simulated", workers=encoders, share=False, cache_dir=cache) as semantics:
                texts = [f"{n} {known[n % len(known)]}" for n in range(min(encoders * 1500, 200_000))]
                rate = len(texts) / await timed(semantics.embed(texts))
        rows.append({"encoders": encoders, "texts/s": rate, "kept busy": rate / (encoders * TEXTS_A_SECOND)})
    return rows


async def through_ray() -> list[dict[str, Any]]:
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=os.urandom(16).hex())
    # Otherwise Ray takes 127.0.0.1 to mean the address by which other computers reach this one.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    from ray.cluster_utils import Cluster

    node, texts = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}, Texts()
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        cluster.add_node(**node)
        os.environ["RAY_ADDRESS"] = cluster.address
        with cache_folder() as cache:
            async with server(cache, encoder="ray", workers=2) as ray, server(cache, workers=2) as pool:
                while len((await status(ray))["workers"]) < 2:
                    await one_call(ray, texts.short(100))
                [driver] = psutil.Process((await status(ray))["pid"]).children()
                before, batches = sum(driver.cpu_times()[:2]), (await status(ray))["batches"]
                runs = [[await one_call(own, texts.short(3000)) for own in (pool, ray)] for _ in range(5)]
                cost = (sum(driver.cpu_times()[:2]) - before) / ((await status(ray))["batches"] - batches)
    finally:
        cluster.shutdown()
    return [
        {
            "Ray's throughput over the pool's": median(a / b for a, b in runs),
            "driver's CPU for a batch, ms": 1000 * cost,
        }
    ]


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    report("ray", anyio.run(through_ray))
    report("simulated", anyio.run(simulated))
