"""The page of classify_texts."""

import math

import numpy as np

from ...semantics.keywords import count_words, distinctive_words
from ...semantics.vectors import Checkpoint, shown, top
from ..detail import WHOLE
from ..labels import Labelled
from .data import Category, MapContent, Rerun, Review
from .listing import choose_rows
from .maps import MapInput, Sorting, map_content, typical_texts

_NO_LABEL = "No label"
_KEYWORDS = 6
_KEYWORD_SAMPLE = 10_000
_MOST_DOUBTFUL = 2000
"""So many are in any sample, since they are the ones to correct."""


def labels_content(report: Labelled, rerun: Rerun, given: MapInput) -> MapContent:
    count = len(report.indices)
    no_label = len(report.names)
    labels_of_item = [report.labelling.labels_of(position) or [no_label] for position in range(count)]
    sorting = Sorting(_categories(report, labels_of_item, given.checkpoint), report.indices, labels_of_item)
    doubtful = top(-report.labelling.verdicts.margin, _MOST_DOUBTFUL).tolist()
    rows = choose_rows(count, doubtful)
    content = map_content("labels", report.view, sorting, rows, given)
    content["review"] = _review(report, rows, rerun)
    return content


def _categories(report: Labelled, labels_of_item: list[list[int]], checkpoint: Checkpoint) -> list[Category]:
    """One for each label, and a last one for the items that have none."""
    names = [*report.names, _NO_LABEL]
    members: list[list[int]] = [[] for _ in names]
    best_first = np.argsort(-report.labelling.verdicts.score, kind="stable")
    for position in best_first.tolist():
        for label in labels_of_item[position]:
            members[label].append(report.indices[position])

    step = math.ceil(len(report.indices) / _KEYWORD_SAMPLE)
    samples = [[report.corpus.texts[index] for index in indices[::step]] for indices in members]
    keywords = distinctive_words(count_words(samples, checkpoint), _KEYWORDS)
    categories: list[Category] = []
    for name, indices, words in zip(names, members, keywords, strict=True):
        categories.append(Category(name=name, size=0, keywords=words, typical=typical_texts(report.view, indices)))
    return categories


def _review(report: Labelled, rows: np.ndarray, rerun: Rerun) -> Review:
    verdicts = report.labelling.verdicts
    tally = report.tally(WHOLE)
    runners_up: list[int | None] = verdicts.runner_up[rows].tolist()
    if len(report.names) == 1:
        runners_up = [None for _ in rows]
    return Review(
        has_tags=report.labelling.tags is not None,
        no_label=len(report.names),
        accuracy=tally.get("accuracy"),
        confused=tally.get("confused", []),
        count_ranges=tally.get("count_ranges", {}),
        scores=list(map(shown, verdicts.score[rows])),
        margins=list(map(shown, verdicts.margin[rows])),
        runners_up=runners_up,
        given=np.flatnonzero(report.is_given[rows]).tolist(),
        rerun=rerun,
    )
