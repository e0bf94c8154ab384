"""How large a passage should be: retrieval by the best window, for each window size."""

import argparse
import random
from pathlib import Path
from statistics import mean

import anyio
import numpy as np

from mcp_local_semantics.server.index.corpus import Corpus
from mcp_local_semantics.server.index.embedding import Embedding, fill, missing
from mcp_local_semantics.server.runtime import Backend, open_runtime
from mcp_local_semantics.server.semantics import ranking
from mcp_local_semantics.server.semantics.terms import query_ids
from mcp_local_semantics.server.semantics.vectors import top
from mcp_local_semantics.server.settings import Settings
from mcp_local_semantics.server.sources.document import Document, Item
from mcp_local_semantics.server.sources.passages.splitter import Splitter

from .harness import cache_folder, environment, read_jsonl, report
from .quality import ndcg_at_10

Task = tuple[dict[str, str], list[tuple[str, dict[str, int]]]]


def abstracts(data: Path) -> Task:
    """Coherent text: the judged SciFact abstracts among others, 800 in all."""
    queries = read_jsonl(data / "scifact/queries.jsonl")
    judged = {name for query in queries for name in query["relevant"]}
    corpus = sorted(read_jsonl(data / "scifact/corpus.jsonl"), key=lambda row: row["id"] not in judged)[:800]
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


async def score(backend: Backend, task: Task, size: int) -> tuple[float, float, int]:
    documents, queries = task
    splitter, names = Splitter(backend.splitter.tokens, size), list(documents)
    corpus = Corpus(
        [Document([Item(text, windows=list(splitter.passages(text, "prose"))) for text in documents.values()])]
    )
    passages = Embedding(corpus, "", "documents")
    questions = Embedding(Corpus.inline([text for text, _ in queries], splitter), "", "query")
    await fill(backend.engine, [missing(questions), missing(passages)], lambda texts, characters: None)
    results: list[list[float]] = []
    for (text, relevant), vector in zip(queries, questions.items()[1], strict=True):
        cosines = ranking.best_windows((passages.vectors @ vector)[corpus.rows], corpus.starts)
        fused = ranking.fuse(cosines, corpus.keywords.scores(query_ids(text)))
        results.append([ndcg_at_10([names[n] for n in top(scores, 10)], relevant) for scores in (cosines, fused)])
    meaning, hybrid = map(mean, np.transpose(results).tolist())
    return meaning, hybrid, len(corpus.rows)


async def main(data: Path, kept: Path | None) -> None:
    rows = []
    with cache_folder(kept) as cache:
        async with open_runtime(Settings.from_environment(environment(cache))) as runtime:
            for size in (32, 64, 96, 128, 254):
                row: dict[str, float] = {"tokens": size}
                for task in (abstracts, needles):
                    figures = await score(await runtime.backend(), task(data), size)
                    row |= dict(
                        zip((f"{task.__name__}, {x}" for x in ("meaning", "hybrid", "vectors")), figures, strict=True)
                    )
                rows.append(row)
    report("passages", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    options = parser.parse_args()
    anyio.run(main, options.data, options.cache)
