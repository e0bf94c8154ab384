"""The load test's sharing mode: 8 stdio servers with one engine, against the same 8 with an engine each."""

import time
from collections import defaultdict
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import anyio
from mcp import Client

from .harness import (
    Texts,
    cache_folder,
    call,
    command,
    complete,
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

Row = dict[str, object]

_SERVERS = 8
_ROUNDS = 3
_WARM_SEARCHES = 300


class Fleet(NamedTuple):
    """Servers that run side by side."""

    name: str
    clients: list[Client]
    pids: list[int]


class Figures:
    """The values of each measure, for the shared and the separate fleet."""

    def __init__(self) -> None:
        self._values: dict[str, dict[str, list[float]]] = {}

    def add(self, measure: str, fleet: Fleet, value: float) -> None:
        by_fleet = self._values.setdefault(measure, defaultdict(list))
        by_fleet[fleet.name].append(value)

    def rows(self) -> list[Row]:
        rows: list[Row] = []
        for measure, by_fleet in self._values.items():
            shared = float(median(by_fleet["shared"]))
            separate = float(median(by_fleet["separate"]))
            ratio = shared / separate
            rows.append({"measure": measure, "shared": shared, "separate": separate, "shared / separate": ratio})
        return rows


async def run(data: Path | None, kept: Path | None) -> None:
    texts = Texts()
    figures = Figures()
    async with AsyncExitStack() as stack:
        shared = await start_fleet(stack, "shared", texts, size=_SERVERS, share=1)
        separate = await start_fleet(stack, "separate", texts, size=_SERVERS, share=0)
        single = await start_fleet(stack, "separate", texts, size=1, share=0)
        for _ in range(_ROUNDS):
            corpus = texts.short(1000)
            corpora = [texts.short(250) for _ in range(_SERVERS)]
            for fleet in (shared, separate):
                await same_texts(fleet, corpus, figures)
            for fleet in (shared, single):
                await different_texts(fleet, corpora, figures)
        # The engines write to disk first.
        await anyio.sleep(1)
        for _ in range(_WARM_SEARCHES):
            for fleet in (shared, separate):
                seconds = await timed(search(fleet.clients[0], corpus[:200]))
                figures.add("warm search over 200, ms", fleet, 1000 * seconds)
        for fleet in (shared, separate):
            await memory(fleet, figures)
    rows = figures.rows()
    if data:
        rows += await restart(data.resolve(), kept)
    report("sharing", rows)


async def start_fleet(stack: AsyncExitStack, name: str, texts: Texts, *, size: int, share: int) -> Fleet:
    cache = stack.enter_context(cache_folder())
    earlier_pids = own_servers()
    clients = [await stack.enter_async_context(server(cache, share=share)) for _ in range(size)]
    await together(partial(search, client, texts.short(50)) for client in clients)
    pids = [pid for pid in own_servers() if pid not in earlier_pids]
    return Fleet(name, clients, pids)


async def same_texts(fleet: Fleet, corpus: list[str], figures: Figures) -> None:
    before = await encoded(fleet)
    searches = [partial(search, client, corpus) for client in fleet.clients]
    figures.add("the same 1,000 cold texts in all 8, s", fleet, await timed(together(searches)))
    figures.add("texts encoded for that", fleet, await encoded(fleet) - before)


async def different_texts(fleet: Fleet, corpora: list[list[str]], figures: Figures) -> None:
    searches = []
    for number, corpus in enumerate(corpora):
        client = fleet.clients[number % len(fleet.clients)]
        searches.append(partial(search, client, corpus))
    rate = sum(map(len, corpora)) / await timed(together(searches))
    figures.add("different texts, a second (against one server with 8 callers)", fleet, rate)


async def memory(fleet: Fleet, figures: Figures) -> None:
    pids = list(fleet.pids)
    for client in fleet.clients:
        pids += engine_pids(await status(client))
    for kind in ("rss", "pss"):
        figures.add(f"all processes, MB {kind}", fleet, megabytes(pids, kind))


async def encoded(fleet: Fleet) -> int:
    """How many texts the fleet's engines have encoded. A shared engine counts once."""
    by_engine: dict[int, int] = {}
    for client in fleet.clients:
        engine = await status(client)
        by_engine[engine["pid"]] = engine["encoded"]
    return sum(by_engine.values())


async def restart(data: Path, kept: Path | None) -> list[Row]:
    source = {"paths": ["scifact/corpus.jsonl"], "field": "title,text"}
    # A query that a kept cache has not seen.
    [query] = Texts(seed=int(time.time())).short(1)
    with cache_folder(kept) as cache:
        async with server(cache, roots=data) as client:
            await complete(client, "semantic_search", query="vitamin D and bone loss", **source)
        command(cache, "stop")
        async with server(cache, roots=data) as client:
            started = time.perf_counter()
            answer = await call(client, "semantic_search", query=query, **source)
            seconds = time.perf_counter() - started
            engine = await status(client)
    figures = {"s": seconds, "complete": answer["complete"], "texts encoded": engine["encoded"]}
    return [{"measure": f"SciFact after a restart, {name}", "shared": value} for name, value in figures.items()]
