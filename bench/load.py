"""The load test: concurrent callers through real MCP, for each worker count. Every mode stops by itself."""

import argparse
import random
import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import anyio
import numpy as np
from mcp import Client

from mcp_local_semantics.workers.cores import default_workers

from . import sharing, soak
from .harness import (
    OUT,
    Texts,
    cache_folder,
    cpu_name,
    engine_pids,
    megabytes,
    own_servers,
    report,
    server,
    status,
    timed,
    together,
)
from .speed import search

_MAX_CALLS = 5000


async def measure(workers: int, options: argparse.Namespace) -> dict[str, Any]:
    texts = Texts()
    chance = random.Random(0)
    seen = texts.short(300)
    latencies: list[float] = []

    async def keep_calling(client: Client, deadline: float) -> None:
        while time.monotonic() < deadline and len(latencies) < _MAX_CALLS:
            cached = sum(chance.random() < options.cached for _ in range(options.texts))
            documents = chance.sample(seen, cached) + texts.short(options.texts - cached)
            latencies.append(await timed(search(client, documents)))

    with cache_folder() as cache:
        async with server(cache, workers=workers) as client:
            await search(client, seen)
            before = await status(client)
            caller = partial(keep_calling, client, time.monotonic() + options.seconds)
            seconds = await timed(together(caller for _ in range(options.callers)))
            after = await status(client)
            memory = megabytes(own_servers() + engine_pids(after))
    calls_a_second = len(latencies) / seconds
    row = {"workers": workers, "calls/s": calls_a_second, "texts/s": calls_a_second * options.texts}
    for percent in (50, 95, 99):
        row[f"p{percent} ms"] = 1000 * float(np.percentile(latencies, percent))
    return row | engine_figures(before, after) | {"MB resident": memory}


def engine_figures(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """What the engine did between two readings of its status."""
    hits = after["cache"]["hits"] - before["cache"]["hits"]
    misses = after["cache"]["misses"] - before["cache"]["misses"]
    batches = Counter(after["batch_sizes"]) - Counter(before["batch_sizes"])
    sizes = [int(size) for size in batches.elements()] or [0]
    return {"hit rate": hits / (hits + misses), "mean batch": float(np.mean(sizes)), "largest batch": max(sizes)}


def plot(rows: list[dict[str, Any]], callers: int) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.4), layout="constrained")
    figure.suptitle(f"{callers} callers on {cpu_name()}")
    workers = [row["workers"] for row in rows]
    panels = (["texts/s"], ["p50 ms", "p95 ms", "p99 ms"], ["MB resident"])
    for axes, columns in zip(figure.subplots(1, 3), panels, strict=True):
        for column in columns:
            values = [row[column] for row in rows]
            axes.plot(workers, values, marker="o", label=column)
        _, top = axes.get_ylim()
        axes.set(xlabel="workers", xticks=workers, ylim=(0, 1.1 * top))
        axes.legend()
    figure.savefig(OUT / "load.png", dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--callers", type=int, default=8)
    parser.add_argument("--workers", type=int, nargs="+", default=list(range(1, default_workers() + 1)))
    parser.add_argument("--texts", type=int, default=25, help="in each call, at most 300")
    parser.add_argument("--cached", type=float, default=0.5, help="the share of texts that were seen before")
    parser.add_argument("--seconds", type=float, default=10, help="for each worker count")
    parser.add_argument("--sharing", action="store_true", help="8 servers with one engine, against 8 with their own")
    parser.add_argument("--data", type=Path, help="with --sharing: the evaluation sets, for the restart on SciFact")
    parser.add_argument("--cache", type=Path, help="with --data: a cache folder that has seen SciFact before")
    parser.add_argument("--soak", type=float, nargs="?", const=600, metavar="SECONDS", help="kills and cancellations")
    parser.add_argument(
        "--http", action="store_true", help="with --soak: 64 HTTP clients, which cancel by disconnecting"
    )
    options = parser.parse_args()
    if options.soak:
        anyio.run(soak.run, options.soak, options.http)
    elif options.sharing:
        anyio.run(sharing.run, options.data, options.cache)
    else:
        rows = [anyio.run(partial(measure, workers, options)) for workers in options.workers]
        report("load", rows)
        plot(rows, options.callers)


if __name__ == "__main__":
    main()
