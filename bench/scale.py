"""How time and memory grow, with vectors cached: warm search, and the three table tools."""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import anyio
import numpy as np
from mcp import Client
from sklearn.cluster import KMeans

from mcp_local_semantics.server.context import alongside
from mcp_local_semantics.server.index.corpus import Corpus
from mcp_local_semantics.server.index.embedding import Embedding, fill, missing
from mcp_local_semantics.server.runtime import open_runtime
from mcp_local_semantics.server.semantics.kmeans import RESTARTS
from mcp_local_semantics.server.settings import Settings

from .encoder import seconds
from .harness import (
    Texts,
    cache_folder,
    call,
    complete,
    environment,
    megabytes,
    own_servers,
    read_jsonl,
    report,
    server,
    timed,
    write_jsonl,
)
from .speed import QUERY, search


async def warm_search(scratch: Path, size: int) -> dict[str, Any]:
    """The hash encoder fills the cache in seconds, and a warm search does the same work with any encoder."""
    folder, texts = scratch / str(size), Texts().short(size)
    folder.mkdir()
    for start in range(0, size, 50):
        (folder / f"{start}.md").write_text("\n\n".join(text + " and so on." for text in texts[start : start + 50]))
    matrix = np.random.default_rng(0).random((size, 384), np.float32)
    with cache_folder(encoder="hash") as cache:
        async with server(cache, roots=folder, encoder="hash") as client:
            ask = partial(complete, client, "semantic_search", query=QUERY, paths=["."])
            total, runs = (await ask())["total"], list[tuple[float, float]]()
            for _ in range(30):
                runs.append((await timed(ask()), seconds(lambda: matrix @ matrix[0])))
                # This process's BLAS threads spin after a product.
                await anyio.sleep(0.15)
            tool, bare = (1000 * median(column) for column in zip(*runs, strict=True))
            figures = {"search ms": tool, "bare product ms": bare, "allowed ms": 5 * bare + 20}
            return {"passages": total, "files": size // 50, **figures, "server MB": megabytes(own_servers())}


async def watched(client: Client, tool: str, **arguments: Any) -> dict[str, float]:
    """A call's time, the memory that it adds, and the longest wait of small calls made meanwhile."""
    pids, waits = own_servers(), [0.0]
    levels = [megabytes(pids)]

    async def other_caller() -> None:
        while True:
            waits.append(await timed(search(client, [QUERY])))
            for _ in range(20):
                levels.append(megabytes(pids))
                await anyio.sleep(0.01)

    took = await timed(alongside(partial(call, client, tool, **arguments), other_caller))
    return {"s": took, "MB added": max(levels) - levels[0], "longest other wait ms": 1000 * max(waits)}


async def table_tools(cache: Path, scratch: Path, rows: list[dict[str, str]]) -> list[dict[str, Any]]:
    source = {"paths": [write_jsonl(scratch / "rows.jsonl", rows)], "field": "text"}
    async with open_runtime(Settings.from_environment(environment(cache))) as runtime:
        backend = await runtime.backend()
        embedding = Embedding(Corpus.inline([row["text"].strip() for row in rows], backend.splitter), "", "texts")
        await fill(backend.engine, [missing(embedding)], lambda texts, characters: None)
    jobs = {
        "cluster, 20 groups": ("cluster_texts", {"groups": 20}),
        "cluster, groups chosen": ("cluster_texts", {}),
        "classify": ("classify_texts", {"labels": sorted({row["label"] for row in rows})}),
        "compare, with duplicates": ("compare_texts", {"duplicates_above": 0.9}),
    }
    results: list[dict[str, Any]] = []
    for title, (tool, more) in jobs.items():
        # A new server each time, so that reading the file and fetching the vectors count too.
        async with server(cache, roots=scratch) as client:
            await search(client, [QUERY])
            results.append({"texts": len(rows), "job": title, **await watched(client, tool, **source, **more)})
        if "groups" in more:
            took = seconds(partial(KMeans(20, n_init=RESTARTS, random_state=0).fit, embedding.items()[1]))
            results.append({"texts": len(rows), "job": f"scikit-learn KMeans, {RESTARTS} restarts", "s": took})
    return results


async def first_search(data: Path) -> dict[str, Any]:
    with cache_folder() as cache:
        async with server(cache, roots=data) as client:
            query, started = read_jsonl(data / "scifact/queries.jsonl")[1]["text"], time.perf_counter()
            await call(client, "semantic_search", query=query, paths=["scifact/corpus.jsonl"], field="title,text")
            return {"texts": 5183, "job": "first search of SciFact, nothing cached", "s": time.perf_counter() - started}


async def main(data: Path, kept: Path | None) -> None:
    titles = read_jsonl(data / "stackoverflow/test.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        report("warm-search", [await warm_search(Path(scratch), size) for size in (5000, 50_000)])
        with cache_folder(kept) as cache:
            rows = [row for step in (10, 1) for row in await table_tools(cache, Path(scratch), titles[::step])]
    report("scale", [*rows, await first_search(data)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    options = parser.parse_args()
    anyio.run(main, options.data.resolve(), options.cache)
