"""What the benchmarks share: real servers over stdio, real text, and reporting."""

import json
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import anyio
import psutil
from mcp import Client, StdioServerParameters

from mcp_local_semantics.workers.cores import allowed_cpus

OUT = Path(__file__).parent / "out"
# OpenVINO and Infinity report usage unless they are told not to.
NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "CI": "true", "NNCF_CI": "1", "DO_NOT_TRACK": "1"}
OURS = ("-m", "mcp_local_semantics.server")
_MAIN = ("-c", "from mcp_local_semantics.server.cli.main import main; main()")
_WORDS = " ".join(topics.values()).split()


class Texts:
    """Real prose that is on every machine. No text is handed out twice, so each is cold."""

    def __init__(self, seed: int = 0) -> None:
        self._random = random.Random(seed)
        self._seen: set[str] = set()

    def short(self, count: int) -> list[str]:
        """About 18 tokens each."""
        return self.take(count, 7, 14)

    def long(self, count: int) -> list[str]:
        """About 200 tokens each, and within the window."""
        return self.take(count, 120, 140, most_chars=950)

    def take(self, count: int, least_words: int, most_words: int, most_chars: int = 200) -> list[str]:
        texts: list[str] = []
        while len(texts) < count:
            start = self._random.randrange(len(_WORDS) - most_words)
            length = self._random.randint(least_words, most_words)
            text = " ".join(_WORDS[start : start + length])
            if text not in self._seen and len(text) <= most_chars and _is_prose(text):
                self._seen.add(text)
                texts.append(text)
        return texts


def _is_prose(text: str) -> bool:
    """Whether a text is no rule or table of punctuation, which has many more tokens than words."""
    marks = [letter for letter in text if letter != " " and not letter.isalnum()]
    return len(marks) < 4 + len(text) // 12


def environment(cache: Path, **settings: object) -> dict[str, str]:
    """The variables of a server or a command that has these settings."""
    variables = os.environ | NO_TELEMETRY
    # An installed package has its bytecode. A checkout must be allowed to write it, or every start compiles.
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    variables["TQDM_DISABLE"] = "1"
    variables["MCP_SEMANTICS_CACHE_DIR"] = str(cache)
    for name, value in settings.items():
        variables[f"MCP_SEMANTICS_{name.upper()}"] = str(value)
    return variables


def command(cache: Path, *arguments: str, python: str = sys.executable, **settings: object) -> None:
    line = [python, *_MAIN, *arguments]
    subprocess.run(line, env=environment(cache, **settings), check=True, stdout=subprocess.DEVNULL)


@contextmanager
def cache_folder(kept: Path | None = None, python: str = sys.executable, **settings: object) -> Iterator[Path]:
    """A cache folder with the model downloaded and its graph built. Its engines end with it."""
    with tempfile.TemporaryDirectory(prefix="bench-") as temporary:
        folder = kept or Path(temporary)
        command(folder, "download", python=python, **settings)
        try:
            yield folder
        finally:
            command(folder, "stop", "--all", python=python)


@asynccontextmanager
async def server(
    cache: Path, program: Sequence[str] = OURS, python: str = sys.executable, **settings: object
) -> AsyncIterator[Client]:
    """A client of a new server over stdio. `python` may be that of another release."""
    parameters = StdioServerParameters(command=python, args=list(program), env=environment(cache, **settings))
    async with Client(parameters) as client:
        await client.list_tools()
        yield client


@contextmanager
def http_server(cache: Path, **settings: object) -> Iterator[str]:
    """The base URL of a new server on a free port."""
    line = [sys.executable, *_MAIN, "serve", "--http", "--port", "0"]
    variables = environment(cache, **settings)
    with subprocess.Popen(line, env=variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            greeting = process.stderr.readline()
            yield greeting.split()[-1].removesuffix("/mcp")
        finally:
            process.terminate()
            print(process.stderr.read(), end="")


async def call(client: Client, tool: str, **arguments: Any) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(result.content)
    return result.structured_content


async def complete(client: Client, tool: str, **arguments: Any) -> dict[str, Any]:
    """Call until the answer is complete, as an agent is told to."""
    with anyio.fail_after(3600):
        while True:
            answer = await call(client, tool, **arguments)
            if answer["complete"]:
                return answer
            await anyio.sleep(5)


def every_entry(answer: dict[str, Any], main: str = "result") -> list[Any]:
    """The whole main list of an answer, also where it was cut to fit."""
    if "full_result" in answer:
        return read_jsonl(Path(answer["full_result"]))
    return answer[main]


async def status(client: Client) -> dict[str, Any]:
    resource = await client.read_resource("semantics://status", cache_mode="bypass")
    return json.loads(resource.contents[0].text)


async def timed(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@asynccontextmanager
async def memory_levels(pids: Sequence[int]) -> AsyncIterator[list[float]]:
    """Resident megabytes at the start, and then every 20 ms."""
    levels = [megabytes(pids)]

    async def watch() -> None:
        while True:
            await anyio.sleep(0.02)
            levels.append(megabytes(pids))

    async with anyio.create_task_group() as group:
        group.start_soon(watch)
        yield levels
        group.cancel_scope.cancel()


async def together(works: Iterable[Callable[[], Awaitable[object]]]) -> None:
    async with anyio.create_task_group() as group:
        for work in works:
            group.start_soon(work)


def own_servers() -> list[int]:
    """The servers that this process started."""
    signs = {OURS[-1], "--http"}
    children = psutil.Process().children()
    return [child.pid for child in children if signs.intersection(child.cmdline())]


def engine_pids(engine: dict[str, Any]) -> list[int]:
    """The live processes that a status names."""
    processes = [engine, *engine["workers"]]
    return [process["pid"] for process in processes if process["pid"]]


def megabytes(pids: Iterable[int], kind: str = "rss") -> float:
    """The memory of some processes.

    `rss` counts a shared page in every process, `pss` (Linux) divides it between them, and `uss` leaves it out.
    """
    total = 0
    for pid in set(pids):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            memory = process.memory_info() if kind == "rss" else process.memory_full_info()
            total += getattr(memory, kind, memory.rss)
    return total / 2**20


def read_jsonl(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def write_jsonl(path: Path, rows: Iterable[Any]) -> str:
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            print(json.dumps(row), file=file)
    return str(path)


def cpu_name() -> str:
    name = platform.processor() or platform.machine()
    with suppress(OSError, KeyError):
        facts: dict[str, str] = {}
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            key, _, value = line.partition(":")
            facts[key.strip()] = value.strip()
        vnni = "with" if "vnni" in facts["flags"] else "without"
        name = f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']}), {vnni} VNNI"
    return f"{name}, {len(allowed_cpus())} cores"


def report(name: str, rows: list[dict[str, Any]]) -> None:
    """Print a Markdown table, and write the same as JSON in bench/out."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    print(f"\n{name}: {cpu_name()}\n")
    _print_row(columns)
    print("|" + "---|" * len(columns))
    for row in rows:
        _print_row([_cell(row.get(column, "")) for column in columns])
    OUT.mkdir(exist_ok=True)
    record = {"cpu": cpu_name(), "rows": rows}
    (OUT / f"{name}.json").write_text(json.dumps(record, indent=1))


def _print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.4g}"
