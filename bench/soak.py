"""The load test's soak mode: 64 callers and all four tools, with random kills, cancellations and edits.

Every answer must equal the one that a calm server gave. The caches are far smaller than the texts, so they are full
early and most calls still need the workers.
"""

import random
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import anyio
import psutil
from mcp import Client

from .harness import (
    Texts,
    cache_folder,
    call,
    engine_pids,
    http_server,
    megabytes,
    own_servers,
    report,
    server,
    status,
    together,
    write_jsonl,
)

_CALLERS = 64
_CANCELLED_SHARE = 0.15
_LOST_AFTER_SECONDS = 60

Job = tuple[str, dict[str, Any]]


def make_jobs(folder: Path) -> list[Job]:
    draw, texts = random.Random(0), Texts()
    pool = texts.short(3000) + texts.take(20, 300, 400, most_chars=4000)
    jobs: list[Job] = []
    for number in range(400):
        own = draw.sample(pool, draw.choice((3, 10, 25, 60)))
        path = number % 5 == 0 and write_jsonl(folder / f"{number}.jsonl", ({"text": text} for text in own))
        tool, more = [
            ("semantic_search", {"query": draw.choice(pool[:3000]), "diversity": draw.choice((0, 0.3))}),
            ("compare_texts", {"duplicates_above": 0.6}),
            ("cluster_texts", {}),
            ("classify_texts", {"labels": ["loops", "classes", "errors"]}),
        ][number % 4]
        # A URL is longer than a path, and must not change what fits.
        more |= {"max_chars": 80_000}
        jobs.append((tool, more | ({"paths": [path]} if path else {"documents" if "query" in more else "texts": own})))
    return jobs


def comparable(answer: dict[str, Any]) -> dict[str, Any]:
    """A file is named by its content, in a path or in a URL."""
    return answer | {name: Path(answer[name]).name[:16] for name in ("full_result", "table") if name in answer}


async def run(seconds: float, over_http: bool) -> None:
    with cache_folder() as cache, tempfile.TemporaryDirectory() as folder:
        jobs = make_jobs(Path(folder))
        async with server(cache, roots=folder, share=0, disk_mb=0) as client:
            calm = [await call(client, tool, **arguments) for tool, arguments in jobs]
        async with AsyncExitStack() as stack:
            settings = {"roots": folder, "cache_mb": 1, "disk_mb": 2}
            if over_http:
                url = stack.enter_context(http_server(cache, **settings)) + "/mcp"
                modes = ["legacy", "auto"] * (_CALLERS // 2)
                clients = [await stack.enter_async_context(Client(url, mode=mode)) for mode in modes]
            else:
                clients = [await stack.enter_async_context(server(cache, **settings))] * _CALLERS
            counts, memory = await storm(clients, jobs, calm, time.monotonic() + seconds, Path(folder, "edited.md"))
    fifths = [memory[len(memory) * n // 5 : len(memory) * (n + 1) // 5] for n in range(5)]
    rows: list[dict[str, Any]] = [{"measure": name, "value": count} for name, count in counts.items()]
    for column, name in enumerate(("server", "engine", "largest worker")):
        levels = ", ".join(f"{median(sample[column] for sample in fifth):.0f}" for fifth in fifths if fifth)
        rows.append({"measure": f"{name}, MB resident in each fifth of the run", "value": levels})
    report("soak", rows)
    if counts["wrong answers"] or counts["errors"] or counts["lost calls"]:
        raise SystemExit("The soak failed.")


async def storm(
    clients: list[Client], jobs: list[Job], calm: list[Any], end: float, edited: Path
) -> tuple[Counter[str], list[list[float]]]:
    draw, memory = random.Random(1), list[list[float]]()
    counts = Counter({"right answers": 0, "wrong answers": 0, "errors": 0, "lost calls": 0})

    async def caller(client: Client) -> None:
        while time.monotonic() < end:
            number, is_cancelled = draw.randrange(len(jobs)), draw.random() < _CANCELLED_SHARE
            with anyio.move_on_after(draw.random() if is_cancelled else _LOST_AFTER_SECONDS) as scope:
                result = await client.call_tool(*jobs[number])
                is_right = comparable(result.structured_content or {}) == comparable(calm[number])
                counts["errors" if result.is_error else "right answers" if is_right else "wrong answers"] += 1
                if not is_right:
                    print(jobs[number][0], str(result.content)[:500])
            if scope.cancelled_caught:
                counts["cancelled calls" if is_cancelled else "lost calls"] += 1

    async def killer() -> None:
        while time.monotonic() < end:
            await anyio.sleep(draw.uniform(1, 5))
            engine = await status(clients[0])
            # The engine is spared in the second half, so that a leak in it would show.
            spared = not engine["shared"] or time.monotonic() > halfway or draw.random() > 0.15
            if len(pids := engine_pids(engine)) > 1:
                memory.append([megabytes(own_servers()), megabytes(pids[:1]), max(megabytes([p]) for p in pids[1:])])
                with suppress(psutil.NoSuchProcess):
                    psutil.Process(draw.choice(pids[1:]) if spared else pids[0]).kill()
                    counts["workers killed" if spared else "engines killed"] += 1

    async def editor() -> None:
        """Each search must see the last edit, and each edit must free the corpus before it."""
        notes = "\n\n".join(Texts(1).short(2000))
        while time.monotonic() < end:
            word = f"edit{counts['edits']}x"
            edited.write_text(f"{notes}\n\n{word}", "utf-8")
            answer = await call(clients[0], "semantic_search", query=word, paths=[edited.name], match="keywords")
            counts["edits" if word in answer["result"][0]["text"] else "wrong answers"] += 1
            await anyio.sleep(1)

    halfway = (time.monotonic() + end) / 2
    await together([killer, editor, *(partial(caller, client) for client in clients)])
    return counts, memory
