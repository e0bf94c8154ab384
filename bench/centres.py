"""Compute the mean states that centre the granite models, or measure the cosines that they give.

The texts in `centre-texts` were written for this purpose, by a language model. Each line is one text.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

import numpy as np

from mcp_local_semantics.workers.backends import as_bytes, describe, load_encoder
from mcp_local_semantics.workers.models import centres
from mcp_local_semantics.workers.models.catalogue import ENGLISH, MULTILINGUAL, RETRIEVAL
from mcp_local_semantics.workers.models.spec import Wanted

from .harness import read_jsonl, report

TEXTS = Path(__file__).with_name("centre-texts")
SUBJECTS = {
    RETRIEVAL.name: ["english", "technical"],
    MULTILINGUAL.name: ["english", "technical", "other-languages"],
}
STS_RUNS = [
    (ENGLISH.name, "stsb"),
    (RETRIEVAL.name, "stsb"),
    (MULTILINGUAL.name, "stsb"),
    (MULTILINGUAL.name, "stsb-de"),
    (MULTILINGUAL.name, "stsb-zh"),
]
_LINES_IN_A_PASSAGE = 4


def texts_for(name: str) -> list[str]:
    """Every line, and a passage of some lines for every fourth, since real texts are of both lengths."""
    draw = random.Random(0)
    texts: list[str] = []
    for subject in SUBJECTS[name]:
        written = (TEXTS / f"{subject}.txt").read_text("utf-8")
        lines = [line.replace("\\n", "\n").replace("\\t", "\t") for line in written.splitlines()]
        texts += lines
        for _ in range(len(lines) // _LINES_IN_A_PASSAGE):
            start = draw.randrange(len(lines) - _LINES_IN_A_PASSAGE)
            texts.append(" ".join(lines[start : start + _LINES_IN_A_PASSAGE]))
    return texts


def mean_state(name: str) -> list[float]:
    """The mean of the first token's last state, before it is made a unit vector."""
    from sentence_transformers import SentenceTransformer

    model = describe(Wanted(name))
    network = SentenceTransformer(model.folder, device="cpu").float()
    states = network.encode(texts_for(name), output_value="token_embeddings", batch_size=8)
    mean = np.mean([state[0].numpy() for state in states], axis=0, dtype=np.float64)
    return mean.round(4).tolist()


def mean_cosines(name: str, data_set: Path, cache: Path) -> dict[str, object]:
    """The mean cosine of unrelated sentences, and of pairs that people found partly alike or the same."""
    encoder = load_encoder(describe(Wanted(name, centred=True)), cache)
    pairs = read_jsonl(data_set / "pairs.jsonl")

    def vectors(side: str) -> np.ndarray:
        encoded = as_bytes(encoder.encode([pair[side] for pair in pairs]))
        return np.frombuffer(encoded, "<f4").reshape(len(pairs), -1)

    cosines = vectors("a") @ vectors("b").T
    is_a_pair = np.eye(len(pairs), dtype=bool)
    pair_cosines = cosines[is_a_pair]
    scores = np.array([pair["score"] for pair in pairs])
    return {
        "model": name,
        "set": data_set.name,
        "unrelated": float(cosines[~is_a_pair].mean()),
        "partly alike": float(pair_cosines[(scores >= 2) & (scores <= 3.5)].mean()),
        "the same meaning": float(pair_cosines[scores >= 4.5].mean()),
    }


def measure(data: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="bench-") as cache:
        report("centres", [mean_cosines(name, data / data_set, Path(cache)) for name, data_set in STS_RUNS])


def compute(write: bool) -> None:
    means = {name: mean_state(name) for name in SUBJECTS}
    if write:
        lines = [f"{json.dumps(name)}: {json.dumps(mean)}" for name, mean in means.items()]
        centres.FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for name, mean in means.items():
        difference = np.abs(np.subtract(mean, centres.centre_of(name))).max()
        print(f"{name}: the shipped mean differs by at most {difference:.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped means, which changes fingerprints")
    parser.add_argument("--data", type=Path, help="measure on the STS sets in this folder, and compute nothing")
    given = parser.parse_args()
    if given.data:
        measure(given.data)
    else:
        compute(given.write)
