"""How often `against` finds the right partner, and what 20,000 against 20,000 cost."""

import argparse
import csv
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import anyio
import numpy as np
import psutil
from mcp import Client

from .harness import (
    cache_folder,
    call,
    complete,
    memory_levels,
    own_servers,
    read_jsonl,
    report,
    server,
    timed,
    write_jsonl,
)


class Lists(NamedTuple):
    """Two lists, and for each text of the first the positions of its true partners."""

    first: list[str]
    second: list[str]
    partners: list[list[int]]


def catalogues(folder: Path) -> Lists:
    first = read_jsonl(folder / "first.jsonl")
    second = read_jsonl(folder / "second.jsonl")
    return Lists([row["text"] for row in first], [row["text"] for row in second], [row["partners"] for row in first])


def messages_against(data: Path, text_of_intent: dict[str, str]) -> Lists:
    messages = read_jsonl(data / "banking77/test.jsonl")
    intents = list(text_of_intent)
    partners = [[intents.index(row["label"])] for row in messages]
    return Lists([row["text"] for row in messages], list(text_of_intent.values()), partners)


def every_set(data: Path) -> dict[str, Lists]:
    examples = {row["label"]: row["text"] for row in read_jsonl(data / "banking77/train.jsonl")}
    names = {intent: intent.replace("_", " ") for intent in examples}
    return {
        "Abt-Buy": catalogues(data / "abt-buy"),
        "DBLP-ACM": catalogues(data / "dblp-acm"),
        "Banking77, the intents' names": messages_against(data, names),
        "Banking77, one question for each": messages_against(data, examples),
    }


def as_table(path: Path, texts: list[str]) -> list[str]:
    return [write_jsonl(path, ({"text": text} for text in texts))]


async def measure(client: Client, scratch: Path, lists: Lists, **arguments: Any) -> dict[str, float]:
    first = as_table(scratch / "first.jsonl", lists.first)
    second = as_table(scratch / "second.jsonl", lists.second)
    answer = await complete(
        client, "compare_texts", paths=first, against=second, brief=True, min_confidence=0, **arguments
    )
    with open(answer["table"], encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    chosen = [int(row["match_line"] or 0) - 1 for row in rows]
    is_right = np.array([partner in true for partner, true in zip(chosen, lists.partners, strict=True)])
    # A release before `confidence` is cut by its score.
    confidence = np.array([float(row.get("confidence", row["score"])) for row in rows])
    with_partner = sum(map(bool, lists.partners))
    return {"right first": is_right.sum() / with_partner, "best F1": best_f1(is_right, confidence, with_partner)}


def best_f1(is_right: np.ndarray, confidence: np.ndarray, with_partner: int) -> float:
    f1_scores: list[float] = []
    for cut_off in np.unique(confidence):
        is_kept = confidence >= cut_off
        f1_scores.append(2 * is_right[is_kept].sum() / (is_kept.sum() + with_partner))
    return max(f1_scores)


async def quality(data: Path, cache: Path, scratch: Path, pythons: dict[str, str]) -> None:
    rows: list[dict[str, Any]] = []
    for version, python in pythons.items():
        async with server(cache, python=python, roots=scratch) as client:
            for name, lists in every_set(data).items():
                rows.append({"set": name, "version": version, **await measure(client, scratch, lists)})
                if version == "this" and len(lists.first) < 2 * len(lists.second):
                    figures = await measure(client, scratch, lists, one_to_one=True)
                    rows.append({"set": name, "version": "this, one to one", **figures})
    report("lists", rows)


async def cost(data: Path, cache: Path, scratch: Path, pythons: dict[str, str]) -> None:
    titles = [row["text"] for row in read_jsonl(data / "stackoverflow/test.jsonl")]
    shortened = [title.rsplit(maxsplit=1)[0] for title in reversed(titles)]
    first = as_table(scratch / "first.jsonl", titles)
    second = as_table(scratch / "second.jsonl", shortened)
    rows: list[dict[str, Any]] = []
    for version, python in pythons.items():
        async with server(cache, python=python, roots=scratch) as client:
            for paths in (first, second):
                await complete(client, "classify_texts", paths=paths, labels=["any"], brief=True)
        # A new server, with the vectors in the engine.
        async with server(cache, python=python, roots=scratch) as client:
            [pid] = own_servers()
            cpu_before = sum(psutil.Process(pid).cpu_times()[:2])
            async with memory_levels([pid]) as levels:
                took = await timed(call(client, "compare_texts", paths=first, against=second, brief=True))
            cpu = sum(psutil.Process(pid).cpu_times()[:2]) - cpu_before
        rows.append({"version": version, "s": took, "CPU s": cpu, "MB at most": max(levels)})
    report("lists-cost", rows)


async def main(options: argparse.Namespace) -> None:
    pythons = {"this": sys.executable}
    if options.released:
        pythons["released"] = options.released
    job = cost if options.cost else quality
    with tempfile.TemporaryDirectory() as scratch, cache_folder(options.cache) as cache:
        await job(options.data.resolve(), cache, Path(scratch), pythons)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cost", action="store_true", help="measure time and memory, and not quality")
    parser.add_argument("--released", metavar="PYTHON", help="the Python of a release, to measure beside this")
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    anyio.run(main, parser.parse_args())
