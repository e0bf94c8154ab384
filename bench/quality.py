"""Answer quality through the tools, on public evaluation sets. `--data` is the folder that holds them."""

import argparse
import math
import random
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import anyio
from mcp import Client
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score, v_measure_score

from mcp_local_semantics.workers.models.spec import MULTILINGUAL_MODEL

from .harness import cache_folder, call, complete, every_entry, read_jsonl, report, server, write_jsonl

Rows = list[dict[str, Any]]
Figures = dict[str, Any]


def ndcg_at_10(ranked: list[str], relevant: dict[str, int]) -> float:
    def gain(grades: list[int]) -> float:
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:10]))

    return gain([relevant.get(name, 0) for name in ranked]) / gain(sorted(relevant.values(), reverse=True))


async def search(client: Client, data: Path, scratch: Path) -> Figures:
    corpus, queries = read_jsonl(data / "scifact/corpus.jsonl"), read_jsonl(data / "scifact/queries.jsonl")
    source = {"paths": [write_jsonl(scratch / "scifact.jsonl", corpus)], "field": "title,text", "max_chars": 80_000}
    figures: Figures = {}
    for match in ("auto", "hybrid", "meaning", "keywords"):
        scores = []
        for query in queries:
            answer = await complete(client, "semantic_search", query=query["text"], k=10, match=match, **source)
            scores.append(ndcg_at_10([corpus[hit["index"]]["id"] for hit in answer["result"]], query["relevant"]))
        figures[f"SciFact nDCG@10, {match}"] = mean(scores)
    return figures


async def labelled(
    client: Client, scratch: Path, rows: Rows, labels: list[str], **more: Any
) -> list[tuple[float, bool]]:
    """Each row's margin, and whether its label is right."""
    path = write_jsonl(scratch / "rows.jsonl", ({"text": row["text"]} for row in rows))
    answer = await complete(client, "classify_texts", paths=[path], labels=labels, **more)
    return [(entry["margin"], entry["label"] == rows[entry["index"]]["label"]) for entry in every_entry(answer)]


def accuracy(verdicts: list[tuple[float, bool]]) -> float:
    return mean(float(right) for _, right in verdicts)


def labels_of(rows: Rows) -> list[str]:
    return sorted({row["label"] for row in rows})


def draw_examples(rows: Rows, labels: list[str], seed: int) -> dict[str, list[str]]:
    draw = random.Random(seed)
    return {label: draw.sample([row["text"] for row in rows if row["label"] == label], 5) for label in labels}


async def classify(client: Client, data: Path, scratch: Path) -> Figures:
    banking, train = read_jsonl(data / "banking77/test.jsonl"), read_jsonl(data / "banking77/train.jsonl")
    titles = random.Random(0).sample(read_jsonl(data / "stackoverflow/test.jsonl"), 4000)
    figures: Figures = {}
    for name, rows in (("Banking77", banking), ("StackOverflow", titles)):
        for adapt in (False, True):
            verdicts = await labelled(client, scratch, rows, labels_of(rows), adapt=adapt)
            figures[f"{name} accuracy, names only, adapt={adapt}"] = accuracy(verdicts)
        least_sure = sorted(verdicts, key=lambda verdict: verdict[0])[: len(rows) // 5]
        figures[f"{name} errors in the least sure fifth, over all"] = (1 - accuracy(least_sure)) / (
            1 - accuracy(verdicts)
        )
    labels = labels_of(banking)
    for title, taught in (("every label", labels), ("every second label", labels[::2])):
        draws = [draw_examples(train, taught, seed) for seed in range(3)]
        runs = [accuracy(await labelled(client, scratch, banking, labels, examples=examples)) for examples in draws]
        figures[f"Banking77 accuracy, 5 examples for {title}, mean of 3 draws"] = mean(runs)
    return figures


async def misfits(client: Client, data: Path, scratch: Path) -> Figures:
    """Half of the intents are left out of the labels. A low score should find their texts."""
    rows, train = read_jsonl(data / "banking77/test.jsonl"), read_jsonl(data / "banking77/train.jsonl")
    labels, figures = sorted(random.Random(0).sample(labels_of(rows), 38)), {}
    path = write_jsonl(scratch / "rows.jsonl", ({"text": row["text"]} for row in rows))
    for title, more in (("names", {}), ("5 examples", {"examples": draw_examples(train, labels, 0)})):
        for adapt in (False, True):
            answer = await complete(client, "classify_texts", paths=[path], labels=labels, adapt=adapt, **more)
            scores = [entry["score"] for entry in every_entry(answer)]
            figures[f"Misfit AUROC, {title}, adapt={adapt}"] = roc_auc_score(
                [row["label"] in labels for row in rows], scores
            )
    return figures


def skewed(rows: Rows, kind: str, seed: int) -> tuple[Rows, list[str]]:
    draw, labels = random.Random(seed), labels_of(rows)
    if kind == "half the labels unused":
        used = set(draw.sample(labels, len(labels) // 2))
        return draw.sample([row for row in rows if row["label"] in used], 3000), labels
    offered = draw.sample(labels, 5 if "5" in kind else len(labels))
    # Drawn with repeats, so that even a small set has enough texts for adapting to be considered.
    major = draw.choices([row for row in rows if row["label"] == offered[0]], k=800)
    return major + draw.sample([row for row in rows if row["label"] in offered[1:]], 200), sorted(offered)


async def skew(client: Client, data: Path, scratch: Path) -> Figures:
    figures: Figures = {}
    for name, file in (("Banking77", "banking77/train.jsonl"), ("StackOverflow", "stackoverflow/test.jsonl")):
        every = read_jsonl(data / file)
        for kind in ("one label holds 80%", "one of 5 labels holds 80%", "half the labels unused"):
            changes = []
            for seed in range(10):
                rows, labels = skewed(every, kind, seed)
                plain, adapted = [
                    accuracy(await labelled(client, scratch, rows, labels, adapt=on)) for on in (False, True)
                ]
                changes.append(100 * (adapted - plain))
            figures[f"{name}, {kind}: points gained by adapt, mean and worst of 10"] = (
                f"{mean(changes):+.1f}, {min(changes):+.1f}"
            )
    return figures


async def cluster(client: Client, data: Path, scratch: Path) -> Figures:
    async def grouped(rows: Rows, **more: int) -> tuple[float, int]:
        path = write_jsonl(scratch / "rows.jsonl", ({"text": row["text"]} for row in rows))
        groups = every_entry(await complete(client, "cluster_texts", paths=[path], **more))
        found = {index: group["group"] for group in groups for index in group["indices"]}
        return v_measure_score([row["label"] for row in rows], [found[n] for n in range(len(rows))]), len(groups)

    titles = read_jsonl(data / "stackoverflow/test.jsonl")
    samples = [random.Random(seed).sample(titles, 4000) for seed in range(5)]
    given, chosen = [await grouped(rows, groups=20) for rows in samples], [await grouped(rows) for rows in samples]
    return {
        "Banking77 V-measure, 77 groups given": (await grouped(read_jsonl(data / "banking77/test.jsonl"), groups=77))[
            0
        ],
        "StackOverflow V-measure, 20 groups given, 5 draws": ", ".join(f"{score:.3f}" for score, _ in given),
        "StackOverflow V-measure (groups chosen), 5 draws": ", ".join(f"{score:.3f} ({k})" for score, k in chosen),
    }


async def similarity(client: Client, data: Path, scratch: Path, model: str = "default") -> Figures:
    figures: Figures = {}
    for folder, language in (("stsb", "English"), ("stsb-de", "German"), ("stsb-zh", "Chinese")):
        pairs = read_jsonl(data / folder / "pairs.jsonl")
        scores: list[float] = []
        for start in range(0, len(pairs), 25):
            texts = [pair[side] for pair in pairs[start : start + 25] for side in "ab"]
            matrix = (await call(client, "compare_texts", texts=texts, max_chars=80_000))["matrix"]
            scores += [matrix[n][n + 1] for n in range(0, len(texts), 2)]
        figures[f"STS Spearman, {language}, {model} model"] = float(spearmanr(scores, [p["score"] for p in pairs])[0])
    return figures


PARTS = {part.__name__: part for part in (classify, misfits, skew, cluster, similarity, search)}


async def main(data: Path, parts: list[str], kept: Path | None) -> None:
    figures: Figures = {}
    with cache_folder(kept) as cache, tempfile.TemporaryDirectory() as scratch:
        async with server(cache, roots=scratch) as client:
            for part in parts:
                figures |= await PARTS[part](client, data, Path(scratch))
        if "similarity" in parts:
            async with server(cache, model=MULTILINGUAL_MODEL) as client:
                figures |= await similarity(client, data, Path(scratch), "multilingual")
    report("quality", [{"measure": name, "value": value} for name, value in figures.items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    options = parser.parse_args()
    anyio.run(main, options.data, options.only, options.cache)
