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
import psutil
from mcp import Client

from .harness import cache_folder, call, megabytes, own_servers, report, server, status, timed

QUESTIONS = [
    "parse a date from an email header",
    "how are temporary files cleaned up",
    "retry a connection after a timeout",
    "split a command line the way a shell does",
    "limit the size of a cache of results",
    "where is a thread pool shut down",
]


def copy_library(target: Path, every: int = 1) -> None:
    source = Path(sysconfig.get_path("stdlib"))
    left_out = {"site-packages", "test", "tests", "idle_test"}
    for path in [own for own in sorted(source.rglob("*.py")) if not left_out & set(own.relative_to(source).parts)][
        ::every
    ]:
        (target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target / path.relative_to(source))


async def ask(client: Client, question: str) -> dict[str, Any]:
    return await call(client, "semantic_search", query=question, paths=["."])


async def measure(tree: Path, python: str, edits: int) -> dict[str, Any]:
    """Each time starts at the call. The second server asks a new question while the first is still open."""
    with cache_folder() as cache:
        async with server(cache, python=python, roots=tree, share=1) as first:
            [pid], started = own_servers(), time.perf_counter()
            answer = await ask(first, QUESTIONS[0])
            row = {"items": answer["total"], "first s": time.perf_counter() - started, "complete": answer["complete"]}
            row["next s"] = median([await timed(ask(first, own)) for own in QUESTIONS[1:-1]])
            row["MB"] = megabytes([pid])
            for title, question in (("second server s", QUESTIONS[-1]), ("and an old question s", QUESTIONS[0])):
                async with server(cache, python=python, roots=tree) as second:
                    row[title] = await timed(ask(second, question))
            times, levels = list[float](), list[float]()
            for n in range(edits):
                (tree / "edited.py").write_text(f"def edited_{n}():\n    return {n}\n")
                times.append(await timed(ask(first, QUESTIONS[0])))
                levels.append(megabytes([pid]))
            (tree / "edited.py").unlink()
            engine = psutil.Process((await status(first))["pid"])
        engine.terminate()
    fifth = max(1, edits // 5)
    return row | {
        "after an edit s": median(times),
        "edits": edits,
        "MB early": max(levels[:fifth]),
        "MB late": max(levels[-fifth:]),
    }


async def main(released: str | None, edits: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy_library(Path(scratch, "tenth"), 10)
        for name in "ab":
            copy_library(Path(scratch, "two", name))
        runs = [("a tenth", "tenth", sys.executable, 3), ("the library", "two/a", sys.executable, edits)]
        runs += [("the library, released", "two/a", released, 3)] if released else []
        runs += [("two copies", "two", sys.executable, 3)]
        report("folder", [{"tree": title} | await measure(Path(scratch, own), *rest) for title, own, *rest in runs])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--released", metavar="PYTHON", help="the interpreter of an environment with another release")
    parser.add_argument(
        "--edits", type=int, default=100, help="rounds of edit and search, to show that memory is level"
    )
    options = parser.parse_args()
    anyio.run(main, options.released, options.edits)
