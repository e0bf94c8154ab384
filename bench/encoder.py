"""The encoder run bare: each kernel against onnx, and what the pool delivers of it."""

import argparse
import contextlib
import multiprocessing
import os
from collections import defaultdict
from functools import cache, partial
from multiprocessing.pool import Pool
from pathlib import Path
from statistics import median

import anyio
import numpy as np

from mcp_local_semantics.batching.policy import Lane, Policy, Rank
from mcp_local_semantics.workers.backends import BACKENDS, Encoder, describe, load_encoder
from mcp_local_semantics.workers.backends.native import _bert
from mcp_local_semantics.workers.backends.native.encoder import Encoder as NativeEncoder
from mcp_local_semantics.workers.cores import ONE_MATH_THREAD, allowed_cpus, pin
from mcp_local_semantics.workers.models.spec import DEFAULT_MODEL, Wanted
from mcp_local_semantics.workers.models.tokenizer import load_tokenizer

from .harness import Texts, cache_folder, report, seconds, server
from .speed import one_call

# Six layers of four 384 x 384 and two 384 x 1536 products, at two operations for each weight.
OPERATIONS_PER_TOKEN = 2 * 6 * (4 * 384 * 384 + 2 * 384 * 1536)
KERNELS = _bert.kernels()[:-1]


@cache
def encoder_for(folder: Path, name: str) -> Encoder:
    if name in KERNELS:
        return NativeEncoder(describe(Wanted(DEFAULT_MODEL, "native")), folder, name)
    return load_encoder(describe(Wanted(DEFAULT_MODEL, *name.split())), folder)


def batches(texts: list[str], tokens: int = BACKENDS["native"].batch_tokens) -> list[list[str]]:
    policy = Policy(tokens)
    policy.add(Lane(Rank.LIVE), texts)
    return list(iter(partial(policy.take, 1), []))


def run_bare(folder: Path, work: list[list[str]], name: str = KERNELS[0]) -> float:
    encoder = encoder_for(folder, name)
    return seconds(lambda: list(map(encoder.encode, work)))


def alone(folder: Path, rounds: int) -> list[dict[str, object]]:
    texts, tokenizer = Texts(), load_tokenizer(describe(Wanted(DEFAULT_MODEL)))
    samples = {"short": batches(texts.short(200)), "long": batches(texts.long(16)), "lone": batches(texts.short(50), 1)}
    rates = defaultdict[str, dict[str, list[float]]](lambda: defaultdict(list))
    for _ in range(rounds):
        for kind, work in samples.items():
            tokens = sum(len(tokenizer.encode(text)) for batch in work for text in batch)
            for name in (*KERNELS, "onnx int8", "onnx float32"):
                rates[name][kind].append(tokens / run_bare(folder, work, name))
    return [
        {"encoder": name, **{f"{kind}, tokens/s": median(own[kind]) for kind in own}}
        | {"short, Gop/s": median(own["short"]) * OPERATIONS_PER_TOKEN / 1e9}
        for name, own in rates.items()
    ]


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
        report("kernels", bare[0].apply(alone, (folder, rounds)))
        report("pool", anyio.run(pooled, folder, bare, rounds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    main(parser.parse_args().rounds)
