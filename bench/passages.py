"""How large a passage of prose should be: retrieval by each text's best passage, for several sizes."""

import argparse
import random
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from mcp_local_semantics import Semantics
from mcp_local_semantics.server.readers.passages.prose import PASSAGE_BYTES, Outline

from .harness import cache_folder, read_jsonl, report
from .search_sets import ndcg_at_10

_ABSTRACTS = 400
_NEEDLES = 300
_FILLER_SENTENCES = 15


class Query(NamedTuple):
    text: str
    grades: dict[str, int]
    """How relevant each judged document is."""


class Task(NamedTuple):
    documents: dict[str, str]
    queries: list[Query]


def abstracts(data: Path) -> Task:
    """Coherent text: the judged SciFact abstracts among others."""
    queries = [Query(row["text"], row["relevant"]) for row in read_jsonl(data / "scifact/queries.jsonl")]
    judged = {name for query in queries for name in query.grades}
    rows = sorted(read_jsonl(data / "scifact/corpus.jsonl"), key=lambda row: row["id"] not in judged)
    documents = {row["id"]: f"{row['title']}\n{row['text']}" for row in rows[:_ABSTRACTS]}
    return Task(documents, queries)


def needles(data: Path) -> Task:
    """The worst case: one sentence among unrelated ones, asked for by its paraphrase."""
    draw = random.Random(0)
    filler = [row["text"].rstrip(".?! ") + "." for row in read_jsonl(data / "stackoverflow/test.jsonl")]
    paraphrases = [pair for pair in read_jsonl(data / "stsb/pairs.jsonl") if pair["score"] >= 4]
    task = Task({}, [])
    for number, pair in enumerate(paraphrases[:_NEEDLES]):
        sentences = [pair["a"], *draw.sample(filler, _FILLER_SENTENCES)]
        task.documents[str(number)] = " ".join(draw.sample(sentences, len(sentences)))
        task.queries.append(Query(pair["b"], {str(number): 1}))
    return task


def score(semantics: Semantics, task: Task, size: int) -> float:
    """The mean nDCG@10 with passages of this size."""
    passages: list[str] = []
    first_passages: list[int] = []
    for text in task.documents.values():
        first_passages.append(len(passages))
        passages += [text[passage.start : passage.end] for passage in Outline().passages(text, size)]
    query_vectors = semantics.embed([query.text for query in task.queries])
    cosines = query_vectors @ semantics.embed(passages).T
    best_by_document = np.maximum.reduceat(cosines, first_passages, axis=1)
    names = list(task.documents)
    gains: list[float] = []
    for query, best in zip(task.queries, best_by_document, strict=True):
        ranked = [names[index] for index in np.argsort(-best)[:10]]
        gains.append(ndcg_at_10(ranked, query.grades))
    return mean(gains)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    tasks = {"abstracts": abstracts(data), "needles": needles(data)}
    rows: list[dict[str, object]] = []
    with cache_folder() as cache, Semantics(cache_dir=cache) as semantics:
        for size in (PASSAGE_BYTES // 2, PASSAGE_BYTES, 2 * PASSAGE_BYTES):
            scores = {name: score(semantics, task, size) for name, task in tasks.items()}
            rows.append({"bytes": size, **scores})
    report("passages", rows)
