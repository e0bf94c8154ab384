"""What the pages of groups and of labels have in common: items on a map, in categories."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..answers.view import CountsBy, View, one_line
from ..maths.layout import lay_out
from ..maths.vectors import CancelCheck
from ..text.wording import excerpt
from .data import Breakdown, Category, MapContent
from .listing import listing_of
from .ordering import bins_of

_GRID = 10_000
"""Points are whole numbers up to this, which are short to write."""
_TYPICAL_TEXTS = 3
_TYPICAL_CHARS = 160


@dataclass(frozen=True)
class Sorting:
    """Which item of a sample is in which categories. The counts are of all items."""

    categories: list[Category]
    indices: list[int]
    """The embedded items of the sample, in order. The next two have an entry for each."""
    categories_of_item: list[list[int]]
    vectors: np.ndarray
    total: int
    by: CountsBy


def map_content(
    kind: Literal["groups", "labels"],
    view: View,
    sorting: Sorting,
    rows: np.ndarray,
    notes: list[str],
    check_cancelled: CancelCheck,
) -> MapContent:
    """`rows` are the positions in `sorting` that the page shows. `notes` hears of what it leaves out."""
    total = sorting.total
    if len(rows) < total:
        notes.append(f"The page shows a sample of {len(rows):,} of the {total:,} items. Its counts are of all.")
    positions: list[int] = rows.tolist()
    indices = [sorting.indices[position] for position in positions]
    points = np.rint(_GRID * lay_out(sorting.vectors[rows], check_cancelled)).astype(int)
    content = MapContent(
        kind=kind,
        total=total,
        listing=listing_of(view, indices, notes),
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
    if view.by:
        values = [view.by_values[view.chunk.offset_of(index)] for index in indices]
        content["breakdown"] = _breakdown(view.by, sorting.by, values)
    return content


def typical_texts(view: View, most_typical_first: Iterable[int]) -> list[str]:
    """The first few different texts of these items."""
    texts: list[str] = []
    for index in most_typical_first:
        text = excerpt(one_line(view.text(index)), _TYPICAL_CHARS)
        if text not in texts:
            texts.append(text)
        if len(texts) == _TYPICAL_TEXTS:
            break
    return texts


def _breakdown(name: str, totals: CountsBy, values_of_rows: list[str]) -> Breakdown:
    values = list(dict.fromkeys([*totals.items, *values_of_rows]))
    bins, order = bins_of(values)
    numbers = {bar: number for number, bar in enumerate(dict.fromkeys(bins))}
    number_of = {value: numbers[bar] for value, bar in zip(values, bins, strict=True)}
    sizes = Counter[int]()
    pairs = Counter[tuple[int, int]]()
    for value, count in totals.items.items():
        sizes[number_of[value]] += count
    for (value, category), count in totals.pairs.items():
        pairs[number_of[value], category] += count
    return Breakdown(
        name=name,
        values=list(numbers),
        value_of_row=[number_of[value] for value in values_of_rows],
        order=order and list(dict(zip(bins, order, strict=True)).values()),
        totals=[sizes[number] for number in range(len(numbers))],
        counts=[(number, category, count) for (number, category), count in pairs.items()],
    )
