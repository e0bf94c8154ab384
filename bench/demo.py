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
    "semantic_search": ({"query": "I want my money back", "documents": TICKETS, "k": 2}, "result"),
    "compare_texts": ({"texts": TICKETS, "k": 2}, "pairs"),
    "cluster_texts": ({"texts": TICKETS}, "result"),
    "classify_texts": ({"texts": TICKETS, "labels": ["billing", "software_crash", "parcel delivery"]}, "result"),
}


async def main() -> None:
    engines: list[dict[str, Any]] = []

    async def client(cache: Path, tool: str) -> None:
        arguments, main_list = CALLS[tool]
        async with server(cache) as connection:
            started = time.perf_counter()
            answer = await call(connection, tool, **arguments)
            lines = "".join(f"\n  {json.dumps(entry)}" for entry in answer[main_list])
            print(f"\n{tool} ({time.perf_counter() - started:.2f} s){lines}")
            engines.append(await status(connection))

    print("Fetching the model, if it is not on disk yet (90 MB)...", flush=True)
    with cache_folder() as cache:
        await together(partial(client, cache, tool) for tool in CALLS)
    last = max(engines, key=lambda engine: engine["encoded"])
    print(
        f"\n{len(CALLS)} servers, {len({engine['pid'] for engine in engines})} engine: {last['model']} on "
        f"{last['encoder']} in {last['precision']}, with workers on cores {[w['cores'] for w in last['workers']]}. "
        f"{last['encoded']} texts were encoded, in {last['batches']} batches."
    )


if __name__ == "__main__":
    anyio.run(main)
