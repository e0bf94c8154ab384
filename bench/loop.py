"""The steps after a first search, through MCP: following a name, reading on in a PDF, and a new question on prose."""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from pydoc_data.topics import topics
from statistics import median
from typing import Any

import anyio
from mcp import Client

from .documents import make_pdf
from .harness import cache_folder, call, every_entry, report, server, timed

QUESTIONS = [
    "how do I catch several exceptions at once",
    "what happens when a generator is closed",
    "in which order are the operands evaluated",
    "can a class have more than one base class",
    "how is a number padded with zeros",
    "why does a default argument keep its value",
    "which objects count as false",
    "how do I set a breakpoint",
]
_DECLARATION = re.compile(r"\b(?:def|func|fn|function|class|struct|interface|trait|enum) ([A-Za-z_]\w{3,})\b")
_SOURCE_ENDINGS = (".py", ".go", ".java", ".php", ".rb", ".ts", ".rs", ".c", ".h")
_NAMES_A_REPOSITORY = 12
_SMALL_FOLDER_FILES = 12


def names_defined_once(repository: Path) -> list[str]:
    counts: Counter[str] = Counter()
    for path in sorted(repository.rglob("*")):
        if path.suffix in _SOURCE_ENDINGS and path.is_file():
            counts.update(_DECLARATION.findall(path.read_text(encoding="utf-8", errors="replace")))
    once = [name for name, count in counts.items() if count == 1]
    return random.Random(0).sample(once, _NAMES_A_REPOSITORY)


def grep(repository: Path, name: str) -> set[tuple[str, int]]:
    line = ["grep", "-rnwIZ", "-o", "-F", name, "."]
    printed = subprocess.run(line, cwd=repository, capture_output=True, text=True, check=True).stdout
    matches = re.findall(r"\./([^\0\n]*)\0(\d+):", printed)
    return {(path, int(number)) for path, number in matches}


async def follow(client: Client, repository: Path, name: str, searched: set[str]) -> Counter[str]:
    """How one name's hits compare with grep's lines in the files that a search reads."""
    lines = {(path, number) for path, number in grep(repository, name) if path in searched}
    answer = await call(client, "semantic_search", query=name, paths=["."], k=len(lines) + 5, match="keywords")
    hits = every_entry(answer)
    is_use = [re.search(rf"(?<!\w){name}(?!\w)", hit["text"]) is not None for hit in hits]
    covered: set[tuple[str, int]] = set()
    for hit in hits:
        starts = [f"{hit['path']}:{hit['line']}", *hit.get("also_at", ())]
        for path, _, first in (start.rpartition(":") for start in starts):
            length = hit["end_line"] - hit["line"]
            covered.update((path, int(first) + offset) for offset in range(length + 1))
    is_in_order = is_use == sorted(is_use, reverse=True)
    return Counter(names=1, lines=len(lines), lines_among_hits=len(lines & covered), uses_first=is_in_order)


async def names(cache: Path, options: argparse.Namespace) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for repository in sorted(options.repositories.resolve().iterdir()):
        async with server(cache, roots=repository) as client:
            arguments = {"query": "a", "paths": ["."], "split": "files", "k": 100_000, "match": "keywords"}
            searched = {hit["path"] for hit in every_entry(await call(client, "semantic_search", **arguments))}
            totals: Counter[str] = Counter()
            for name in names_defined_once(repository):
                totals.update(await follow(client, repository, name, searched))
        rows.append({"repository": repository.name, **totals})
    return rows


async def reading_on(cache: Path, options: argparse.Namespace) -> list[dict[str, Any]]:
    searches: list[float] = []
    openings: list[float] = []
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "book.pdf").write_bytes(make_pdf(500))
        async with server(cache, roots=scratch) as client:
            await call(client, "semantic_search", query="first", paths=["."])
            for question in QUESTIONS:
                search = partial(call, client, "semantic_search", query=question, paths=["."])
                searches.append(await timed(search()))
                hit = (await search())["result"][0]
                place = f"{hit['path']}:{hit['line']}"
                openings.append(await timed(call(client, "semantic_search", at=place, context=2)))
    return [{"search s": median(searches), "at s": median(openings), "ratio": median(openings) / median(searches)}]


async def prose(cache: Path, options: argparse.Namespace) -> list[dict[str, Any]]:
    """New questions on a warm folder of Python's language reference, in turns with another release."""
    pythons = {"this": sys.executable, "released": options.released}
    rows: list[dict[str, Any]] = []
    for count in (_SMALL_FOLDER_FILES, len(topics)):
        with tempfile.TemporaryDirectory() as scratch:
            for name in sorted(topics)[:count]:
                Path(scratch, f"{name}.txt").write_text(topics[name], encoding="utf-8")
            async with AsyncExitStack() as stack:
                clients = {
                    name: await stack.enter_async_context(server(cache, python=python, roots=scratch, share=0))
                    for name, python in pythons.items()
                }
                times: dict[str, list[float]] = {name: [] for name in clients}
                for question in QUESTIONS:
                    for name, client in clients.items():
                        search = call(client, "semantic_search", query=f"{question} ({count})", paths=["."])
                        times[name].append(await timed(search))
        # The first question warms the folder.
        medians = {f"{name} s": median(seconds[1:]) for name, seconds in times.items()}
        rows.append({"files": count, **medians, "ratio": medians["this s"] / medians["released s"]})
    return rows


async def schemas(cache: Path, options: argparse.Namespace) -> list[dict[str, Any]]:
    async with server(cache) as client:
        tools = (await client.list_tools()).tools
    sizes = {tool.name: len(tool.name + tool.description + json.dumps(tool.input_schema)) for tool in tools}
    return [sizes | {"bytes": sum(sizes.values())}]


PARTS = {part.__name__: part for part in (names, reading_on, prose, schemas)}


async def main(options: argparse.Namespace) -> None:
    with cache_folder() as cache:
        for name in options.only:
            report(name, await PARTS[name](cache, options))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repositories", type=Path, help="for names: a folder of checkouts")
    parser.add_argument("--released", metavar="PYTHON", help="for prose: the interpreter of another release")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    anyio.run(main, parser.parse_args())
