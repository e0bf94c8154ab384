"""What the pages of groups and of labels have in common: items on a map, in categories."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...semantics.layout import lay_out
from ...semantics.vectors import Checkpoint
from ...wording import excerpt
from ..view import View, one_line
from .data import Breakdown, Category, MapContent
from .listing import listing_of

_GRID = 10_000
"""Points are whole numbers up to this, which are short to write."""
_TYPICAL_TEXTS = 3
_TYPICAL_CHARS = 160


@dataclass(frozen=True)
class MapInput:
    """What a map needs beside the report."""

    vectors: np.ndarray
    """One for each embedded item, in the order of their indices."""
    by_name: str | None
    checkpoint: Checkpoint
    notes: list[str]
    """Hears of what the page leaves out."""


@dataclass(frozen=True)
class Sorting:
    """Which item is in which categories."""

    categories: list[Category]
    indices: list[int]
    """The embedded items, in order."""
    categories_of_item: list[list[int]]


def map_content(
    kind: Literal["groups", "labels"], view: View, sorting: Sorting, rows: np.ndarray, given: MapInput
) -> MapContent:
    """`rows` are the positions in `sorting` that the page shows."""
    total = len(sorting.indices)
    if len(rows) < total:
        given.notes.append(f"The page shows a sample of {len(rows):,} of the {total:,} items. Its counts are of all.")
    positions: list[int] = rows.tolist()
    indices = [sorting.indices[position] for position in positions]
    points = np.rint(_GRID * lay_out(given.vectors[rows], given.checkpoint)).astype(int)
    content = MapContent(
        kind=kind,
        total=total,
        listing=listing_of(view, indices, given.notes),
        x=points[:, 0].tolist(),
        y=points[:, 1].tolist(),
        lines=None,
        categories=sorting.categories,
        categories_of_row=[sorting.categories_of_item[position] for position in positions],
        themes=[],
        breakdown=None,
        review=None,
    )
    if view.corpus.counts is not None:
        content["lines"] = view.weights(indices).tolist()
    if view.by and given.by_name:
        content["breakdown"] = _breakdown(given.by_name, view.by, sorting, indices)
    return content


def typical_texts(view: View, most_typical_first: Iterable[int]) -> list[str]:
    """The first few different texts of these items."""
    texts: list[str] = []
    for index in most_typical_first:
        text = excerpt(one_line(view.corpus.texts[index]), _TYPICAL_CHARS)
        if text not in texts:
            texts.append(text)
        if len(texts) == _TYPICAL_TEXTS:
            break
    return texts


def _breakdown(name: str, by: Sequence[str], sorting: Sorting, shown_indices: list[int]) -> Breakdown:
    totals = Counter(by[index] for index in sorting.indices)
    number_of_value = {value: number for number, value in enumerate(totals)}
    counts: Counter[tuple[int, int]] = Counter()
    for index, categories in zip(sorting.indices, sorting.categories_of_item, strict=True):
        for category in categories:
            counts[number_of_value[by[index]], category] += 1
    return Breakdown(
        name=name,
        values=list(totals),
        value_of_row=[number_of_value[by[index]] for index in shown_indices],
        totals=list(totals.values()),
        counts=[(value, category, count) for (value, category), count in counts.items()],
    )
