"""The encoders run bare on one core: each kernel against onnx, and each model against its float32 self.

Times are CPU time, and each batch counts with its best round.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from mcp_local_semantics.workers.cores import ONE_MATH_THREAD

os.environ.update(ONE_MATH_THREAD)

import numpy as np

from mcp_local_semantics.workers.backends import Encoder, as_bytes, describe, load_encoder
from mcp_local_semantics.workers.backends.native import _bert
from mcp_local_semantics.workers.backends.native.encoder import Encoder as NativeEncoder
from mcp_local_semantics.workers.models.catalogue import ENGLISH, PINNED
from mcp_local_semantics.workers.models.pairs import pair_text
from mcp_local_semantics.workers.models.spec import Model, Wanted
from mcp_local_semantics.workers.models.tokenizer import load_tokenizer

from .harness import Texts, report

# Six layers of four 384 x 384 and two 384 x 1536 products, at two operations for each weight.
OPERATIONS_PER_TOKEN = 2 * 6 * (4 * 384 * 384 + 2 * 384 * 1536)
QUESTION = "how are exceptions handled"

Row = dict[str, object]


class Work(NamedTuple):
    batches: list[list[str]]
    tokens: int


def work_for(model: Model) -> dict[str, Work]:
    """Batches as large as the batcher makes them, of each kind of text."""
    texts = Texts()
    samples = {"short": (texts.short(120), 40), "200 tokens": (texts.long(9), 3), "a lone query": (texts.short(30), 1)}
    tokenizer = load_tokenizer(model)
    work: dict[str, Work] = {}
    for kind, (sample, batch_size) in samples.items():
        if model.scores_pairs:
            sample = [pair_text(QUESTION, text) for text in sample]
        batches = [sample[start : start + batch_size] for start in range(0, len(sample), batch_size)]
        tokens = sum(len(sequence.ids) for sequence in tokenizer.sequences(sample))
        work[kind] = Work(batches, tokens)
    return work


def cpu_seconds(encoder: Encoder, batch: list[str]) -> float:
    started = time.process_time()
    encoder.encode(batch)
    return time.process_time() - started


def tokens_per_second(encoders: dict[str, Encoder], work: Work, rounds: int) -> dict[str, float]:
    """The encoders take turns, so that all meet the same machine."""
    seconds = np.empty((rounds, len(work.batches), len(encoders)))
    for turn in range(rounds):
        for number, batch in enumerate(work.batches):
            seconds[turn, number] = [cpu_seconds(encoder, batch) for encoder in encoders.values()]
    rates = work.tokens / seconds.min(axis=0).sum(axis=0)
    return dict(zip(encoders, rates.tolist(), strict=True))


def kernel_rows(folder: Path, rounds: int) -> list[Row]:
    model = describe(Wanted(ENGLISH.name, "native"))
    encoders: dict[str, Encoder] = {}
    for kernel in _bert.kernels()[:-1]:
        encoders[kernel] = NativeEncoder(model, folder, kernel)
    for precision in ("int8", "float32"):
        encoders[f"onnx {precision}"] = load_encoder(describe(Wanted(ENGLISH.name, "onnx", precision)), folder)
    rows: dict[str, Row] = {name: {"encoder": name} for name in encoders}
    for kind, work in work_for(model).items():
        for name, rate in tokens_per_second(encoders, work, rounds).items():
            rows[name][f"{kind}, tokens/s"] = rate
            if kind == "short":
                rows[name]["short, Gop/s"] = rate * OPERATIONS_PER_TOKEN / 1e9
    return list(rows.values())


def model_row(name: str, folder: Path, rounds: int) -> Row:
    model = describe(Wanted(name, "native", centred=True))
    encoder = load_encoder(model, folder)
    row: Row = {"model": name}
    texts: list[str] = []
    for kind, work in work_for(model).items():
        row[f"{kind}, tokens/s"] = tokens_per_second({name: encoder}, work, rounds)[name]
        texts += work.batches[0]
    exact = load_encoder(describe(Wanted(name, "onnx", "float32", centred=True)), folder)
    vectors = rows_of(encoder, texts)
    exact_vectors = rows_of(exact, texts)
    if model.scores_pairs:
        row["largest error of a logit"] = float(np.abs(vectors - exact_vectors).max())
        return row
    cosines = (vectors * exact_vectors).sum(axis=1)
    row["mean cosine with float32"] = float(cosines.mean())
    row["least"] = float(cosines.min())
    return row


def rows_of(encoder: Encoder, texts: list[str]) -> np.ndarray:
    vectors = as_bytes(encoder.encode(texts))
    return np.frombuffer(vectors, "<f4").reshape(len(texts), -1)


def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory(prefix="bench-") as temporary:
        folder = Path(temporary)
        report("kernels", kernel_rows(folder, rounds))
        report("models", [model_row(name, folder, rounds) for name in PINNED])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    main(parser.parse_args().rounds)
