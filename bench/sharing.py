"""The load test's sharing mode: 8 stdio servers with one engine, against the same 8 with an engine each."""

from collections import defaultdict
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from statistics import median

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

_SERVERS = 8
_ROUNDS = 3


async def run(data: Path | None, kept: Path | None) -> None:
    texts, rows = Texts(), list[dict[str, object]]()
    figures = defaultdict[str, dict[str, list[float]]](lambda: defaultdict(list))
    with cache_folder() as shared_cache, cache_folder() as own_cache, cache_folder() as single_cache:
        async with AsyncExitStack() as stack:
            fleets: dict[str, list[Client]] = {}
            pids: dict[str, list[int]] = {}
            for name, cache, share in (("shared", shared_cache, 1), ("separate", own_cache, 0)):
                known = set(own_servers())
                fleets[name] = [await stack.enter_async_context(server(cache, share=share)) for _ in range(_SERVERS)]
                pids[name] = [pid for pid in own_servers() if pid not in known]
                await together(partial(search, client, texts.short(50)) for client in fleets[name])
            single = await stack.enter_async_context(server(single_cache, share=0))
            await search(single, texts.short(50))

            for _ in range(_ROUNDS):
                corpus, corpora = texts.short(1000), [texts.short(250) for _ in range(_SERVERS)]
                for name, fleet in fleets.items():
                    before = await encoded(fleet)
                    seconds = await timed(together(partial(search, client, corpus) for client in fleet))
                    figures["the same 1,000 cold texts in all 8, s"][name].append(seconds)
                    figures["texts encoded for that"][name].append(await encoded(fleet) - before)
                for name, fleet in (("shared", fleets["shared"]), ("separate", [single] * _SERVERS)):
                    seconds = await timed(together(map(partial(partial, search), fleet, corpora)))
                    figures["different texts, a second (against one server with 8 callers)"][name].append(
                        2000 / seconds
                    )
            await anyio.sleep(1)
            for _ in range(300):
                for name, fleet in fleets.items():
                    figures["warm search over 200, ms"][name].append(1000 * await timed(search(fleet[0], corpus[:200])))
            for name, fleet in fleets.items():
                engines = [pid for client in fleet for pid in engine_pids(await status(client))]
                for kind in ("rss", "pss"):
                    figures[f"all processes, MB {kind}"][name].append(megabytes(pids[name] + engines, kind))
    for title, values in figures.items():
        shared, separate = (float(median(values[name])) for name in ("shared", "separate"))
        rows.append({"measure": title, "shared": shared, "separate": separate, "shared / separate": shared / separate})
    report("sharing", rows + (await restart(data.resolve(), kept) if data else []))


async def encoded(fleet: list[Client]) -> int:
    engines = [await status(client) for client in fleet]
    return sum({engine["pid"]: engine["encoded"] for engine in engines}.values())


async def restart(data: Path, kept: Path | None) -> list[dict[str, object]]:
    source = {"paths": ["scifact/corpus.jsonl"], "field": "title,text"}
    with cache_folder(kept) as cache:
        async with server(cache, roots=data) as client:
            await complete(client, "semantic_search", query="vitamin D and bone loss", **source)
        command(cache, "stop")
        async with server(cache, roots=data) as client:
            started, query = anyio.current_time(), Texts(int(anyio.current_time())).short(1)[0]
            answer = await call(client, "semantic_search", query=query, **source)
            figures = {"s": anyio.current_time() - started, "complete": answer["complete"]}
            figures["texts encoded"] = (await status(client))["encoded"]
    return [{"measure": f"SciFact after a restart, {name}", "shared": value} for name, value in figures.items()]
