"""The first pass over the tables: how many items there are, which columns they have, and a sample of them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from ..call import Progress
from ..corpora.chunks import Chunk, RowItem
from ..corpora.large_tables import LargeTables
from ..semantics.sampling import drawing_lots
from .best import Best

LANGUAGE_ITEMS = 150
"""A sample of this size tells which model the texts need."""

_PROGRESS_STEPS = 1000


@dataclass(frozen=True)
class Survey:
    """What the first pass found."""

    count: int
    names: list[str]
    """Of all columns."""
    drawn: list[RowItem]
    """A random sample, in the order in which the argument `sample` draws."""
    wanted: list[RowItem]
    """The items that were asked for by their index."""


def survey(
    tables: LargeTables,
    progress: Progress,
    sample_size: int,
    wanted: Collection[int] = (),
    visit: Callable[[Chunk], None] | None = None,
) -> Survey:
    """`visit` sees each chunk. It blocks, and raises InputError."""
    progress.stage = "reading the files"
    lots = drawing_lots()
    sample = Best(sample_size)
    names: dict[str, str] = {}
    taken: list[RowItem] = []
    waiting = sorted(wanted, reverse=True)
    count = 0
    for chunk in tables.chunks():
        count += len(chunk.texts)
        sample.offer(chunk, -lots.random(len(chunk.texts)))
        while waiting and waiting[-1] < count:
            taken.append(chunk.item(waiting.pop() - chunk.first_item))
        for row in chunk.rows:
            names.update(row.cells)
        if visit:
            visit(chunk)
        progress.done = count
        progress.total = round(count / max(tables.share_done, 1 / _PROGRESS_STEPS))
    return Survey(count, list(names), sample.items(), taken)
