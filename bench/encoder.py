"""The encoder run bare: batch sizes, precisions, where its time goes, and how much of it the pool delivers."""

import argparse
import contextlib
import json
import multiprocessing
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from multiprocessing.pool import Pool
from pathlib import Path
from statistics import median

import anyio
import numpy as np
from onnx import TensorProto

from mcp_local_semantics.batching.policy import ADMITTED_AT_ONCE, BATCH_TOKENS, Lane, Policy, Rank
from mcp_local_semantics.workers.backends import describe
from mcp_local_semantics.workers.backends.onnx.encoder import OnnxEncoder, open_session
from mcp_local_semantics.workers.backends.onnx.graph import Graph, tensor
from mcp_local_semantics.workers.cores import ONE_MATH_THREAD, allowed_cpus, pin
from mcp_local_semantics.workers.models.spec import DEFAULT_MODEL
from mcp_local_semantics.workers.models.tokens import load_tokenizer

from .harness import Texts, cache_folder, report, server
from .speed import one_call

# Six layers of four 384 x 384 and two 384 x 1536 products, at two operations for each weight.
OPERATIONS_PER_TOKEN = 2 * 6 * (4 * 384 * 384 + 2 * 384 * 1536)
_QUANTISING = {"ReduceMax", "ReduceMin", "Neg", "Max", "Mul", "Expand", "QuantizeLinear"}
_STEPS = {
    "MatMulIntegerToFloat": "products",
    "MatMul": "products",
    "MultiHeadAttention": "attention",
    "BiasGelu": "GELU",
}


@cache
def encoder_for(folder: Path, precision: str = "auto") -> OnnxEncoder:
    return OnnxEncoder(describe(DEFAULT_MODEL, "onnx", precision), folder)


def batches(texts: list[str], tokens: int = BATCH_TOKENS) -> list[list[str]]:
    policy, lane = Policy(tokens), Lane(Rank.LIVE)
    for start in range(0, len(texts), ADMITTED_AT_ONCE):
        policy.add(lane, texts[start : start + ADMITTED_AT_ONCE])
    return list(iter(partial(policy.take, 1), []))


def run_bare(folder: Path, work: list[list[str]], precision: str = "auto") -> float:
    encoder, started = encoder_for(folder, precision), time.perf_counter()
    for batch in work:
        encoder.encode(batch)
    return time.perf_counter() - started


def large_product(precision: str) -> float:
    """Operations a second on one large matrix product: the most that this core's kernels reach."""
    graph, size, is_int8 = Graph(), 1536, precision == "int8"
    product = graph.op("MatMulInteger" if is_int8 else "MatMul", "a", np.ones((size, size), precision))
    kinds = (TensorProto.UINT8, TensorProto.INT32) if is_int8 else (TensorProto.FLOAT, TensorProto.FLOAT)
    session = open_session(graph.serialise([tensor("a", kinds[0], 2)], [tensor(product, kinds[1], 2)]))
    feed = {"a": np.ones((size, size), np.uint8 if is_int8 else np.float32)}
    return 2 * size**3 / min(seconds(partial(session.run, None, feed)) for _ in range(5))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def profile(folder: Path, precision: str, work: list[list[str]]) -> dict[str, str]:
    with contextlib.chdir(folder):
        encoder = OnnxEncoder(describe(DEFAULT_MODEL, "onnx", precision), folder, profile=True)
        for batch in work:
            encoder.encode(batch)
        events = json.loads(Path(encoder.session.end_profiling()).read_text())
    spent = Counter[str]()
    for event in events:
        # A loop's time is that of the steps inside it, which are listed too.
        if event["cat"] == "Node" and (step := event["args"]["op_name"]) != "Loop":
            spent["quantising" if step in _QUANTISING else _STEPS.get(step, "norms, sums and copies")] += event["dur"]
    return {step: f"{share / spent.total():.0%}" for step, share in spent.most_common()}


def alone(folder: Path, rounds: int) -> tuple[list[dict[str, object]], list[dict[str, object]]]:
    texts, tokenizer = Texts(), load_tokenizer(describe(DEFAULT_MODEL, "onnx", "auto"))
    samples = {"short": texts.short(256), "long": texts.long(16)}
    tokens = {name: sum(len(tokenizer.encode(text)) for text in sample) for name, sample in samples.items()}
    sizes: dict[int, list[float]] = defaultdict(list)
    for _ in range(rounds):
        for size in (1, 96, 192, 384, 768, 1536):
            sizes[size].append(tokens["short"] / run_bare(folder, batches(samples["short"], size)))
    shares: list[dict[str, object]] = []
    for precision in ("int8", "float32"):
        for name, sample in samples.items():
            runs = [(run_bare(folder, batches(sample), precision), large_product(precision)) for _ in range(rounds)]
            rate, peak = tokens[name] / median(run[0] for run in runs), max(run[1] for run in runs)
            shares.append(
                {"precision": precision, "texts": f"{tokens[name] // len(sample)} tokens", "tokens/s": rate}
                | {"peak Gop/s": peak / 1e9, "share of peak": f"{rate * OPERATIONS_PER_TOKEN / peak:.0%}"}
                | profile(folder, precision, batches(sample))
            )
    return [{"batch tokens": size, "tokens/s": median(rates)} for size, rates in sizes.items()], shares


async def pooled(folder: Path, bare: list[Pool], rounds: int) -> list[dict[str, object]]:
    texts, rates = Texts(1), defaultdict[str, list[float]](list)
    # Two engines of one fingerprint and folder would be one, so the lone worker gets a folder of its own.
    with cache_folder() as other:
        async with server(folder, workers=2) as two, server(other, workers=1) as one:
            for turn in range(rounds + 1):
                sample = texts.short(1500 if turn else 100)
                halves = [batches(sample)[n::2] for n in range(2)]
                runs = [pool.apply_async(run_bare, (folder, half)) for pool, half in zip(bare, halves, strict=True)]
                rates["two bare"].append(sum(sum(map(len, h)) / run.get() for h, run in zip(halves, runs, strict=True)))
                rates["two workers"].append(len(sample) / await one_call(two, sample))
                rates["one worker"].append(len(sample) / await one_call(one, sample))

    def ratio(above: str, below: str) -> dict[str, object]:
        return {"measure": f"{above} / {below}", "value": median(np.divide(rates[above], rates[below])[1:].tolist())}

    rows: list[dict[str, object]] = [
        {"measure": f"{name}, texts/s", "value": median(r[1:])} for name, r in rates.items()
    ]
    return [*rows, ratio("two workers", "one worker"), ratio("two workers", "two bare")]


def main(rounds: int) -> None:
    os.environ.update(ONE_MATH_THREAD)
    with cache_folder() as folder, contextlib.ExitStack() as stack:
        context = multiprocessing.get_context("spawn")
        bare = [stack.enter_context(context.Pool(1, pin, (cpu,))) for cpu in allowed_cpus()[:2]]
        sizes, shares = bare[0].apply(alone, (folder, rounds))
        report("batch-size", sizes)
        report("profile", shares)
        report("pool", anyio.run(pooled, folder, bare, rounds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    main(parser.parse_args().rounds)
