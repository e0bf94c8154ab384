"""What the engine costs: the pool against two bare encoders, a lone query, a long job, and a worker's memory."""

import argparse
import multiprocessing
import os
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import cache
from multiprocessing.pool import Pool
from pathlib import Path
from statistics import median

import anyio
import psutil
from mcp import Client

from mcp_local_semantics.batching.engine import Engine
from mcp_local_semantics.batching.policy import Lane, Policy, Rank
from mcp_local_semantics.batching.shared.client import SharedEngine
from mcp_local_semantics.server.settings import Settings
from mcp_local_semantics.workers.backends import BACKENDS, Encoder, describe, load_encoder
from mcp_local_semantics.workers.cores import ONE_MATH_THREAD, allowed_cpus, pin
from mcp_local_semantics.workers.models.catalogue import ENGLISH, MULTILINGUAL, RERANKER, RETRIEVAL
from mcp_local_semantics.workers.models.pairs import pair_text
from mcp_local_semantics.workers.models.spec import Model, Wanted
from mcp_local_semantics.workers.models.tokenizer import load_tokenizer

from .harness import Texts, cache_folder, call, megabytes, own_servers, report, server, status, timed

Row = dict[str, object]

_TEXTS_OF_A_CALL = 1500
_TEXTS_OF_A_JOBS_PART = 4000
_LONE_QUERIES = 200


@cache
def model_of(name: str) -> Model:
    model = describe(Wanted(name, centred=True))
    assert model
    return model


@cache
def bare_encoder(folder: Path) -> Encoder:
    return load_encoder(model_of(ENGLISH.name), folder)


def batches_of(texts: list[str]) -> list[list[str]]:
    """The texts sorted and cut into full batches, which is the best case for an encoder."""
    model = model_of(ENGLISH.name)
    policy = Policy(BACKENDS[model.encoder].batch_tokens)
    lane = Lane(Rank.LIVE, model)
    policy.add(lane, [(lane.fingerprint, text) for text in texts])
    batches: list[list[str]] = []
    while policy:
        batches.append(policy.take(idle_workers=1).texts)
    return batches


def encode_bare(folder: Path, batches: list[list[str]]) -> float:
    """The texts a second of an encoder in this process, with nothing around it."""
    encoder = bare_encoder(folder)
    started = time.perf_counter()
    for batch in batches:
        encoder.encode(batch)
    seconds = time.perf_counter() - started
    return sum(map(len, batches)) / seconds


def rate_of_two_bare(folder: Path, processes: list[Pool], texts: list[str]) -> float:
    batches = batches_of(texts)
    halves = [batches[0::2], batches[1::2]]
    runs = [process.apply_async(encode_bare, (folder, half)) for process, half in zip(processes, halves, strict=True)]
    return sum(run.get() for run in runs)


@contextmanager
def bare_processes() -> Iterator[list[Pool]]:
    """Two processes, each pinned to a CPU."""
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        yield [stack.enter_context(context.Pool(1, pin, (cpu,))) for cpu in allowed_cpus()[:2]]


@asynccontextmanager
async def shared_engine(folder: Path, workers: int) -> AsyncIterator[Engine]:
    config = Settings.load(cache_dir=folder, workers=workers).engine_config(model_of(ENGLISH.name))
    async with anyio.create_task_group() as group:
        yield SharedEngine(config, group)
        group.cancel_scope.cancel()


async def discard(positions: list[int], vectors: bytes) -> None:
    pass


async def embed(engine: Engine, texts: list[str], name: str = ENGLISH.name, *, bulk: bool = False) -> None:
    await engine.embed(model_of(name), texts, discard, bulk=bulk)


async def rate_through_mcp(client: Client, texts: list[str]) -> float:
    seconds = await timed(call(client, "semantic_search", query="how are exceptions handled", documents=texts))
    return len(texts) / seconds


def cpu_seconds(pids_by_role: dict[str, list[int]]) -> Counter[str]:
    used: Counter[str] = Counter()
    for role, pids in pids_by_role.items():
        for pid in pids:
            times = psutil.Process(pid).cpu_times()
            used[role] += times.user + times.system
    return used


async def against_bare(folder: Path, processes: list[Pool], rounds: int) -> list[Row]:
    """Cold texts in one call through MCP, against the same texts in two bare encoders."""
    texts = Texts(1)
    bare_rates: list[float] = []
    shares: list[float] = []
    async with server(folder, workers=2) as client:
        warming = texts.short(200)
        await rate_through_mcp(client, warming)
        rate_of_two_bare(folder, processes, warming)
        engine = await status(client)
        roles = {
            "two bare encoders": [process.apply(os.getpid) for process in processes],
            "the workers": [worker["pid"] for worker in engine["workers"]],
            "the engine": [engine["pid"]],
            "the server": own_servers(),
        }
        before = cpu_seconds(roles)
        for _ in range(rounds):
            sample = texts.short(_TEXTS_OF_A_CALL)
            bare_rates.append(rate_of_two_bare(folder, processes, sample))
            shares.append(await rate_through_mcp(client, sample) / bare_rates[-1])
            # The engine writes to disk after a call, which must not slow the bare encoders.
            await anyio.sleep(0.3)
        used = cpu_seconds(roles) - before
    rows: list[Row] = [
        {"measure": "two bare encoders, texts/s", "value": median(bare_rates)},
        {"measure": "the pool through MCP / two bare encoders", "value": median(shares)},
    ]
    for role, seconds in used.items():
        rows.append({"measure": f"CPU of {role} for a text, µs", "value": 1e6 * seconds / rounds / _TEXTS_OF_A_CALL})
    return rows


async def lone_query_milliseconds(engine: Engine, queries: list[str]) -> float:
    seconds = [await timed(embed(engine, [query])) for query in queries]
    return 1000 * median(seconds)


async def with_and_without_a_job(folder: Path, processes: list[Pool], rounds: int) -> list[Row]:
    """A long job against two bare encoders, and a lone query with and without a job beside it."""
    texts = Texts(2)
    shares: list[float] = []
    async with shared_engine(folder, workers=2) as engine:
        await embed(engine, texts.short(200))
        for _ in range(rounds // 2):
            part = texts.short(_TEXTS_OF_A_JOBS_PART)
            bare_rate = rate_of_two_bare(folder, processes, part)
            rate = len(part) / await timed(embed(engine, part, bulk=True))
            shares.append(rate / bare_rate)
        queries = texts.short(_LONE_QUERIES)
        bare_query_rate = processes[0].apply(encode_bare, (folder, [[query] for query in queries]))
        alone = await lone_query_milliseconds(engine, queries)
        async with anyio.create_task_group() as group:
            group.start_soon(keep_running_a_job, engine, texts.short(_TEXTS_OF_A_JOBS_PART))
            beside_job = await lone_query_milliseconds(engine, texts.short(_LONE_QUERIES))
            group.cancel_scope.cancel()
    return [
        {"measure": "a long job / two bare encoders", "value": median(shares)},
        {"measure": "a lone query in a bare encoder, ms", "value": 1000 / bare_query_rate},
        {"measure": "a lone query through the shared engine, ms", "value": alone},
        {"measure": "a lone query beside a long job, ms", "value": beside_job},
    ]


async def keep_running_a_job(engine: Engine, part: list[str]) -> None:
    while True:
        await embed(engine, part, bulk=True)


def own_megabytes(pid: int) -> float:
    """The memory of a process that no file backs, and that no other process can share (Linux)."""
    mappings = psutil.Process(pid).memory_maps()
    return sum(mapping.anonymous for mapping in mappings) / 2**20


def sample_for(name: str) -> list[str]:
    texts = Texts(3)
    sample = texts.short(300) + texts.long(30)
    if model_of(name).scores_pairs:
        return [pair_text("what is a generator", text) for text in sample]
    return sample


def pack(folder: Path, name: str) -> None:
    load_encoder(model_of(name), folder)


@cache
def used_tokenizer(name: str) -> object:
    tokenizer = load_tokenizer(model_of(name))
    tokenizer.sequences(sample_for(name))
    return tokenizer


def tokenizer_megabytes(name: str) -> float:
    """What a model's tokenizer adds to this process, which keeps it."""
    # A worker is given both.
    model_of(name)
    sample_for(name)
    before = own_megabytes(os.getpid())
    used_tokenizer(name)
    return own_megabytes(os.getpid()) - before


async def worker_memory(folder: Path, processes: list[Pool]) -> list[Row]:
    """One worker's memory as it uses one model after another, and how much of it the tokenizers take alone."""
    packer, tokenizing = processes
    # As `download --multilingual` would.
    packer.apply(pack, (folder, MULTILINGUAL.name))
    tokenizers = 0.0
    rows: list[Row] = []
    async with shared_engine(folder, workers=1) as engine:
        for pinned in (ENGLISH, RETRIEVAL, RERANKER, MULTILINGUAL):
            await embed(engine, sample_for(pinned.name), pinned.name)
            [worker] = (await engine.status())["workers"]
            tokenizers += tokenizing.apply(tokenizer_megabytes, (pinned.name,))
            rows.append(
                {
                    "after": pinned.name,
                    "own MB": own_megabytes(worker["pid"]),
                    "of which tokenizers": tokenizers,
                    "with mapped files": megabytes([worker["pid"]]),
                }
            )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--memory", action="store_true", help="a worker's memory with all four models, and no speed")
    options = parser.parse_args()
    os.environ.update(ONE_MATH_THREAD)
    if options.memory:
        with cache_folder() as folder, bare_processes() as processes:
            report("worker-memory", anyio.run(worker_memory, folder, processes))
        return
    with cache_folder(model=ENGLISH.name) as folder, bare_processes() as processes:
        rows = anyio.run(against_bare, folder, processes, options.rounds)
        rows += anyio.run(with_and_without_a_job, folder, processes, options.rounds)
    report("pool", rows)


if __name__ == "__main__":
    main()
