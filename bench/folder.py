"""Searching a large tree from cold, through MCP: Python's standard library, a tenth of it, and two copies."""

import argparse
import shutil
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import anyio
from mcp import Client

from .harness import cache_folder, call, megabytes, own_servers, report, server, timed

QUESTIONS = [
    "parse a date from an email header",
    "how are temporary files cleaned up",
    "retry a connection after a timeout",
    "split a command line the way a shell does",
    "limit the size of a cache of results",
    "where is a thread pool shut down",
    "compare two sequences of lines",
]
_LEFT_OUT = {"site-packages", "test", "tests", "idle_test"}
_FEW_EDITS = 3


def copy_library(target: Path, every: int = 1) -> None:
    source = Path(sysconfig.get_path("stdlib"))
    names = [path.relative_to(source) for path in sorted(source.rglob("*.py"))]
    kept = [name for name in names if _LEFT_OUT.isdisjoint(name.parts)]
    for name in kept[::every]:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / name, target / name)


async def ask(client: Client, question: str) -> dict[str, Any]:
    return await call(client, "semantic_search", query=question, paths=["."])


async def first_answer(cache: Path, python: str, tree: Path, question: str) -> float:
    """The seconds of a new server's first call."""
    async with server(cache, python=python, roots=tree) as client:
        return await timed(ask(client, question))


async def with_edits(client: Client, tree: Path, pid: int, edits: int) -> dict[str, Any]:
    times: list[float] = []
    levels: list[float] = []
    for number in range(edits):
        (tree / "edited.py").write_text(f"def edited_{number}():\n    return {number}\n")
        times.append(await timed(ask(client, QUESTIONS[0])))
        levels.append(megabytes([pid]))
    (tree / "edited.py").unlink()
    fifth = max(1, edits // 5)
    return {"after an edit s": median(times), "MB early": max(levels[:fifth]), "MB late": max(levels[-fifth:])}


async def measure(tree: Path, python: str, edits: int) -> dict[str, Any]:
    """Each time starts at the call. The other servers run while the first is still open."""
    with cache_folder() as cache, tempfile.TemporaryDirectory() as scratch:
        checkout = Path(shutil.copytree(tree, Path(scratch, "checkout")))
        async with server(cache, python=python, roots=tree, share=1) as client:
            [pid] = own_servers()
            started = time.perf_counter()
            answer = await ask(client, QUESTIONS[0])
            row = {"items": answer["total"], "first s": time.perf_counter() - started, "complete": answer["complete"]}
            row["next s"] = median([await timed(ask(client, question)) for question in QUESTIONS[1:-2]])
            row["MB"] = megabytes([pid])
            row["second server s"] = await first_answer(cache, python, tree, QUESTIONS[-2])
            row["and an old question s"] = await first_answer(cache, python, tree, QUESTIONS[0])
            row["second checkout s"] = await first_answer(cache, python, checkout, QUESTIONS[0])
            shutil.rmtree(checkout)
            shutil.copytree(tree, checkout)
            row["and a new question s"] = await first_answer(cache, python, checkout, QUESTIONS[-1])
            row |= await with_edits(client, tree, pid, edits)
    return row


async def main(released: str | None, edits: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        copy_library(scratch / "tenth", 10)
        copy_library(scratch / "two/a")
        copy_library(scratch / "two/b")
        rows = [{"tree": "a tenth"} | await measure(scratch / "tenth", sys.executable, _FEW_EDITS)]
        rows.append({"tree": "the library"} | await measure(scratch / "two/a", sys.executable, edits))
        if released:
            rows.append({"tree": "the library, released"} | await measure(scratch / "two/a", released, _FEW_EDITS))
        rows.append({"tree": "two copies"} | await measure(scratch / "two", sys.executable, _FEW_EDITS))
        report("folder", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--released", metavar="PYTHON", help="the interpreter of an environment with another release")
    parser.add_argument("--edits", type=int, default=100, help="rounds of edit and search, to show level memory")
    options = parser.parse_args()
    anyio.run(main, options.released, options.edits)
