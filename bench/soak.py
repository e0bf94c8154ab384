"""The load test's soak mode: 64 callers and all four tools, with random kills and cancellations.

Every answer must equal the one that a calm server gave. The caches are far smaller than the texts, so they are full
early and most calls still need the workers.
"""

import random
import tempfile
import time
from collections import Counter
from contextlib import suppress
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
        jobs.append((tool, more | ({"paths": [path]} if path else {"documents" if "query" in more else "texts": own})))
    return jobs


async def run(seconds: float) -> None:
    with cache_folder() as cache, tempfile.TemporaryDirectory() as folder:
        jobs = make_jobs(Path(folder))
        async with server(cache, roots=folder, share=0, disk_mb=0) as client:
            calm = [await call(client, tool, **arguments) for tool, arguments in jobs]
        async with server(cache, roots=folder, cache_mb=1, disk_mb=2) as client:
            counts, memory = await storm(client, jobs, calm, time.monotonic() + seconds)
    fifths = [memory[len(memory) * n // 5 : len(memory) * (n + 1) // 5] for n in range(5)]
    rows: list[dict[str, Any]] = [{"measure": name, "value": count} for name, count in counts.items()]
    for column, name in enumerate(("server", "engine", "largest worker")):
        levels = ", ".join(f"{median(sample[column] for sample in fifth):.0f}" for fifth in fifths if fifth)
        rows.append({"measure": f"{name}, MB resident in each fifth of the run", "value": levels})
    report("soak", rows)
    if counts["wrong answers"] or counts["errors"] or counts["lost calls"]:
        raise SystemExit("The soak failed.")


async def storm(client: Client, jobs: list[Job], calm: list[Any], end: float) -> tuple[Counter[str], list[list[float]]]:
    draw, memory = random.Random(1), list[list[float]]()
    counts = Counter({"right answers": 0, "wrong answers": 0, "errors": 0, "lost calls": 0})

    async def caller() -> None:
        while time.monotonic() < end:
            number, is_cancelled = draw.randrange(len(jobs)), draw.random() < _CANCELLED_SHARE
            with anyio.move_on_after(draw.random() if is_cancelled else _LOST_AFTER_SECONDS) as scope:
                result = await client.call_tool(*jobs[number])
                is_right = result.structured_content == calm[number]
                counts["errors" if result.is_error else "right answers" if is_right else "wrong answers"] += 1
                if not is_right:
                    print(jobs[number][0], str(result.content)[:500])
            if scope.cancelled_caught:
                counts["cancelled calls" if is_cancelled else "lost calls"] += 1

    async def killer() -> None:
        while time.monotonic() < end:
            await anyio.sleep(draw.uniform(1, 5))
            engine = await status(client)
            # The engine is spared in the second half, so that a leak in it would show.
            spared = not engine["shared"] or time.monotonic() > halfway or draw.random() > 0.15
            if len(pids := engine_pids(engine)) > 1:
                memory.append([megabytes(own_servers()), megabytes(pids[:1]), max(megabytes([p]) for p in pids[1:])])
                with suppress(psutil.NoSuchProcess):
                    psutil.Process(draw.choice(pids[1:]) if spared else pids[0]).kill()
                    counts["workers killed" if spared else "engines killed"] += 1

    halfway = (time.monotonic() + end) / 2
    await together([killer, *[caller] * _CALLERS])
    return counts, memory
