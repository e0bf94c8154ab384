"""This server against the plain design and two peers, through MCP, interleaved. Each figure is a median."""

import argparse
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import anyio
from mcp import Client

from .harness import Texts, cache_folder, call, command, megabytes, report, server, status, timed, together

PEERS = {"baseline": "torch", "fastembed": "fastembed", "openvino": "openvino"}
SERVERS: dict[str, dict[str, Any]] = {"ours": {}, "our onnx": {"encoder": "onnx"}}
SERVERS |= {name: {"program": ("-m", "bench.plain", library)} for name, library in PEERS.items()}
QUERY = "how are exceptions handled"
# Thread pools spin for a while after their work, and must not do so in another server's turn.
_SETTLE_SECONDS = 0.4


async def search(client: Client, documents: list[str], query: str = QUERY) -> None:
    await call(client, "semantic_search", query=query, documents=documents)


async def one_call(client: Client, texts: list[str]) -> float:
    return await timed(search(client, texts))


async def eight_callers(client: Client, texts: list[str]) -> float:
    async def caller(own: list[str]) -> None:
        for start in range(0, len(own), 25):
            await search(client, own[start : start + 25])

    return await timed(together(partial(caller, texts[n::8]) for n in range(8)))


async def warm_search(client: Client, texts: list[str]) -> float:
    await search(client, texts)
    await anyio.sleep(_SETTLE_SECONDS)
    return median([await timed(search(client, texts)) for _ in range(200)])


async def new_queries(client: Client, texts: list[str]) -> float:
    await search(client, texts[:200])
    await anyio.sleep(_SETTLE_SECONDS)
    return median([await timed(search(client, texts[:200], query)) for query in texts[200:]])


async def query_during_bulk(client: Client, texts: list[str]) -> float:
    """The query's wait, as a share of the large call's time."""
    waits: list[float] = []

    async def ask() -> None:
        await anyio.sleep(0.2)
        waits.append(await timed(search(client, [QUERY], query=texts[0])))

    whole = await timed(together([partial(search, client, texts[1:]), ask]))
    return waits[0] / whole


async def first_answer(cache: Path, options: dict[str, Any], texts: list[str]) -> float:
    started = time.perf_counter()
    async with server(cache, **options) as client:
        await search(client, texts[1:], query=texts[0])
        seconds = time.perf_counter() - started
    command(cache, "stop", "--all")
    return seconds


async def main(rounds: int, servers: dict[str, dict[str, Any]]) -> None:
    texts = Texts()
    cases = {
        "1,000 cold short texts in one call, s": (one_call, partial(texts.short, 1000)),
        "8 callers, 25 cold texts a call, 1,000 in all, s": (eight_callers, partial(texts.short, 1000)),
        "100 cold texts of about 200 tokens, s": (one_call, partial(texts.long, 100)),
        "search over 200, cold, s": (one_call, partial(texts.short, 200)),
        "search over 200, warm, s": (warm_search, partial(texts.short, 200)),
        "search over 200, warm, with a new query, s": (new_queries, partial(texts.short, 250)),
        "a query's wait during 3,000 texts, share of that call": (query_during_bulk, partial(texts.short, 3001)),
    }
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with cache_folder() as cache:
        for turn in range(rounds + 1):
            for name, options in servers.items():
                seconds = await first_answer(cache, options, texts.short(4))
                # The first turn fills the system's file cache.
                figures["start, model load and first answer, s"][name] += [seconds] if turn else []
        async with AsyncExitStack() as stack:
            # A folder for each, or one would find the vectors that another has stored.
            clients = {
                name: await stack.enter_async_context(server(stack.enter_context(cache_folder()), **options))
                for name, options in servers.items()
            }
            for client in clients.values():
                await search(client, texts.short(100))
            for title, (case, make) in cases.items():
                for _ in range(1 if case is query_during_bulk else rounds):
                    sample = make()
                    for name, client in clients.items():
                        await anyio.sleep(_SETTLE_SECONDS)
                        figures[title][name].append(await case(client, sample))
            engine = await status(clients["ours"])
            memory = {kind: max(megabytes([own["pid"]], kind) for own in engine["workers"]) for kind in ("uss", "rss")}
        async with server(cache, encoder="hash") as client:
            await search(client, texts.short(100))
            hashed = median([await one_call(client, texts.short(1000)) for _ in range(rounds)])

    rows: list[dict[str, object]] = []
    for title, by_server in figures.items():
        ours = by_server["ours"]
        ratios = {
            f"{name} / ours": median(theirs / own for theirs, own in zip(by_server[name], ours, strict=True))
            for name in servers
            if name != "ours"
        }
        rows.append({"measure": title, "ours": median(ours), **ratios})
    rows += [
        {"measure": f"largest worker ({engine.get('kernel')}), MB {kind}", "ours": memory[kind]} for kind in memory
    ]
    rows.append({"measure": "1,000 cold short texts, hash encoder, s", "ours": hashed})
    report("speed", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--against", nargs="*", choices=list(SERVERS)[1:], default=list(SERVERS)[1:])
    parser.add_argument("--released", metavar="PYTHON", help="the interpreter of an environment with another release")
    given = parser.parse_args()
    released = {"released": {"python": given.released}} if given.released else {}
    anyio.run(main, given.rounds, {name: SERVERS[name] for name in ("ours", *given.against)} | released)
