"""What the pages of groups and of labels have in common: items on a map, in categories."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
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
class Totals:
    """The counts of all items, whichever of them the page shows."""

    items: int
    sizes: list[int]
    """Of each category."""
    items_by_value: Mapping[str, int]
    counts_by_value: Mapping[str, Mapping[int, int]]
    """For each value of `by`, how many items each category has."""


@dataclass(frozen=True)
class MapInput:
    """What a map needs beside the report."""

    vectors: np.ndarray
    """One for each embedded item, in the order of their indices."""
    by_name: str | None
    checkpoint: Checkpoint
    notes: list[str]
    """Hears of what the page leaves out."""
    totals: Totals | None = None
    """Where the report is itself of a sample."""


@dataclass(frozen=True)
class Sorting:
    """Which item is in which categories."""

    categories: list[Category]
    """Their sizes are still to be filled in."""
    indices: list[int]
    """The embedded items, in order."""
    categories_of_item: list[list[int]]


def map_content(
    kind: Literal["groups", "labels"], view: View, sorting: Sorting, rows: np.ndarray, given: MapInput
) -> MapContent:
    """`rows` are the positions in `sorting` that the page shows."""
    totals = given.totals or _totals_of(view, sorting)
    for category, size in zip(sorting.categories, totals.sizes, strict=True):
        category["size"] = size
    total = totals.items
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
        content["breakdown"] = _breakdown(given.by_name, totals, [view.by[index] for index in indices])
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


def _totals_of(view: View, sorting: Sorting) -> Totals:
    sizes = [0 for _ in sorting.categories]
    items_by_value: Counter[str] = Counter()
    counts_by_value: dict[str, Counter[int]] = defaultdict(Counter)
    weights = view.weights(sorting.indices).tolist()
    for index, weight, categories in zip(sorting.indices, weights, sorting.categories_of_item, strict=True):
        for category in categories:
            sizes[category] += weight
        if view.by:
            items_by_value[view.by[index]] += 1
            counts_by_value[view.by[index]].update(categories)
    return Totals(len(sorting.indices), sizes, items_by_value, counts_by_value)


def _breakdown(name: str, totals: Totals, values_of_rows: list[str]) -> Breakdown:
    values = list(dict.fromkeys([*totals.items_by_value, *values_of_rows]))
    number_of_value = {value: number for number, value in enumerate(values)}
    counts: list[tuple[int, int, int]] = []
    for value, counts_of_value in totals.counts_by_value.items():
        counts += [(number_of_value[value], category, count) for category, count in counts_of_value.items()]
    return Breakdown(
        name=name,
        values=values,
        value_of_row=[number_of_value[value] for value in values_of_rows],
        totals=[totals.items_by_value.get(value, 0) for value in values],
        counts=counts,
    )
