"""Templates of the loghub samples, and of a million lines against `sed | sort | uniq -c`. Needs a POSIX shell."""

import argparse
import csv
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import anyio
import psutil

from mcp_local_semantics.server.readers.logs.templates import Templates
from mcp_local_semantics.server.tasks import companions

from .harness import cache_folder, call, megabytes, own_servers, report, seconds, server, timed

_PIPELINE = "LC_ALL=C sed -E 's/[0-9]+/N/g' \"$0\" | LC_ALL=C sort | uniq -c"


def separation(sample: Path) -> dict[str, Any]:
    """An event has a template of its own if some template holds its lines and no other event's."""
    with sample.with_name(sample.name + "_structured.csv").open(encoding="utf-8", newline="") as file:
        events = [row["EventId"] for row in csv.DictReader(file)]
    lines, templates = sample.read_text("utf-8").split("\n")[: len(events)], Templates()
    templates.add("\n".join(lines), range(len(lines)))
    merged, held = templates.merged_forms(), defaultdict[str, Counter[str]](Counter)
    for line, event in zip(lines, events, strict=True):
        (alone := Templates()).add(line, [0])
        held[merged[next(iter(alone.result()))]][event] += 1
    own = {next(iter(counts)) for counts in held.values() if len(counts) == 1}
    row = {"log": sample.parent.name, "events": len(set(events)), "templates": len(held)}
    return row | {"own template": len(own) / len(set(events)), "templates / events": len(held) / len(set(events))}


def write_log(path: Path, sample: Path, lines: int) -> None:
    """The sample's lines in a random order, each with new digits."""
    draw, own = random.Random(0), sample.read_text("utf-8").splitlines()
    forms = [
        re.sub(r"\d{2,}", lambda run: f"{{{len(run[0]) % 3}}}", line.replace("{", "(").replace("}", ")"))
        for line in own
    ]
    with path.open("w", encoding="utf-8") as file:
        for form in draw.choices(forms, k=lines):
            file.write(form.format(draw.randrange(1000), draw.randrange(100_000), draw.randrange(10, 60)) + "\n")


async def speed(sample: Path, lines: int) -> dict[str, Any]:
    peak = 0.0

    async def watch() -> None:
        nonlocal peak
        [pid] = own_servers()
        while True:
            peak = max(peak, megabytes([pid, *(child.pid for child in psutil.Process(pid).children())]))
            await anyio.sleep(0.1)

    with tempfile.TemporaryDirectory() as scratch, cache_folder() as cache:
        write_log(path := Path(scratch, "app.log"), sample, lines)
        shell = seconds(partial(subprocess.run, ["sh", "-c", _PIPELINE, path], stdout=subprocess.DEVNULL, check=True))
        async with server(cache, roots=scratch) as client, companions() as group:
            group.start_soon(watch)
            ask = partial(call, client, "cluster_texts", paths=["app.log"], split="templates", brief=True)
            took = await timed(ask())
            row = {"lines": lines, "MB of log": path.stat().st_size / 2**20, "templates": (await ask())["total"]}
    return row | {"s": took, "over the pipeline": took / shell, "server and reader MB": peak}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loghub", type=Path, required=True, help="a checkout of logpai/loghub")
    loghub = parser.parse_args().loghub
    rows = [separation(sample) for sample in sorted(loghub.glob("*/*_2k.log"))]
    summaries = [
        {"log": how.__name__} | {name: how(row[name] for row in rows) for name in list(rows[0])[3:]}
        for how in (mean, median)
    ]
    report("templates", rows + summaries)
    report("logs", [anyio.run(speed, loghub / "OpenSSH/OpenSSH_2k.log", lines) for lines in (100_000, 1_000_000)])
