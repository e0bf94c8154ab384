"""The job of labelling a sample and passing it back as `known`. These are parts of bench.quality."""

import random
from collections import Counter
from statistics import mean
from typing import Any, NamedTuple

from .harness import every_entry
from .trial import Figures, Rows, Trial, labels_of, shuffled, with_labels

_KNOWN = 100
_DRAWS = 40
_INTENTS = 10
_TAGS = 15
_KNOWN_FOR_TAGS = 200
_DRAWS_FOR_TAGS = 10


class Draw(NamedTuple):
    """What one sample taught, and what the answer said of that."""

    accuracy: float
    """The true one, on the rows that were not known."""
    low: float
    high: float
    counts_in_range: float
    """The share of labels whose true count is inside its range."""


async def known(trial: Trial) -> Figures:
    """The seed of `sample` is fixed, so each draw is of the table in another order."""
    tweets = trial.read("sentiment/test.jsonl")
    figures = await _baselines(trial, "sentiment", tweets)
    figures |= _summary("sentiment", [await _draw(trial, shuffled(tweets, seed)) for seed in range(_DRAWS)])

    banking = trial.read("banking77/train.jsonl")
    draws: list[Draw] = []
    for seed in range(_DRAWS):
        intents = random.Random(seed).sample(labels_of(banking), _INTENTS)
        draws.append(await _draw(trial, shuffled(with_labels(banking, intents), seed)))
    return figures | _summary("Ten of Banking77's intents", draws)


async def tags(trial: Trial) -> Figures:
    requests = trial.read("nlupp/banking.jsonl")
    counts = Counter(tag for row in requests for tag in row["labels"])
    commonest = [tag for tag, _ in counts.most_common(_TAGS)]
    rows = [row | {"labels": [tag for tag in row["labels"] if tag in commonest]} for row in requests]
    job = {"labels": commonest, "multi_label": True}

    from_names = every_entry(await trial.ask("classify_texts", rows, **job))
    scores: list[float] = []
    for seed in range(_DRAWS_FOR_TAGS):
        table = shuffled(rows, seed)
        given = {str(index): ";".join(table[index]["labels"]) for index in await _sample(trial, table, _KNOWN_FOR_TAGS)}
        answer = await trial.ask("classify_texts", table, known=given, **job)
        scores.append(_micro_f1(_not_known(answer, given), table))
    title = f"NLU++, its {_TAGS} commonest tags, micro F1"
    return {
        f"{title}: names alone": _micro_f1(from_names, rows),
        f"{title}: {_KNOWN_FOR_TAGS} rows known, mean of {_DRAWS_FOR_TAGS} draws": mean(scores),
        f"{title}: the worst draw": min(scores),
    }


async def _baselines(trial: Trial, name: str, rows: Rows) -> Figures:
    answer = await trial.ask("classify_texts", rows, labels=labels_of(rows))
    counts = Counter(row["label"] for row in rows)
    return {
        f"{name}: accuracy from names alone": _accuracy(every_entry(answer), rows),
        f"{name}: accuracy of always choosing the largest label": max(counts.values()) / len(rows),
    }


async def _sample(trial: Trial, rows: Rows, size: int) -> list[int]:
    answer = await trial.ask("classify_texts", rows, sample=size)
    return [item["index"] for item in every_entry(answer, "sample")]


async def _draw(trial: Trial, rows: Rows) -> Draw:
    given = {str(index): rows[index]["label"] for index in await _sample(trial, rows, _KNOWN)}
    answer = await trial.ask("classify_texts", rows, labels=labels_of(rows), known=given)
    true_counts = Counter(row["label"] for row in rows)
    in_range = [low <= true_counts[label] <= high for label, (low, high) in answer["count_ranges"].items()]
    return Draw(
        accuracy=_accuracy(_not_known(answer, given), rows),
        low=answer["accuracy"]["low"],
        high=answer["accuracy"]["high"],
        counts_in_range=sum(in_range) / len(in_range),
    )


def _summary(name: str, draws: list[Draw]) -> Figures:
    inside = sum(draw.low <= draw.accuracy <= draw.high for draw in draws)
    return {
        f"{name}: accuracy with {_KNOWN} rows known, mean of {len(draws)} draws": mean(draw.accuracy for draw in draws),
        f"{name}: the worst draw": min(draw.accuracy for draw in draws),
        f"{name}: share of draws with the true accuracy inside its range": inside / len(draws),
        f"{name}: the widest range": max(draw.high - draw.low for draw in draws),
        f"{name}: share of true counts inside their ranges": mean(draw.counts_in_range for draw in draws),
    }


def _not_known(answer: dict[str, Any], given: dict[str, str]) -> Rows:
    return [entry for entry in every_entry(answer) if str(entry["index"]) not in given]


def _accuracy(entries: Rows, rows: Rows) -> float:
    right = sum(entry["label"] == rows[entry["index"]]["label"] for entry in entries)
    return right / len(entries)


def _micro_f1(entries: Rows, rows: Rows) -> float:
    right = 0
    named = 0
    for entry in entries:
        true_tags = set(rows[entry["index"]]["labels"])
        right += len(true_tags.intersection(entry["labels"]))
        named += len(true_tags) + len(entry["labels"])
    return 2 * right / named
