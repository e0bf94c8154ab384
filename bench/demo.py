"""`make demo`: four clients start a real server each, and call one tool each at the same time."""

import json
import time
from functools import partial
from pathlib import Path
from typing import Any

import anyio

from .harness import cache_folder, call, server, status, together

TICKETS = [
    "I was charged twice for my March invoice",
    "The app crashes when I open the settings page",
    "Please refund the duplicate payment",
    "The program freezes and closes right after it starts",
    "My parcel was due on 3 March",
    "My parcel was due on 4 March",
]
CALLS = {
    "semantic_search": {"query": "I want my money back", "documents": TICKETS, "k": 2},
    "compare_texts": {"texts": TICKETS, "k": 2},
    "cluster_texts": {"texts": TICKETS},
    "classify_texts": {"texts": TICKETS, "labels": ["billing", "software_crash", "parcel delivery"]},
}


async def show_call(cache: Path, tool: str, statuses: list[dict[str, Any]], all_done: anyio.Event) -> None:
    """Start a server, print its answer, add its status to the list, and keep it until the others have too."""
    async with server(cache) as client:
        started = time.perf_counter()
        answer = await call(client, tool, **CALLS[tool])
        print(f"\n{tool} ({time.perf_counter() - started:.2f} s)")
        main_list = "pairs" if tool == "compare_texts" else "result"
        for entry in answer[main_list]:
            print(f"  {json.dumps(entry)}")
        statuses.append(await status(client))
        # On Windows this client ends all that its server started, the engine included.
        if len(statuses) == len(CALLS):
            all_done.set()
        await all_done.wait()


def show_engine(statuses: list[dict[str, Any]]) -> None:
    engine_count = len({engine["pid"] for engine in statuses})
    last = max(statuses, key=lambda engine: engine["encoded"])
    cores = [worker["cores"] for worker in last["workers"]]
    print(
        f"\n{len(statuses)} servers, {engine_count} engine: {last['model']} on {last['encoder']} in "
        f"{last['precision']}, with workers on cores {cores}. "
        f"{last['encoded']} texts were encoded, in {last['batches']} batches."
    )


async def main() -> None:
    print("Fetching the models, if they are not on disk yet...", flush=True)
    statuses: list[dict[str, Any]] = []
    all_done = anyio.Event()
    with cache_folder() as cache:
        await together(partial(show_call, cache, tool, statuses, all_done) for tool in CALLS)
    show_engine(statuses)


if __name__ == "__main__":
    anyio.run(main)
