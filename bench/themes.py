"""How well the groups and themes of cluster_texts follow known labels. These are parts of bench.quality."""

import random
from statistics import mean
from typing import NamedTuple

from sklearn.metrics import v_measure_score

from .harness import every_entry, read_jsonl
from .trial import Figures, Rows, Trial

_TITLES = 4000
_SAMPLE_SIZES = (600, 760, 920, 1080, 1240, 1400)


class Level(NamedTuple):
    """The groups or the themes of one answer."""

    size: int
    v_measure: float

    def __str__(self) -> str:
        return f"{self.v_measure:.3f} ({self.size})"


class Levels(NamedTuple):
    fine: Level
    top: Level
    """The themes, or the groups where there are none."""


async def cluster(trial: Trial) -> Figures:
    banking = await _levels(trial, trial.read("banking77/test.jsonl"), groups=77)
    titles = trial.read("stackoverflow/test.jsonl")
    samples = [random.Random(seed).sample(titles, _TITLES) for seed in range(5)]
    given = [await _levels(trial, rows, groups=20) for rows in samples]
    chosen = [await _levels(trial, rows) for rows in samples]
    return {
        "Banking77 V-measure, 77 groups given": banking.fine.v_measure,
        "StackOverflow V-measure, 20 groups given, 5 draws": _listed([levels.fine for levels in given]),
        "StackOverflow V-measure (groups chosen), 5 draws": _listed([levels.fine for levels in chosen]),
    }


async def themes(trial: Trial) -> Figures:
    """Six samples of one table should give top levels that are equally good."""
    tables = {"Banking77": trial.read("banking77/test.jsonl"), "StackOverflow": trial.read("stackoverflow/test.jsonl")}
    for path in trial.more_tables:
        tables[path.stem] = read_jsonl(path)
    figures: Figures = {}
    for name, rows in tables.items():
        draw = random.Random(0)
        samples = [draw.sample(rows, size) for size in _SAMPLE_SIZES]
        answers = [await _levels(trial, sample) for sample in samples]
        tops = [levels.top.v_measure for levels in answers]
        figures[f"{name}: V-measure (size) of the top level"] = _listed([levels.top for levels in answers])
        figures[f"{name}: the best of those less the worst"] = max(tops) - min(tops)
        figures[f"{name}: mean V-measure of the groups"] = mean(levels.fine.v_measure for levels in answers)
    return figures


async def _levels(trial: Trial, rows: Rows, groups: int | None = None) -> Levels:
    answer = await trial.ask("cluster_texts", rows, groups=groups)
    group_of = {index: group["group"] for group in every_entry(answer) for index in group["indices"]}
    fine = [group_of[index] for index in range(len(rows))]
    theme_of = {group: theme["theme"] for theme in answer.get("themes", []) for group in theme["groups"]}
    top = [theme_of.get(group, group) for group in fine]
    return Levels(_level(rows, fine), _level(rows, top))


def _level(rows: Rows, numbers: list[int]) -> Level:
    labels = [row["label"] for row in rows]
    return Level(len(set(numbers)), float(v_measure_score(labels, numbers)))


def _listed(levels: list[Level]) -> str:
    return ", ".join(map(str, levels))
