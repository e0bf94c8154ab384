"""Templates of the loghub samples, and of a million lines against `sed | sort | uniq -c`. Needs a POSIX shell."""

import argparse
import csv
import itertools
import random
import re
import subprocess
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import anyio
import psutil

from mcp_local_semantics.server.readers.logs.events import event_starts
from mcp_local_semantics.server.readers.logs.line_roles import looks_of
from mcp_local_semantics.server.readers.logs.templates import Templates, merged_patterns
from mcp_local_semantics.server.tasks import companions

from .harness import cache_folder, call, megabytes, own_servers, report, seconds, server, timed

_PIPELINE = "LC_ALL=C sed -E 's/[0-9]+/N/g' \"$0\" | LC_ALL=C sort | uniq -c"
_SHARES = ("own template", "templates / events")


def labels_of(sample: Path) -> list[str]:
    """The kind of event that loghub gives each line."""
    with open(f"{sample}_structured.csv", encoding="utf-8", newline="") as file:
        return [row["EventId"] for row in csv.DictReader(file)]


def templates_of(lines: list[str]) -> list[str]:
    """The template that each line belongs to."""
    starts = event_starts(lines, looks_of(lines))
    spans = list(itertools.pairwise([*starts, len(lines)]))
    events = ["\n".join(lines[start:end]) for start, end in spans]
    patterns = Templates().add(events, starts, starts)
    merged = merged_patterns(dict.fromkeys(patterns))
    templates = []
    for pattern, (start, end) in zip(patterns, spans, strict=True):
        templates += itertools.repeat(merged[pattern], end - start)
    return templates


def separation(sample: Path) -> dict[str, Any]:
    """How well templates keep kinds of event apart. A kind has its own template if one holds no other kind."""
    labels = labels_of(sample)
    lines = sample.read_text("utf-8").split("\n")[: len(labels)]
    labels_by_template = defaultdict[str, set[str]](set)
    for template, label in zip(templates_of(lines), labels, strict=True):
        labels_by_template[template].add(label)
    apart: set[str] = set()
    for held in labels_by_template.values():
        if len(held) == 1:
            apart |= held
    kinds = len(set(labels))
    return {
        "log": sample.parent.name,
        "events": kinds,
        "templates": len(labels_by_template),
        "own template": len(apart) / kinds,
        "templates / events": len(labels_by_template) / kinds,
    }


def summaries(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The mean and the median over the samples."""
    result = []
    for average in (mean, median):
        summary: dict[str, Any] = {"log": average.__name__}
        for name in _SHARES:
            summary[name] = average(row[name] for row in rows)
        result.append(summary)
    return result


def write_log(path: Path, sample: Path, lines: int) -> None:
    """Write the sample's lines in a random order, each with new digits."""
    draw = random.Random(0)
    forms = [_with_gaps(line) for line in sample.read_text("utf-8").splitlines()]
    with path.open("w", encoding="utf-8") as file:
        for form in draw.choices(forms, k=lines):
            numbers = draw.randrange(1000), draw.randrange(100_000), draw.randrange(10, 60)
            file.write(form.format(*numbers) + "\n")


def _with_gaps(line: str) -> str:
    """A line as a format string, with one of three gaps for each run of digits."""
    line = line.replace("{", "(").replace("}", ")")
    return re.sub(r"\d{2,}", lambda digits: f"{{{len(digits[0]) % 3}}}", line)


async def watch_memory(readings: list[float]) -> None:
    """Keep adding the megabytes of the server and its reader."""
    [pid] = own_servers()
    while True:
        children = [child.pid for child in psutil.Process(pid).children()]
        readings.append(megabytes([pid, *children]))
        await anyio.sleep(0.1)


async def speed(sample: Path, lines: int) -> dict[str, Any]:
    """The time and memory of one call that groups a log."""
    memory: list[float] = []
    with tempfile.TemporaryDirectory() as scratch, cache_folder() as cache:
        path = Path(scratch, "app.log")
        write_log(path, sample, lines)
        log_bytes = path.stat().st_size
        pipeline = partial(subprocess.run, ["sh", "-c", _PIPELINE, path], stdout=subprocess.DEVNULL, check=True)
        pipeline_seconds = seconds(pipeline)
        async with server(cache, roots=scratch) as client, companions() as group:
            group.start_soon(watch_memory, memory)
            ask = partial(call, client, "cluster_texts", paths=["app.log"], split="templates", brief=True)
            call_seconds = await timed(ask())
            answer = await ask()
    return {
        "lines": lines,
        "MB of log": log_bytes / 2**20,
        "templates": answer["total"],
        "s": call_seconds,
        "over the pipeline": call_seconds / pipeline_seconds,
        "server and reader MB": max(memory),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loghub", type=Path, required=True, help="a checkout of logpai/loghub")
    loghub = parser.parse_args().loghub
    rows = [separation(sample) for sample in sorted(loghub.glob("*/*_2k.log"))]
    report("templates", rows + summaries(rows))
    sample = loghub / "OpenSSH/OpenSSH_2k.log"
    report("logs", [anyio.run(speed, sample, lines) for lines in (100_000, 1_000_000)])


if __name__ == "__main__":
    main()
