"""Streamed jobs on the command line: time and memory by the number of rows, and the pace against the bare pool."""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from mcp_local_semantics import Semantics

from .harness import Texts, cache_folder, environment, report

_COMMAND = [str(Path(sys.executable).with_name("local-semantics"))]
_PHRASES = 20_000
_COPIED_SHARE = 0.1
_CUT_OFF = 0.9
_CHECKED_ROWS = 2000
_BLOCK_ROWS = 20_000
_POLL_SECONDS = 0.2
_JOBS = {
    "classify": ["classify", "--label", "files", "--label", "numbers", "--label", "errors", "--format", "csv"],
    "search": ["search", "what happens when a file is closed"],
    "cluster": ["cluster", "--groups", "20"],
    "duplicates": ["compare", "--duplicates-above", str(_CUT_OFF), "--brief", "--format", "json"],
}


class Run(NamedTuple):
    """What one command took."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    megabytes_with_workers: float


def texts_of(count: int) -> Iterator[str]:
    """Each is two phrases of real prose. A tenth repeat a recent one with a word more."""
    phrases = Texts().take(_PHRASES, 5, 9)
    draw = random.Random(0)
    recent: list[str] = []
    for number in range(count):
        if recent and draw.random() < _COPIED_SHARE:
            yield f"{draw.choice(recent)} again"
            continue
        text = f"{draw.choice(phrases)} {draw.choice(phrases)}"
        if number < _PHRASES:
            recent.append(text)
        else:
            recent[draw.randrange(len(recent))] = text
        yield text


def write_table(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "day", "text"])
        for number, text in enumerate(texts_of(count)):
            writer.writerow([number, f"2026-{number % 12 + 1:02}-15", text])


def run_job(job: str, table: Path, cache: Path, output: Path, **settings: object) -> Run:
    """Run the command with an engine of its own, and watch it and its workers."""
    words = [*_COMMAND, *_JOBS[job], str(table), "--field", "text"]
    cpu_by_process: dict[int, float] = {}
    peak = 0
    peak_with_workers = 0
    started = time.perf_counter()
    with output.open("wb") as file:
        command = psutil.Popen(words, stdout=file, env=environment(cache, share=0, **settings))
    while command.poll() is None:
        with suppress(psutil.Error):
            family = [command, *command.children(recursive=True)]
            sizes = [process.memory_info().rss for process in family]
            peak = max(peak, sizes[0])
            peak_with_workers = max(peak_with_workers, sum(sizes))
            for process in family:
                cpu_by_process[process.pid] = sum(process.cpu_times()[:2])
        time.sleep(_POLL_SECONDS)
    if command.returncode:
        raise subprocess.CalledProcessError(command.returncode, words)
    return Run(time.perf_counter() - started, sum(cpu_by_process.values()), peak / 2**20, peak_with_workers / 2**20)


def share_of_repeats_found(table: Path, cache: Path, count: int) -> float:
    """Of some random rows that an exact search finds to repeat a row that was kept, the share that was marked."""
    with table.open(encoding="utf-8", newline="") as file:
        rows = [(row["text"], bool(row["duplicate_of"])) for row in csv.DictReader(file)]
    is_marked = np.array([is_repeat for _, is_repeat in rows])
    checked = np.array(random.Random(1).sample(range(count), min(count, _CHECKED_ROWS * 10)))
    is_repeat = np.zeros(len(checked), bool)
    with Semantics(encoder="hash", cache_dir=cache, share=0, disk_mb=0) as semantics:
        checked_vectors = semantics.embed([rows[index][0] for index in checked])
        for start in range(0, count, _BLOCK_ROWS):
            kept = start + np.flatnonzero(~is_marked[start : start + _BLOCK_ROWS])
            kept_vectors = semantics.embed([rows[index][0] for index in kept])
            for first in range(0, len(checked), _CHECKED_ROWS):
                part = slice(first, first + _CHECKED_ROWS)
                reaches = np.round(checked_vectors[part] @ kept_vectors.T, 4) >= _CUT_OFF
                is_repeat[part] |= (reaches & (kept < checked[part, None])).any(axis=1)
    return float(is_marked[checked[is_repeat]].mean())


def by_size(jobs: list[str], sizes: list[int], scratch: Path) -> list[dict[str, Any]]:
    """With the hash encoder, so that all but the model is measured."""
    rows: list[dict[str, Any]] = []
    table = scratch / "table.csv"
    output = scratch / "output"
    for size in sizes:
        write_table(table, size)
        for job in jobs:
            with cache_folder(encoder="hash") as cache:
                run = run_job(job, table, cache, output, encoder="hash")
                row = {"job": job, "rows": size, "s": run.seconds, "CPU s": run.cpu_seconds, "MB": run.megabytes}
                row["MB with workers"] = run.megabytes_with_workers
                row["repeats found"] = ""
                if job == "duplicates":
                    written = Path(json.loads(output.read_text("utf-8"))["table"])
                    row["repeats found"] = share_of_repeats_found(written, cache, size)
            print(row, file=sys.stderr, flush=True)
            rows.append(row)
    return rows


def against_pool(size: int, scratch: Path) -> dict[str, Any]:
    """With the real encoder: the streamed command, and the same texts handed to the pool from memory."""
    table = scratch / "table.csv"
    write_table(table, size)
    texts = list(texts_of(size))
    with cache_folder() as cache:
        with Semantics(cache_dir=cache, share=0, disk_mb=0) as semantics:
            semantics.embed(["warm up"])
            started = time.perf_counter()
            for start in range(0, size, _BLOCK_ROWS):
                semantics.embed(texts[start : start + _BLOCK_ROWS])
            pool_seconds = time.perf_counter() - started
        run = run_job("classify", table, cache, scratch / "output")
    return {"rows": size, "pool s": pool_seconds, "job s": run.seconds, "of the pool": pool_seconds / run.seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--jobs", nargs="+", choices=_JOBS, default=["classify", "search"])
    parser.add_argument("--real", action="store_true", help="time the first size with the real encoder instead")
    parser.add_argument("--command", help="the local-semantics of another release, to measure that")
    options = parser.parse_args()
    _COMMAND[0] = options.command or _COMMAND[0]
    with tempfile.TemporaryDirectory() as scratch:
        if options.real:
            report("streamed against the pool", [against_pool(options.rows[0], Path(scratch))])
        else:
            report("large tables", by_size(options.jobs, options.rows, Path(scratch)))


if __name__ == "__main__":
    main()
