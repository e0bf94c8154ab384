"""Whether one default search shows all the lines of a commit, and how much of a text answer is the files' own text."""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import anyio

from .harness import cache_folder, complete, read_jsonl, report, server
from .search_sets import faq

_POINTER = re.compile(r"(\S+):(\d+)(?:-(\d+))?")
_NUMBERED_LINE = re.compile(r"^\d+ (.*\n?)", re.MULTILINE)


def lines_in(answer: dict[str, Any], path: str) -> tuple[set[int], set[int]]:
    """The lines of a file that the hits show, and those that `more` points at."""
    shown: set[int] = set()
    for hit in answer["result"]:
        if hit["path"] == path and not hit["text"].endswith("…"):
            shown.update(range(hit["line"], hit["end_line"] + 1))
    pointed: set[int] = set()
    for place in map(_POINTER.match, answer.get("more", [])):
        if place and place[1] == path:
            pointed.update(range(int(place[2]), int(place[3] or place[2]) + 1))
    return shown, pointed


async def measure(cache: Path, python: str, root: Path, questions: list[dict[str, Any]]) -> dict[str, float]:
    marks: list[tuple[bool, bool, int]] = []
    async with server(cache, python=python, roots=root) as client:
        for question in questions:
            answer = await complete(client, "semantic_search", query=question["text"], paths=["."])
            shown, pointed = lines_in(answer, question["path"])
            lines = set(question["lines"])
            size = len(json.dumps(answer, ensure_ascii=False, separators=(",", ":")).encode())
            marks.append((lines <= shown, bool(lines & (shown | pointed)), size))
    return dict(zip(("all lines", "one line", "bytes"), map(mean, zip(*marks, strict=True)), strict=True))


async def own_share(cache: Path, root: Path, queries: list[str]) -> float:
    async with server(cache, roots=root, answers="text") as client:
        results = [await client.call_tool("semantic_search", {"query": query, "paths": ["."]}) for query in queries]
    text = "\n".join(result.content[0].text for result in results)
    return len("".join(_NUMBERED_LINE.findall(text)).encode()) / len(text.encode())


async def main(options: argparse.Namespace) -> None:
    rows: list[dict[str, Any]] = []
    is_this_release = options.python == sys.executable
    with cache_folder(options.cache) as cache, tempfile.TemporaryDirectory() as scratch:
        for path in sorted((options.data / "commits").glob("*.jsonl")):
            questions = read_jsonl(path)
            root = options.repositories.resolve() / path.stem
            row = {
                "set": path.stem,
                "questions": len(questions),
                **await measure(cache, options.python, root, questions),
            }
            if is_this_release and not options.quick:
                row["own text"] = await own_share(cache, root, [question["text"] for question in questions])
            rows.append(row)
        count = sum(row["questions"] for row in rows)
        names = list(rows[0])[2:]
        means = {name: sum(row[name] * row["questions"] for row in rows) / count for name in names}
        rows.append({"set": "all", "questions": count, **means})
        if is_this_release and not options.quick:
            prose = next(faq(options.data, Path(scratch)))
            share = await own_share(cache, prose.root, [question.text for question in prose.questions])
            rows.append({"set": "faq", "questions": len(prose.questions), "own text": share})
    report("commits", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repositories", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    parser.add_argument("--python", default=sys.executable, help="that of another release, to measure that")
    parser.add_argument("--quick", action="store_true", help="leave out the share of own text")
    anyio.run(main, parser.parse_args())
