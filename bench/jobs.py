"""The five jobs of docs/jobs.md on 1,200 tickets made from Banking77, and the bytes of their answers."""

import argparse
import csv
import json
import random
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import anyio

from .harness import cache_folder, call, read_jsonl, report, server
from .logs import write_log

_REPEATS = 40


def write_tickets(data: Path, folder: Path) -> list[str]:
    """Of ten intents, with 50 titles that suit none and 40 repeats. Also a FAQ for five. Returns the intents."""
    draw, train = random.Random(0), read_jsonl(data / "banking77/train.jsonl")
    teams = draw.sample(sorted({row["label"] for row in train}), 10)
    texts = draw.sample([row["text"] for row in train if row["label"] in teams], 1110)
    texts += [row["text"] for row in draw.sample(read_jsonl(data / "stackoverflow/test.jsonl"), 50)]
    texts += draw.sample(texts, _REPEATS)
    draw.shuffle(texts)
    with (folder / "tickets.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            [f"T{n:05}", f"2026-{1 + n // 100:02}-{1 + n % 28:02}", "card" if "card" in text else "account", text]
            for n, text in enumerate(texts)
        ]
        csv.writer(file).writerows([["id", "opened", "product", "body"], *rows])
    asked = {row["label"]: row["text"] for row in read_jsonl(data / "banking77/test.jsonl")}
    (folder / "faq.md").write_text(
        "".join(f"## {asked[team].strip()}\n\nSee the app's help.\n\n" for team in teams[:5]), "utf-8"
    )
    return teams


async def main(data: Path, loghub: Path, is_shown: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch, cache_folder() as cache:
        teams = write_tickets(data, Path(scratch))
        write_log(Path(scratch, "app.log"), loghub / "Zookeeper/Zookeeper_2k.log", 20_000)
        async with server(cache, roots=scratch) as client:
            ask = partial(call, client, paths=["tickets.csv"], field="body", brief=True)
            themes = await ask("cluster_texts", where="product = 'card' AND month(opened) = '2026-11'")
            cut_offs, matches = await ask("compare_texts"), await ask("compare_texts", against=["faq.md"])
            jobs: dict[str, list[Any]] = {
                "themes, then the biggest": [
                    themes,
                    await ask("cluster_texts", paths=[themes["table"]], where="group = 0"),
                ],
                "label and count by month": [await ask("classify_texts", labels=teams, by="month(opened)")],
                "remove the repeats": [cut_offs, await ask("compare_texts", duplicates_above=0.995)],
                "what the FAQ answers": [matches, await ask("compare_texts", against=["faq.md"], min_score=0.6)],
                "what went wrong": [await ask("cluster_texts", paths=["app.log"], field=None, split="templates")],
            }
    sent = {job: [json.dumps(own, separators=(",", ":"), ensure_ascii=False) for own in jobs[job]] for job in jobs}
    if is_shown:
        print(*(text for texts in sent.values() for text in texts), sep="\n\n")
    report("jobs", [{"job": job, "calls": len(own), "bytes": len("".join(own).encode())} for job, own in sent.items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--loghub", type=Path, required=True, help="a checkout of logpai/loghub")
    parser.add_argument("--show", action="store_true", help="print the answers too")
    options = parser.parse_args()
    anyio.run(main, options.data, options.loghub, options.show)
