"""Duplicates among a million rows: how many of the exact search's are found, in what time and memory.

Encoding so many texts takes long, so their vectors are made from those of 20,000 real titles. Each row mixes two
titles, and one row in ten is an earlier row with a little of a third, so that cosines lie on both sides of the cut-off.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from mcp_local_semantics import Semantics
from mcp_local_semantics.server.maths.partitions import find_repeats
from mcp_local_semantics.server.maths.repeats import Repeats
from mcp_local_semantics.server.maths.threads import one_math_thread
from mcp_local_semantics.server.maths.vectors import rounded, unit

from .harness import cache_folder, read_jsonl, report

_CUT_OFF = 0.9
_SAMPLED_ROWS = 10_000
_BLOCK_ROWS = 5000


def write_vectors(path: Path, titles: np.ndarray, count: int) -> np.ndarray:
    draw = np.random.default_rng(0)
    mixed = draw.integers(len(titles), size=(count, 2))
    copies = np.flatnonzero(draw.random(count) < 0.1)
    mixed[copies] = mixed[(copies * draw.random(len(copies))).astype(int)]
    edits = np.zeros((count, 1), np.float32)
    edits[copies] = 0.8 * draw.random((len(copies), 1))
    with path.open("wb") as file:
        for start in range(0, count, _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            block = titles[mixed[rows]].sum(axis=1)
            block += edits[rows] * titles[draw.integers(len(titles), size=len(block))]
            unit(block).tofile(file)
    return np.memmap(path, np.float32, "r", shape=(count, titles.shape[1]))


def share_found(vectors: np.ndarray, repeats: Repeats) -> dict[str, Any]:
    """Of the sampled rows that reach the cut-off with an earlier row that is kept, the share that was found."""
    sample = np.sort(np.random.default_rng(1).choice(len(vectors), _SAMPLED_ROWS, replace=False))
    queries = vectors[sample]
    is_repeat = np.zeros(len(sample), bool)
    for start in range(0, len(vectors), _BLOCK_ROWS):
        rows = np.arange(start, min(start + _BLOCK_ROWS, len(vectors)))
        kept = rows[repeats.are_kept(rows)]
        later = slice(np.searchsorted(sample, start), None)
        reaches = rounded(queries[later] @ vectors[kept].T) >= repeats.least_score
        is_repeat[later] |= (reaches & (kept < sample[later, None])).any(axis=1)
    is_found = ~repeats.are_kept(sample)
    return {
        "repeats in the sample": int(is_repeat.sum()),
        "found": float(is_found[is_repeat].mean()),
        "false": int(is_found[~is_repeat].sum()),
    }


@contextmanager
def timing() -> Iterator[dict[str, float]]:
    """Gives a row that has the times once the block has ended."""
    times: dict[str, float] = {}
    started = time.perf_counter()
    cpu_before = time.process_time()
    yield times
    times["s"] = time.perf_counter() - started
    times["CPU s"] = time.process_time() - cpu_before


def measure(vectors: np.ndarray) -> dict[str, Any]:
    process = psutil.Process()
    levels: list[float] = []

    def note_memory() -> None:
        # The pages of the file are the system's cache, which it takes back when it needs to.
        memory = process.memory_info()
        levels.append((memory.rss - getattr(memory, "shared", 0)) / 2**20)

    with timing() as times:
        repeats = one_math_thread(lambda: find_repeats(vectors, _CUT_OFF, note_memory))
    cost = {**times, "MB at most, without the file": max(levels)}
    return {"library": "this", "rows": len(vectors), "repeats": repeats.count, **cost, **share_found(vectors, repeats)}


def measure_semhash(vectors: np.ndarray) -> dict[str, Any]:
    from semhash import SemHash

    records = [str(row) for row in range(len(vectors))]
    with timing() as times:
        index = SemHash.from_embeddings(np.array(vectors), records, model=None)
        repeats = index.self_deduplicate(_CUT_OFF).filtered
    return {"library": "semhash", "rows": len(vectors), "repeats": len(repeats), **times}


def main(options: argparse.Namespace) -> None:
    texts = [row["text"] for row in read_jsonl(options.data / "stackoverflow/test.jsonl")]
    with cache_folder(options.cache) as cache, Semantics(cache_dir=cache) as semantics:
        titles = semantics.embed(texts)
    with tempfile.TemporaryDirectory() as scratch:
        vectors = write_vectors(Path(scratch, "vectors"), titles, options.rows)
        rows = [measure(vectors)]
        print(rows[0], file=sys.stderr, flush=True)
        if options.semhash:
            rows.append(measure_semhash(vectors))
        report("neighbours", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--semhash", action="store_true", help="time semhash on the same vectors")
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    main(parser.parse_args())
