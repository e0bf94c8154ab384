"""The load test's soak mode: 64 callers, all four tools and all four models, with kills, cancellations and edits.

Every answer must equal the one that a calm server gave. The caches are far smaller than the texts, so they are full
early and most calls still need the workers. Over HTTP the server may open 1,024 files, and 5,000 other connections
keep it waiting all the while.
"""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import anyio
import httpx2
import psutil
from mcp import Client

from .harness import (
    Texts,
    cache_folder,
    call,
    command,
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
_ENGINE_KILL_SHARE = 0.15
_LOST_AFTER_SECONDS = 60
_MOST_JOBS = 400
_OPEN_FILES = 1024
_FAILURES = ("wrong answers", "errors", "lost calls", "failed health checks")


class Job(NamedTuple):
    tool: str
    arguments: dict[str, Any]


class Memory(NamedTuple):
    """Resident megabytes at one moment."""

    server: float
    engine: float
    largest_worker: float


def make_jobs(folder: Path, count: int) -> list[Job]:
    draw = random.Random(0)
    source = Texts()
    short_texts = source.short(3000)
    all_texts = short_texts + source.take(20, 300, 400, most_chars=4000)
    jobs: list[Job] = []
    for number in range(count):
        search = {"query": draw.choice(short_texts), "diversity": draw.choice((0, 0.3))}
        choices = [
            Job("semantic_search", search),
            Job("compare_texts", {"duplicates_above": 0.6}),
            Job("cluster_texts", {}),
            Job("classify_texts", {"labels": ["loops", "classes", "errors"]}),
        ]
        job = choices[number % 4]
        texts = draw.sample(all_texts, draw.choice((3, 10, 25, 60)))
        # A search of a file brings in the retrieval model and the reranker.
        if number % 5 == 0:
            rows = [{"text": text} for text in texts]
            job.arguments["paths"] = [write_jsonl(folder / f"{number}.jsonl", rows)]
        elif job.tool == "semantic_search":
            job.arguments["documents"] = texts
        else:
            job.arguments["texts"] = texts
        if number % 7 == 3:
            job.arguments["model"] = "multilingual"
        # A URL is longer than a path, and must not change what fits.
        job.arguments["max_chars"] = 80_000
        jobs.append(job)
    return jobs


def comparable(answer: dict[str, Any]) -> dict[str, Any]:
    """The answer with each file as the hash of its content, which both a path and a URL begin their last part with."""
    hashes = {name: Path(answer[name]).name[:16] for name in ("full_result", "table") if name in answer}
    return answer | hashes


class Storm:
    """The callers, and all that disturbs them."""

    def __init__(self, jobs: list[Job], calm_answers: list[dict[str, Any]], seconds: float) -> None:
        self._jobs = jobs
        self._calm_answers = calm_answers
        self._draw = random.Random(1)
        self._halfway = time.monotonic() + seconds / 2
        self._end = time.monotonic() + seconds
        self.counts = Counter(dict.fromkeys(("right answers", *_FAILURES), 0))
        self.memory: list[Memory] = []
        self.health_seconds: list[float] = []

    @property
    def _goes_on(self) -> bool:
        return time.monotonic() < self._end

    async def keep_calling(self, client: Client) -> None:
        while self._goes_on:
            will_cancel = self._draw.random() < _CANCELLED_SHARE
            patience = self._draw.random() if will_cancel else _LOST_AFTER_SECONDS
            outcome = "cancelled calls" if will_cancel else "lost calls"
            with anyio.move_on_after(patience):
                outcome = await self._call_one(client)
            self.counts[outcome] += 1

    async def _call_one(self, client: Client) -> str:
        number = self._draw.randrange(len(self._jobs))
        job = self._jobs[number]
        result = await client.call_tool(job.tool, job.arguments)
        if comparable(result.structured_content or {}) == comparable(self._calm_answers[number]):
            return "right answers"
        print(job.tool, str(result.content)[:500])
        return "errors" if result.is_error else "wrong answers"

    async def keep_killing(self, client: Client) -> None:
        while self._goes_on:
            await anyio.sleep(self._draw.uniform(1, 5))
            engine = await status(client)
            pids = engine_pids(engine)
            if len(pids) < 2:
                continue
            engine_pid, *worker_pids = pids
            largest_worker = max(megabytes([pid]) for pid in worker_pids)
            self.memory.append(Memory(megabytes(own_servers()), megabytes([engine_pid]), largest_worker))
            # The engine is spared in the second half, so that a leak in it would show.
            may_kill_engine = engine["shared"] and time.monotonic() < self._halfway
            if may_kill_engine and self._draw.random() < _ENGINE_KILL_SHARE:
                self._kill(engine_pid, "engines killed")
            else:
                self._kill(self._draw.choice(worker_pids), "workers killed")

    def _kill(self, pid: int, counted_as: str) -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(pid).kill()
            self.counts[counted_as] += 1

    async def keep_editing(self, client: Client, file: Path) -> None:
        """Each search must see the last edit, and each edit must free the corpus before it."""
        notes = "\n\n".join(Texts(1).short(2000))
        while self._goes_on:
            word = f"edit{self.counts['edits']}x"
            file.write_text(f"{notes}\n\n{word}", "utf-8")
            answer = await call(client, "semantic_search", query=word, paths=[file.name], match="keywords")
            is_fresh = word in answer["result"][0]["text"]
            self.counts["edits" if is_fresh else "wrong answers"] += 1
            await anyio.sleep(1)

    async def keep_checking_health(self, url: str) -> None:
        """Each time on a new connection, as a load balancer would."""
        no_keep_alive = httpx2.Limits(max_keepalive_connections=0)
        async with httpx2.AsyncClient(trust_env=False, timeout=10, limits=no_keep_alive) as web:
            while self._goes_on:
                started = time.perf_counter()
                try:
                    response = await web.get(url + "/health")
                    response.raise_for_status()
                    self.health_seconds.append(time.perf_counter() - started)
                except httpx2.HTTPError:
                    self.counts["failed health checks"] += 1
                await anyio.sleep(0.25)
            metrics = await web.get(url + "/metrics")
        _, _, rest = metrics.text.partition("\nsemantics_connections_dropped_total ")
        self.counts["waiting connections dropped"] = int(float(rest.split()[0]))


@contextmanager
def flooded_server(cache: Path, **settings: object) -> Iterator[str]:
    """The URL of an HTTP server that may open few files, and that a flood of connections keeps waiting."""
    import resource

    # The flood starts first, since a process cannot get back a limit that its parent gave up.
    with subprocess.Popen([sys.executable, "-m", "bench.flood"], stdin=subprocess.PIPE, text=True) as flood:
        resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, _OPEN_FILES))
        with http_server(cache, **settings) as url:
            print(urlsplit(url).port, file=flood.stdin, flush=True)
            try:
                yield url
            finally:
                flood.stdin.close()
                flood.wait()


async def run(seconds: float, over_http: bool) -> None:
    with cache_folder() as cache, tempfile.TemporaryDirectory() as folder:
        command(cache, "download", "--multilingual")
        jobs = make_jobs(Path(folder), min(_MOST_JOBS, max(40, int(2 * seconds))))
        async with server(cache, roots=folder, share=0, disk_mb=0) as client:
            calm_answers = [await call(client, job.tool, **job.arguments) for job in jobs]

        settings = {"roots": folder, "cache_mb": 1, "disk_mb": 2}
        async with AsyncExitStack() as stack:
            if over_http:
                url = stack.enter_context(flooded_server(cache, **settings))
                modes = ["legacy", "auto"] * (_CALLERS // 2)
                clients = [await stack.enter_async_context(Client(url + "/mcp", mode=mode)) for mode in modes]
            else:
                clients = [await stack.enter_async_context(server(cache, **settings))] * _CALLERS
            storm = Storm(jobs, calm_answers, seconds)
            works = [partial(storm.keep_calling, client) for client in clients]
            works.append(partial(storm.keep_killing, clients[0]))
            works.append(partial(storm.keep_editing, clients[0], Path(folder, "edited.md")))
            if over_http:
                works.append(partial(storm.keep_checking_health, url))
            await together(works)

    report("soak", rows_of(storm))
    if any(storm.counts[failure] for failure in _FAILURES):
        raise SystemExit("The soak failed.")


def rows_of(storm: Storm) -> list[dict[str, Any]]:
    measures: dict[str, object] = dict(storm.counts)
    if storm.health_seconds:
        measures["health checks"] = len(storm.health_seconds)
        measures["their median, ms"] = 1000 * median(storm.health_seconds)
        measures["their longest, ms"] = 1000 * max(storm.health_seconds)
    for process in Memory._fields:
        levels = [getattr(moment, process) for moment in storm.memory]
        name = f"{process.replace('_', ' ')}, MB resident in each fifth of the run"
        measures[name] = ", ".join(f"{median(fifth):.0f}" for fifth in fifths(levels) if fifth)
    return [{"measure": name, "value": value} for name, value in measures.items()]


def fifths(values: list[float]) -> list[list[float]]:
    bounds = [len(values) * part // 5 for part in range(6)]
    return [values[start:end] for start, end in pairwise(bounds)]
