"""The jobs of the guides on 1,200 tickets made from Banking77, and the bytes of their answers."""

import argparse
import csv
import json
import random
import tempfile
from pathlib import Path
from typing import Any

import anyio
from mcp import Client

from .harness import cache_folder, call, read_jsonl, report, server
from .logs import write_log
from .trial import Rows, labels_of, with_labels

Answer = dict[str, Any]

_TEAMS = 10
_ANSWERED_TEAMS = 5
_ON_TOPIC = 1110
_OFF_TOPIC = 50
_REPEATS = 40
_SAMPLE = 100
_LOG_LINES = 20_000


class Tickets:
    """A table of ten intents, with 50 titles that suit none and 40 repeats, and a FAQ that answers five."""

    def __init__(self, data: Path, folder: Path) -> None:
        draw = random.Random(0)
        train = read_jsonl(data / "banking77/train.jsonl")
        self.teams = draw.sample(labels_of(train), _TEAMS)
        self.rows: Rows = draw.sample(with_labels(train, self.teams), _ON_TOPIC)
        titles = draw.sample(read_jsonl(data / "stackoverflow/test.jsonl"), _OFF_TOPIC)
        self.rows += [{"text": title["text"], "label": ""} for title in titles]
        self.rows += draw.sample(self.rows, _REPEATS)
        draw.shuffle(self.rows)
        self._write_table(folder / "tickets.csv")
        self._write_faq(folder / "faq.md", read_jsonl(data / "banking77/test.jsonl"))

    def _write_table(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "opened", "product", "body"])
            for n, row in enumerate(self.rows):
                opened = f"2026-{1 + n // 100:02}-{1 + n % 28:02}"
                product = "card" if "card" in row["text"] else "account"
                writer.writerow([f"T{n:05}", opened, product, row["text"]])

    def _write_faq(self, path: Path, questions: Rows) -> None:
        question_of = {row["label"]: row["text"].strip() for row in questions}
        entries = [f"## {question_of[team]}\n\nSee the app's help.\n\n" for team in self.teams[:_ANSWERED_TEAMS]]
        path.write_text("".join(entries), "utf-8")


async def run_jobs(client: Client, tickets: Tickets) -> dict[str, list[Answer]]:
    async def ask(tool: str, **arguments: Any) -> Answer:
        usual = {"paths": ["tickets.csv"], "field": "body", "brief": True}
        return await call(client, tool, **usual | arguments)

    async def checked_labels(**arguments: Any) -> list[Answer]:
        drawn = await ask("classify_texts", labels=tickets.teams, sample=_SAMPLE, max_chars=20_000, **arguments)
        known = {item["index"]: tickets.rows[item["index"]]["label"] for item in drawn["sample"]}
        return [drawn, await ask("classify_texts", labels=tickets.teams, known=known, **arguments)]

    themes = await ask("cluster_texts", where="product = 'card' AND month(opened) = '2026-11'")
    return {
        "themes, then the biggest": [themes, await ask("cluster_texts", paths=[themes["table"]], where="group = 0")],
        "themes above many groups": [await ask("cluster_texts", paths=["banking.jsonl"], field="text")],
        "label and count by month": [await ask("classify_texts", labels=tickets.teams, by="month(opened)")],
        "label a sample, then all": await checked_labels(),
        "tag a sample, then all": await checked_labels(multi_label=True),
        "remove the repeats": [await ask("compare_texts"), await ask("compare_texts", duplicates_above=0.995)],
        "what the FAQ answers": [
            await ask("compare_texts", against=["faq.md"]),
            await ask("compare_texts", against=["faq.md"], min_score=0.6),
        ],
        "what went wrong": [await ask("cluster_texts", paths=["app.log"], field=None, split="templates")],
    }


def as_sent(answer: Answer) -> str:
    return json.dumps(answer, separators=(",", ":"), ensure_ascii=False)


def cost(answer: Answer) -> int:
    """The bytes of an answer, apart from a sample's own texts."""
    sampled = "".join(item["text"] for item in answer.get("sample", []))
    return len(as_sent(answer).encode()) - len(sampled.encode())


async def main(data: Path, loghub: Path, kept: Path | None, is_shown: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch, cache_folder(kept) as cache:
        folder = Path(scratch)
        tickets = Tickets(data, folder)
        (folder / "banking.jsonl").write_bytes((data / "banking77/test.jsonl").read_bytes())
        write_log(folder / "app.log", loghub / "Zookeeper/Zookeeper_2k.log", _LOG_LINES)
        async with server(cache, roots=scratch) as client:
            jobs = await run_jobs(client, tickets)
    rows: list[dict[str, Any]] = []
    for job, answers in jobs.items():
        rows.append({"job": job, "calls": len(answers), "bytes": sum(map(cost, answers))})
        if is_shown:
            print(*map(as_sent, answers), sep="\n\n", end="\n\n")
    report("jobs", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--loghub", type=Path, required=True, help="a checkout of logpai/loghub")
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    parser.add_argument("--show", action="store_true", help="print the answers too")
    options = parser.parse_args()
    anyio.run(main, options.data, options.loghub, options.cache, options.show)
