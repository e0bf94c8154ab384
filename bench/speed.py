"""This server against the plain design and two peers, through MCP, interleaved. Each figure is a median."""

import argparse
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import anyio
from mcp import Client

from .harness import Texts, cache_folder, call, command, report, server, timed, together

Options = dict[str, Any]
"""The keywords of `harness.server` that start one server."""
Figures = dict[str, list[float]]
"""One measure's figure in each round, by server."""

RIVALS: dict[str, Options] = {
    "our onnx": {"encoder": "onnx"},
    "baseline": {"program": ("-m", "bench.plain", "torch")},
    "fastembed": {"program": ("-m", "bench.plain", "fastembed")},
    "openvino": {"program": ("-m", "bench.plain", "openvino")},
}
QUERY = "how are exceptions handled"
_CALLERS = 8
_TEXTS_OF_A_CALLER = 25
_WARM_TEXTS = 200
_WARM_CALLS = 200
# Thread pools spin for a while after their work, and must not do so in another server's turn.
_SETTLE_SECONDS = 0.4


async def search(client: Client, documents: list[str], query: str = QUERY) -> None:
    await call(client, "semantic_search", query=query, documents=documents)


async def one_call(client: Client, texts: list[str]) -> float:
    return await timed(search(client, texts))


async def eight_callers(client: Client, texts: list[str]) -> float:
    async def caller(share: list[str]) -> None:
        for start in range(0, len(share), _TEXTS_OF_A_CALLER):
            await search(client, share[start : start + _TEXTS_OF_A_CALLER])

    callers = [partial(caller, texts[number::_CALLERS]) for number in range(_CALLERS)]
    return await timed(together(callers))


async def warm_search(client: Client, texts: list[str]) -> float:
    await search(client, texts)
    await anyio.sleep(_SETTLE_SECONDS)
    return median([await one_call(client, texts) for _ in range(_WARM_CALLS)])


async def new_queries(client: Client, texts: list[str]) -> float:
    documents = texts[:_WARM_TEXTS]
    queries = texts[_WARM_TEXTS:]
    await search(client, documents)
    await anyio.sleep(_SETTLE_SECONDS)
    return median([await timed(search(client, documents, query)) for query in queries])


async def query_during_bulk(client: Client, texts: list[str]) -> float:
    """The query's wait, as a share of the large call's time."""
    query, *documents = texts
    waits: list[float] = []

    async def ask() -> None:
        await anyio.sleep(0.2)
        waits.append(await timed(search(client, [QUERY], query)))

    bulk = partial(search, client, documents)
    whole = await timed(together([bulk, ask]))
    return waits[0] / whole


class Measure(NamedTuple):
    title: str
    run: Callable[[Client, list[str]], Awaitable[float]]
    text_count: int
    make_texts: Callable[[Texts, int], list[str]] = Texts.short
    is_repeated: bool = True


MEASURES = {
    "short": Measure("1,000 cold short texts in one call, s", one_call, 1000),
    "callers": Measure("8 callers, 25 cold texts a call, 1,000 in all, s", eight_callers, 1000),
    "long": Measure("100 cold texts of about 200 tokens, s", one_call, 100, Texts.long),
    "cold": Measure("search over 200, cold, s", one_call, 200),
    "warm": Measure("search over 200, warm, s", warm_search, _WARM_TEXTS),
    "query": Measure("search over 200, warm, with a new query, s", new_queries, _WARM_TEXTS + 50),
    "wait": Measure("a query's wait in 3,000 texts, share of that call", query_during_bulk, 3001, is_repeated=False),
}


async def first_answer(cache: Path, options: Options, texts: Texts) -> float:
    query, *documents = texts.short(4)
    started = time.perf_counter()
    async with server(cache, **options) as client:
        await search(client, documents, query)
        seconds = time.perf_counter() - started
    command(cache, "stop", "--all")
    return seconds


async def measure_starts(servers: dict[str, Options], texts: Texts, rounds: int) -> Figures:
    figures: Figures = defaultdict(list)
    with cache_folder() as cache:
        # This fills the system's file cache, and has each server build what it keeps.
        for options in servers.values():
            await first_answer(cache, options, texts)
        for _ in range(rounds):
            for name, options in servers.items():
                figures[name].append(await first_answer(cache, options, texts))
    return figures


async def measure_calls(measure: Measure, clients: dict[str, Client], texts: Texts, rounds: int) -> Figures:
    figures: Figures = defaultdict(list)
    for _ in range(rounds if measure.is_repeated else 1):
        sample = measure.make_texts(texts, measure.text_count)
        for name, client in clients.items():
            await anyio.sleep(_SETTLE_SECONDS)
            figures[name].append(await measure.run(client, sample))
    return figures


async def start_warm(stack: AsyncExitStack, options: Options, texts: Texts) -> Client:
    """A server that has answered once. Each has its own folder, or it would find the vectors that another stored."""
    cache = stack.enter_context(cache_folder(encoder="hash"))
    client = await stack.enter_async_context(server(cache, **options))
    await search(client, texts.short(300))
    return client


def row_of(title: str, figures: Figures) -> dict[str, object]:
    """Our figure, and how many times as large each rival's is."""
    ours = figures["ours"]
    row: dict[str, object] = {"measure": title, "ours": median(ours)}
    for name, theirs in figures.items():
        if name != "ours":
            ratios = [their_figure / our_figure for their_figure, our_figure in zip(theirs, ours, strict=True)]
            row[f"{name} / ours"] = median(ratios)
    return row


async def main(servers: dict[str, Options], measures: list[str], rounds: int) -> None:
    texts = Texts()
    rows: list[dict[str, object]] = []
    if "start" in measures:
        starts = await measure_starts(servers, texts, rounds)
        rows.append(row_of("start, model load and first answer, s", starts))
    async with AsyncExitStack() as stack:
        clients = {name: await start_warm(stack, options, texts) for name, options in servers.items()}
        for name, measure in MEASURES.items():
            if name in measures:
                figures = await measure_calls(measure, clients, texts, rounds)
                rows.append(row_of(measure.title, figures))
        if "hash" in measures:
            hashed = await start_warm(stack, {"encoder": "hash"}, texts)
            figures = await measure_calls(MEASURES["short"], {"ours": hashed}, texts, rounds)
            rows.append(row_of("1,000 cold short texts, hash encoder, s", figures))
    report("speed", rows)


if __name__ == "__main__":
    every_measure = ["start", *MEASURES, "hash"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--measures", nargs="+", choices=every_measure, default=every_measure)
    parser.add_argument("--against", nargs="*", choices=list(RIVALS), default=list(RIVALS))
    parser.add_argument("--released", metavar="PYTHON", help="the interpreter of an environment with another release")
    given = parser.parse_args()
    chosen: dict[str, Options] = {"ours": {}}
    for rival in given.against:
        chosen[rival] = RIVALS[rival]
    if given.released:
        chosen["released"] = {"python": given.released}
    anyio.run(main, chosen, given.measures, given.rounds)
