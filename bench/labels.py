"""How right classify_texts is from names and from examples. These are parts of bench.quality."""

import random
from statistics import mean
from typing import Any, NamedTuple

from sklearn.metrics import roc_auc_score

from .harness import every_entry
from .trial import Figures, Rows, Trial, labels_of, with_labels

_EXAMPLES = 5
_TITLES = 4000
_MIXES = 10


class Outcome(NamedTuple):
    """Of one row."""

    margin: float
    is_right: bool


async def classify(trial: Trial) -> Figures:
    banking = trial.read("banking77/test.jsonl")
    titles = random.Random(0).sample(trial.read("stackoverflow/test.jsonl"), _TITLES)
    figures = await _from_names(trial, "Banking77", banking)
    figures |= await _from_names(trial, "StackOverflow", titles)
    train = trial.read("banking77/train.jsonl")
    labels = labels_of(banking)
    for title, taught in (("every label", labels), ("every second label", labels[::2])):
        runs: list[float] = []
        for seed in range(3):
            examples = _draw_examples(train, taught, seed)
            runs.append(_accuracy(await _outcomes(trial, banking, labels, examples=examples)))
        figures[f"Banking77 accuracy, {_EXAMPLES} examples for {title}, mean of 3 draws"] = mean(runs)
    return figures


async def misfits(trial: Trial) -> Figures:
    """Half of the intents are left out of the labels. A low score should find their texts."""
    rows = trial.read("banking77/test.jsonl")
    intents = labels_of(rows)
    labels = sorted(random.Random(0).sample(intents, len(intents) // 2))
    has_label = [row["label"] in labels for row in rows]
    drawn = _draw_examples(trial.read("banking77/train.jsonl"), labels, 0)
    figures: Figures = {}
    for title, examples in (("names", None), (f"{_EXAMPLES} examples", drawn)):
        for adapt in (False, True):
            answer = await trial.ask("classify_texts", rows, labels=labels, adapt=adapt, examples=examples)
            scores = [entry["score"] for entry in every_entry(answer)]
            figures[f"Misfit AUROC, {title}, adapt={adapt}"] = float(roc_auc_score(has_label, scores))
    return figures


async def skew(trial: Trial) -> Figures:
    """What adapting does where the labels are far from equally common."""
    mixes = {
        "one label holds 80%": _one_giant_of_all,
        "one of 5 labels holds 80%": _one_giant_of_five,
        "half the labels unused": _half_unused,
    }
    figures: Figures = {}
    for name, file in (("Banking77", "banking77/train.jsonl"), ("StackOverflow", "stackoverflow/test.jsonl")):
        every_row = trial.read(file)
        for title, mix in mixes.items():
            gains: list[float] = []
            for seed in range(_MIXES):
                rows, labels = mix(every_row, random.Random(seed))
                plain = _accuracy(await _outcomes(trial, rows, labels, adapt=False))
                adapted = _accuracy(await _outcomes(trial, rows, labels, adapt=True))
                gains.append(100 * (adapted - plain))
            measure = f"{name}, {title}: points gained by adapt, mean and worst of {_MIXES}"
            figures[measure] = f"{mean(gains):+.1f}, {min(gains):+.1f}"
    return figures


async def _from_names(trial: Trial, name: str, rows: Rows) -> Figures:
    plain = await _outcomes(trial, rows, labels_of(rows), adapt=False)
    adapted = await _outcomes(trial, rows, labels_of(rows), adapt=True)
    least_sure = sorted(adapted, key=lambda outcome: outcome.margin)[: len(rows) // 5]
    more_errors = (1 - _accuracy(least_sure)) / (1 - _accuracy(adapted))
    return {
        f"{name} accuracy, names only, adapt=False": _accuracy(plain),
        f"{name} accuracy, names only, adapt=True": _accuracy(adapted),
        f"{name} errors in the least sure fifth, over all": more_errors,
    }


async def _outcomes(trial: Trial, rows: Rows, labels: list[str], **arguments: Any) -> list[Outcome]:
    answer = await trial.ask("classify_texts", rows, labels=labels, **arguments)
    pairs = zip(every_entry(answer), rows, strict=True)
    return [Outcome(entry["margin"], entry["label"] == row["label"]) for entry, row in pairs]


def _accuracy(outcomes: list[Outcome]) -> float:
    return sum(outcome.is_right for outcome in outcomes) / len(outcomes)


def _draw_examples(rows: Rows, labels: list[str], seed: int) -> dict[str, list[str]]:
    draw = random.Random(seed)
    examples: dict[str, list[str]] = {}
    for label in labels:
        texts = [row["text"] for row in with_labels(rows, [label])]
        examples[label] = draw.sample(texts, _EXAMPLES)
    return examples


def _half_unused(rows: Rows, draw: random.Random) -> tuple[Rows, list[str]]:
    labels = labels_of(rows)
    used = draw.sample(labels, len(labels) // 2)
    return draw.sample(with_labels(rows, used), 3000), labels


def _one_giant_of_all(rows: Rows, draw: random.Random) -> tuple[Rows, list[str]]:
    return _one_giant(rows, draw, len(labels_of(rows)))


def _one_giant_of_five(rows: Rows, draw: random.Random) -> tuple[Rows, list[str]]:
    return _one_giant(rows, draw, 5)


def _one_giant(rows: Rows, draw: random.Random, label_count: int) -> tuple[Rows, list[str]]:
    giant, *others = draw.sample(labels_of(rows), label_count)
    # Drawn with repeats, so that even a small set has enough texts for adapting to be considered.
    many = draw.choices(with_labels(rows, [giant]), k=800)
    few = draw.sample(with_labels(rows, others), 200)
    return many + few, sorted([giant, *others])
