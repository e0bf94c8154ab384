"""Every job through MCP, the command and Python, cold and warm, beside the time that the model alone needs.

python -m bench.doors --folder trpc --name createTRPCClient --files libuv/src \\
    --table Tweets.csv --field text --log HDFS_2k.log

Cold is with an empty cache and the engine running. All later columns find the vectors cached.
`--rows` cuts the table, for a small input.
With `--release PYTHON`, that installation's server and command run too, in turns with ours.
"""

import argparse
import csv
import itertools
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from typing import Any

import anyio
import psutil
from mcp import Client

from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.server.embedding.read_ahead import FIRST_QUESTION

from .harness import Texts, cache_folder, complete, environment, report, seconds, server, status, timed
from .speed import Figures, row_of

_TOOLS = {"search": "semantic_search", "compare": "compare_texts", "cluster": "cluster_texts"}
_QUESTIONS = """how are errors reported to the caller; where is a failed request tried again; how is a timeout set;
what checks the input; how are files closed; where is the cache emptied; how is a date parsed; what logs a warning;
how are two streams joined; where is a header added; what cancels running work; how is a list sorted""".split(";")
_RUN_AGAIN = ("search a file", "a name", "cluster", "cluster files")
_ROUNDS = 3
Job = tuple[str, dict[str, Any]]


def jobs_of(options: argparse.Namespace, scratch: Path) -> dict[str, Job]:
    with options.table.open(encoding="utf-8", newline="") as file:
        header, *rows = itertools.islice(csv.reader(file), options.rows + 1)
    tables: dict[str, str] = {}
    for name, part in {"all": rows, "old": rows[len(rows) // 50 :], "half": rows[::2]}.items():
        tables[name] = str(scratch / f"{name}.csv")
        with open(tables[name], "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *part])
    folder = {"paths": [str(options.folder)]}
    readme = str(next(options.folder.glob("README*")))
    table = {"paths": [tables["all"]], "field": options.field, "brief": True}
    return {
        "search a file": ("search", {"query": "how do I install it", "paths": [readme]}),
        "search a folder": ("search", {"query": _QUESTIONS[0], **folder}),
        "a name": ("search", {"query": options.name, **folder}),
        "an outline": ("search", {"at": readme}),
        "duplicates": ("compare", {"dedupe": True, **table}),
        "matching": ("compare", {"against": [tables["half"]], **table}),
        "changes": ("compare", {"against": [tables["old"]], "changes": True, **table}),
        "cluster": ("cluster", table),
        "cluster files": ("cluster", {"split": "files", "brief": True, "paths": [str(options.files)]}),
        "classify": ("classify", {"labels": ["complaint", "praise", "question"], **table}),
        "find": ("classify", {"find": "lost luggage", **table}),
        "a log": ("cluster", {"paths": [str(options.log)], "split": "templates", "brief": True}),
        "the page": ("cluster", {"html": True, **table}),
    }


def command_line(python: str, job: Job, cache: Path) -> list[str]:
    tool, arguments = job
    words = [str(Path(python).with_name("local-semantics")), tool]
    for name, value in arguments.items():
        values = value if isinstance(value, list) else [value]
        option = "--label" if name == "labels" else f"--{name}"
        if name in ("query", "paths"):
            words += values
        elif value is True:
            words += [option, str(cache / "page.html")] if name == "html" else [option]
        else:
            words += [word for one in values for word in (option, one)]
    return words


def run_command(python: str, job: Job, cache: Path) -> float:
    line = command_line(python, job, cache)
    return seconds(lambda: subprocess.run(line, env=environment(cache), check=True, capture_output=True))


async def through_each_door(job: Job) -> dict[str, float]:
    command, arguments = job
    tool = _TOOLS.get(command, "classify_texts")
    row: dict[str, float] = {}
    with cache_folder() as cache:
        async with server(cache, roots="/") as client:
            await complete(client, "compare_texts", texts=Texts().short(40))
            before = busy_seconds(await status(client))
            row["MCP cold"] = await timed(complete(client, tool, **arguments))
            after = await status(client)
            row["model alone"] = (busy_seconds(after) - before) / len(after["workers"])
            row["MCP warm"] = await timed(complete(client, tool, **arguments))
        row["command, first"] = run_command(sys.executable, job, cache)
        row["command again"] = run_command(sys.executable, job, cache)
        async with AsyncSemantics(cache_dir=cache) as semantics:
            row["Python, new object"] = await timed(getattr(semantics, command)(**arguments))
            row["Python warm"] = await timed(getattr(semantics, command)(**arguments))
    return row


def busy_seconds(engine: dict[str, Any]) -> float:
    return sum(psutil.Process(worker["pid"]).cpu_times().user for worker in engine["workers"] if worker["pid"])


async def ask(client: Client, question: str, folder: Path) -> float:
    return await timed(complete(client, "semantic_search", query=question.strip(), paths=[str(folder)]))


async def until_idle(client: Client) -> None:
    before = None
    while before != (encoded := (await status(client))["encoded"]):
        before = encoded
        await anyio.sleep(2)


async def first_question(python: str, folder: Path) -> float:
    with cache_folder(python=python) as cache:
        async with server(cache, python=python, roots="/") as client:
            await complete(client, "compare_texts", texts=Texts().short(40))
            return await ask(client, _QUESTIONS[0], folder)


async def in_a_loop(pythons: dict[str, str], folder: Path, jobs: dict[str, Job]) -> dict[str, Figures]:
    """A folder that is being worked in, and commands that are run again. The installations take turns."""
    figures: dict[str, Figures] = defaultdict(lambda: defaultdict(list))
    for _, (name, python) in itertools.product(range(_ROUNDS), pythons.items()):
        figures["the first question"][name].append(await first_question(python, folder))
    with ExitStack() as folders:
        caches = {name: folders.enter_context(cache_folder(python=python)) for name, python in pythons.items()}
        async with AsyncExitStack() as servers:
            clients: dict[str, Client] = {}
            for name, python in pythons.items():
                clients[name] = await servers.enter_async_context(server(caches[name], python=python, roots="/"))
                for question in _QUESTIONS[:FIRST_QUESTION]:
                    await ask(clients[name], question, folder)
                await until_idle(clients[name])
            for question, name in itertools.product(_QUESTIONS[FIRST_QUESTION:], pythons):
                figures["a new question, later"][name].append(await ask(clients[name], question, folder))
        for job, number, name in itertools.product(_RUN_AGAIN, range(1 + _ROUNDS), pythons):
            measure = f"{job}, by command, {'again' if number else 'cold'}"
            figures[measure][name].append(run_command(pythons[name], jobs[job], caches[name]))
    return figures


async def main(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        jobs = jobs_of(options, Path(scratch))
        if options.release:
            figures = await in_a_loop({"ours": sys.executable, "release": options.release}, options.folder, jobs)
            report("loop-ratios", [row_of(f"{measure}, s", times) for measure, times in figures.items()])
        else:
            report("doors", [{"job": name, **await through_each_door(job)} for name, job in jobs.items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for path in ("--folder", "--files", "--table", "--log"):
        parser.add_argument(path, type=Path, required=True)
    parser.add_argument("--name", required=True, help="one that the folder's code defines")
    parser.add_argument("--field", required=True)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--release", help="the Python of another installation")
    anyio.run(main, parser.parse_args())
