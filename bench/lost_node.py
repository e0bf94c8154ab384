"""A streamed job on a two-node Ray cluster that loses a node on the way, against the same job on the local pool."""

import argparse
import filecmp
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anyio

from mcp_local_semantics import AsyncSemantics

from .cluster import two_nodes
from .harness import cache_folder, environment, report
from .large import write_table

_COMMAND = Path(sys.executable).with_name("local-semantics")
_LABELS = ("classes and objects", "errors and exceptions", "numbers", "text and strings")
_POLL_SECONDS = 0.5


def start_job(table: Path, output: Path, cache: Path, **settings: object) -> subprocess.Popen[bytes]:
    line = [str(_COMMAND), "classify", str(table)]
    line += ["--field", "text", "--format", "csv"]
    line += [f"--label={label}" for label in _LABELS]
    with output.open("wb") as file:
        return subprocess.Popen(line, stdout=file, env=environment(cache, workers=2, **settings))


def finish(job: subprocess.Popen[bytes]) -> None:
    if job.wait():
        sys.exit("The job failed.")


async def wait_for_texts(job: subprocess.Popen[bytes], cache: Path, model: str, count: int) -> dict[str, int]:
    """Wait until the engine has encoded so many texts, or the job has ended. Returns how far it is."""
    async with AsyncSemantics(cache_dir=cache, encoder="ray", model=model) as semantics:
        while True:
            engine = await semantics.status()
            if engine["encoded"] >= count or job.poll() is not None:
                return {"encoded": engine["encoded"], "encoders": len(engine["workers"])}
            await anyio.sleep(_POLL_SECONDS)


def run_calm(table: Path, output: Path, model: str) -> float:
    settings = {"encoder": "hash"} if model == "hash" else {"model": model}
    with cache_folder(**settings) as cache:
        started = time.perf_counter()
        finish(start_job(table, output, cache, **settings))
        return time.perf_counter() - started


def run_with_loss(table: Path, output: Path, model: str, rows: int) -> dict[str, object]:
    with cache_folder(encoder="hash") as cache:
        # The nodes keep what they build of a model here too.
        os.environ["MCP_SEMANTICS_CACHE_DIR"] = str(cache)
        with two_nodes() as cluster:
            started = time.perf_counter()
            job = start_job(table, output, cache, encoder="ray", model=model)
            before = anyio.run(wait_for_texts, job, cache, model, rows // 3)
            [second_node] = cluster.worker_nodes
            cluster.remove_node(second_node, allow_graceful=False)
            finish(job)
            seconds = time.perf_counter() - started
            after = anyio.run(wait_for_texts, job, cache, model, 0)
    return {
        "through Ray, s": seconds,
        "texts encoded at the loss": before["encoded"],
        "texts encoded in all": after["encoded"],
        "encoders before": before["encoders"],
        "encoders after": after["encoders"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--model", default="hash", help="hash, or a model's name")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="bench-") as temporary:
        table = Path(temporary, "table.csv")
        calm = Path(temporary, "calm.csv")
        troubled = Path(temporary, "troubled.csv")
        write_table(table, options.rows)
        row: dict[str, object] = {"rows": options.rows, "model": options.model}
        row |= run_with_loss(table, troubled, options.model, options.rows)
        row["on the local pool, s"] = run_calm(table, calm, options.model)
        with troubled.open("rb") as file:
            row["lines written"] = sum(1 for _ in file)
        row["the same bytes"] = filecmp.cmp(calm, troubled, shallow=False)
    report("lost-node", [row])


if __name__ == "__main__":
    main()
