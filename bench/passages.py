"""How large a passage of prose should be: retrieval by each text's best passage, for several sizes."""

import argparse
import random
from pathlib import Path
from statistics import mean

import numpy as np

from mcp_local_semantics import Semantics
from mcp_local_semantics.server.readers.passages.prose import PASSAGE_BYTES, Outline

from .harness import cache_folder, read_jsonl, report
from .quality import ndcg_at_10

Task = tuple[dict[str, str], list[tuple[str, dict[str, int]]]]


def abstracts(data: Path) -> Task:
    """Coherent text: the judged SciFact abstracts among others, 400 in all."""
    queries = read_jsonl(data / "scifact/queries.jsonl")
    judged = {name for query in queries for name in query["relevant"]}
    corpus = sorted(read_jsonl(data / "scifact/corpus.jsonl"), key=lambda row: row["id"] not in judged)[:400]
    return {row["id"]: f"{row['title']}\n{row['text']}" for row in corpus}, [
        (q["text"], q["relevant"]) for q in queries
    ]


def needles(data: Path) -> Task:
    """The worst case: one sentence among 15 unrelated ones, asked for by its paraphrase."""
    draw, pairs = random.Random(0), read_jsonl(data / "stsb/pairs.jsonl")
    filler = [row["text"].rstrip(".?! ") + "." for row in read_jsonl(data / "stackoverflow/test.jsonl")]
    paraphrases = [pair for pair in pairs if pair["score"] >= 4][:300]
    documents = {
        str(n): " ".join(draw.sample([p["a"], *draw.sample(filler, 15)], 16)) for n, p in enumerate(paraphrases)
    }
    return documents, [(pair["b"], {str(n): 1}) for n, pair in enumerate(paraphrases)]


def score(semantics: Semantics, task: Task, size: int) -> float:
    documents, queries = task
    parts = [[text[own.start : own.end] for own in Outline().passages(text, size)] for text in documents.values()]
    cosines = (
        semantics.embed([text for text, _ in queries]) @ semantics.embed([own for some in parts for own in some]).T
    )
    best, names = np.maximum.reduceat(cosines, np.cumsum([0, *map(len, parts[:-1])]), axis=1), list(documents)
    return mean(
        ndcg_at_10([names[n] for n in np.argsort(-own)[:10]], q[1]) for own, q in zip(best, queries, strict=True)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data, sizes = parser.parse_args().data, (PASSAGE_BYTES // 2, PASSAGE_BYTES, 2 * PASSAGE_BYTES)
    with cache_folder() as cache, Semantics(cache_dir=cache) as own:
        rows = [
            {"bytes": n} | {task.__name__: score(own, task(data), n) for task in (abstracts, needles)} for n in sizes
        ]
    report("passages", rows)
