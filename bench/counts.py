"""Counts from a known sample, `find`, and corrections, through Python. Any release's Python can run it."""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

from mcp_local_semantics import Semantics

from .harness import report
from .tables import Rows, drawn, saved, tables

_ROWS = 5000
_CORRECTIONS = (0, 1, 3, 10, 30)
_LABELS = {"banking": 10, "clinc": 10}


def with_groups(rows: Rows, seed: int) -> Rows:
    """Where a table has no column to count by, five groups are made in which the labels are not equally common."""
    draw = random.Random(seed)
    leanings = {label: [draw.lognormvariate(0, 0.6) for _ in range(5)] for label in sorted({r["label"] for r in rows})}
    return [{"by": draw.choices("ABCDE", leanings[row["label"]])[0], **row} for row in rows]


def one_count(semantics: Semantics, rows: Rows, path: Path) -> dict[str, float]:
    job = saved(rows, path) | {"by": "by"}
    labels = sorted({row["label"] for row in rows})
    known = {
        str(item["index"]): rows[item["index"]]["label"] for item in semantics.classify(sample=100, **job)["sample"]
    }
    answer: Any = semantics.classify(labels=labels, known=known, **job)
    true = Counter(row["label"] for row in rows)
    largest = true.most_common(1)[0][0]
    by_errors: list[float] = []
    by_inside: list[bool] = []
    for value, counts in answer["counts_by"].items():
        own = Counter(row["label"] for row in rows if row["by"] == value)
        by_errors.append(abs(counts.get(largest, 0) - own[largest]) / own.total())
        by_inside += [
            low <= own[name] <= high for name, (low, high) in answer.get("count_ranges_by", {}).get(value, {}).items()
        ]
    unknown = [item for item in answer["result"] if str(item["index"]) not in known]
    return {
        "error in the largest label's share": abs(answer["counts"][largest] - true[largest]) / len(rows),
        "by group": mean(by_errors),
        "inside the range": mean(low <= true[name] <= high for name, (low, high) in answer["count_ranges"].items()),
        "inside, by group": mean(by_inside or [0]),
        "accuracy": mean(item["label"] == rows[item["index"]]["label"] for item in unknown),
    }


def one_find(semantics: Semantics, rows: Rows, label: str, path: Path) -> dict[str, float]:
    job = saved(rows, path) | {"find": label.replace("_", " ")}
    true = {index for index, row in enumerate(rows) if row["label"] == label}

    def f1(answer: Any) -> float:
        found = {item["index"] for item in answer["result"]}
        return 2 * len(found & true) / (len(found) + len(true))

    at_once = f1(semantics.classify(**job))
    known: dict[str, str] = {}
    for _ in range(3):
        sample = semantics.classify(sample=40, known=known, brief=True, **job)["sample"]
        known |= {item["id"]: "yes" if item["index"] in true else "no" for item in sample}
    answer: Any = semantics.classify(known=known, **job)
    count = answer["count"]
    return {
        "F1 at once": at_once,
        "F1 after three rounds": f1(answer),
        "error of the count": abs(count["estimate"] - len(true)) / len(true),
        "inside the range": count["low"] <= len(true) <= count["high"],
        "width of the range": (count["high"] - count["low"]) / len(true),
    }


def one_review(semantics: Semantics, rows: Rows, path: Path) -> dict[str, float]:
    job = saved(rows, path) | {"labels": sorted({row["label"] for row in rows})}
    doubtful = sorted(semantics.classify(**job)["result"], key=lambda item: item["margin"])
    accuracies: dict[str, float] = {}
    for count in _CORRECTIONS:
        examples: dict[str, list[str]] = {}
        for item in doubtful[:count]:
            examples.setdefault(rows[item["index"]]["label"], []).append(item["text"])
        result = semantics.classify(examples=examples, **job)["result"]
        accuracies[f"after {count}"] = mean(item["label"] == rows[item["index"]]["label"] for item in result)
    return accuracies


def trial(job: str, semantics: Semantics, name: str, rows: Rows, seed: int, path: Path) -> dict[str, float]:
    if job == "counts":
        return one_count(semantics, with_groups(drawn(rows, _ROWS, seed, _LABELS.get(name)), seed), path)
    if job == "corrections":
        return one_review(semantics, drawn(rows, 1500, seed, _LABELS.get(name)), path)
    rows = drawn(rows, _ROWS, seed)
    subjects = sorted({row["label"] for row in rows})
    if name == "complaints":
        subjects = ["Lost Luggage", "Late Flight", "Cancelled Flight", "Customer Service Issue"]
    return one_find(semantics, rows, random.Random(seed).choice(subjects), path)


def main(options: argparse.Namespace) -> None:
    every_table = tables(options.data, options.public)
    figures: list[dict[str, Any]] = []
    with Semantics(cache_dir=options.cache) as semantics, tempfile.TemporaryDirectory() as scratch:
        for name in options.tables:
            # The constants were chosen on other seeds.
            seeds = range(1000, 1000 + options.draws)
            trials = [
                trial(options.job, semantics, name, every_table[name], seed, Path(scratch, f"{seed}.csv"))
                for seed in seeds
            ]
            figures.append({"table": name} | {key: mean(float(one[key]) for one in trials) for key in trials[0]})
    report(options.job, figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("counts", "find", "corrections"))
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--public", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--draws", type=int, default=40)
    main(parser.parse_args())
