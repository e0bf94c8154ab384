"""Search quality through MCP, with no setting given.

`--repositories` is a folder with a checkout of each repository in `DATA/code/repositories.jsonl`, under its name.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

import anyio

from .harness import cache_folder, complete, report, server
from .search_sets import SearchSet, add_set_options, chosen_sets


async def measure(cache: Path, python: str, search_set: SearchSet, match: str) -> dict[str, Any]:
    """The mean mark of a set's questions, of each half, and the share of each quality."""
    marks: list[float] = []
    qualities: Counter[str] = Counter()
    async with server(cache, python=python, roots=search_set.root) as client:
        for question in search_set.questions:
            arguments = {"query": question.text, "k": 10, "max_chars": 80_000, "match": match, **question.arguments}
            answer = await complete(client, "semantic_search", **arguments)
            marks.append(question.mark(answer["result"]))
            qualities[answer.get("quality", "")] += 1
    row = {"set": search_set.name, "questions": len(marks), "mark": mean(marks)}
    row["even"] = mean(marks[::2])
    row["odd"] = mean(marks[1::2])
    for quality in ("good", "fair", "poor"):
        row[quality] = qualities[quality] / len(marks)
    return row


def with_means(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Sets whose names begin alike, such as one for each repository, also get a row for their mean."""
    families: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        family, _, member = row["set"].partition(": ")
        if member:
            families.setdefault(family, []).append(row)
    means = [
        {"set": f"{family}, mean"} | {name: mean(row[name] for row in members) for name in ("mark", "even", "odd")}
        for family, members in families.items()
    ]
    return rows + means


async def main(options: argparse.Namespace) -> None:
    rows: list[dict[str, Any]] = []
    with cache_folder(options.cache) as cache, tempfile.TemporaryDirectory() as scratch:
        for search_set in chosen_sets(options, Path(scratch)):
            rows.append(await measure(cache, options.python, search_set, options.match))
    report("search", with_means(rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_options(parser)
    parser.add_argument("--match", default="auto")
    parser.add_argument("--python", default=sys.executable, help="that of another release, to measure that")
    anyio.run(main, parser.parse_args())
