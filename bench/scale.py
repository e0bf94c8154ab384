"""How the table tools' time and memory grow, with their vectors in the engine and a new server for each job."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import anyio
from mcp import Client

from mcp_local_semantics.server.tasks import companions

from .harness import (
    cache_folder,
    call,
    complete,
    memory_levels,
    own_servers,
    read_jsonl,
    report,
    server,
    timed,
    write_jsonl,
)
from .speed import QUERY, search

_KNOWN = 200


async def watched(client: Client, tool: str, **arguments: Any) -> dict[str, float]:
    """A call's time, the server's memory, and the longest wait of small calls made meanwhile."""
    waits = [0.0]

    async def other_caller() -> None:
        while True:
            waits.append(await timed(search(client, [QUERY])))
            await anyio.sleep(0.2)

    async with memory_levels(own_servers()) as levels, companions() as group:
        group.start_soon(other_caller)
        took = await timed(call(client, tool, **arguments))
    return {
        "s": took,
        "MB at most": max(levels),
        "MB added": max(levels) - levels[0],
        "other wait ms": 1000 * max(waits),
    }


async def table_tools(cache: Path, scratch: Path, rows: list[dict[str, str]]) -> list[dict[str, Any]]:
    source = {"paths": [write_jsonl(scratch / "rows.jsonl", rows)], "field": "text", "brief": True}
    other = write_jsonl(scratch / "other.jsonl", ({"title": row["text"]} for row in reversed(rows)))
    labels = sorted({row["label"] for row in rows})
    known = {index: rows[index]["label"] for index in range(0, len(rows), len(rows) // _KNOWN)}
    jobs = {
        "cluster, 20 groups": ("cluster_texts", {"groups": 20}),
        "cluster, groups chosen": ("cluster_texts", {}),
        "classify": ("classify_texts", {"labels": labels}),
        "classify, checked": ("classify_texts", {"labels": labels, "known": known}),
        "classify, tags": ("classify_texts", {"labels": labels, "known": known, "multi_label": True}),
        "compare, with duplicates": ("compare_texts", {"duplicates_above": 0.9}),
        "compare, against as many": ("compare_texts", {"against": [other]}),
    }
    async with server(cache, roots=scratch) as client:
        await complete(client, "classify_texts", labels=["any"], **source)
    results: list[dict[str, Any]] = []
    for title, (tool, more) in jobs.items():
        async with server(cache, roots=scratch) as client:
            await search(client, [QUERY])
            figures = await watched(client, tool, **source, **more)
        results.append({"texts": len(rows), "job": title, **figures})
    return results


async def main(data: Path, kept: Path | None) -> None:
    titles = read_jsonl(data / "stackoverflow/test.jsonl")
    with tempfile.TemporaryDirectory() as scratch, cache_folder(kept) as cache:
        of_a_tenth = await table_tools(cache, Path(scratch), titles[::10])
        of_all = await table_tools(cache, Path(scratch), titles)
    report("scale", of_a_tenth + of_all)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    options = parser.parse_args()
    anyio.run(main, options.data.resolve(), options.cache)
