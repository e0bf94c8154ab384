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
    texts, draw = Texts(), random.Random(0)
    known, latencies = texts.short(300), list[float]()
    with cache_folder() as cache:
        async with server(cache, workers=workers) as client:
            await search(client, known)
            before, deadline = await status(client), time.monotonic() + options.seconds

            async def caller() -> None:
                while time.monotonic() < deadline and len(latencies) < _MAX_CALLS:
                    cached = sum(draw.random() < options.cached for _ in range(options.texts))
                    documents = [*draw.sample(known, cached), *texts.short(options.texts - cached)]
                    latencies.append(await timed(search(client, documents)))

            seconds = await timed(together([caller] * options.callers))
            after = await status(client)
            memory = megabytes([*own_servers(), *engine_pids(after)])
    hits, misses = (after["cache"][name] - before["cache"][name] for name in ("hits", "misses"))
    sizes = [int(size) for size in (Counter(after["batch_sizes"]) - Counter(before["batch_sizes"])).elements()] or [0]
    return {
        "workers": workers,
        "calls/s": len(latencies) / seconds,
        "texts/s": len(latencies) * options.texts / seconds,
        **{f"p{share} ms": float(np.percentile(latencies, share)) * 1000 for share in (50, 95, 99)},
        "hit rate": hits / (hits + misses),
        "mean batch": float(np.mean(sizes)),
        "largest batch": max(sizes),
        "MB resident": memory,
    }


def plot(rows: list[dict[str, Any]], callers: int) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.4), layout="constrained")
    figure.suptitle(f"{callers} callers on {cpu_name()}")
    panels = (["texts/s"], ["p50 ms", "p95 ms", "p99 ms"], ["MB resident"])
    for axes, columns in zip(figure.subplots(1, 3), panels, strict=True):
        for column in columns:
            axes.plot([row["workers"] for row in rows], [row[column] for row in rows], marker="o", label=column)
        axes.set(xlabel="workers", xticks=[row["workers"] for row in rows], ylim=(0, 1.1 * axes.get_ylim()[1]))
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
