"""Choose the items that a page shows, and list them within its size."""

import bisect
from collections.abc import Sequence

import numpy as np

from ..answers.view import View
from ..items.corpus import Corpus
from ..maths.sampling import sample_rows
from ..text.wording import counted, excerpt
from .data import Column, Listing, UsersTable
from .ordering import order_of

MOST_ROWS = 50_000
MOST_CHARS = 12_000_000
"""Of the texts and cells of one listing."""

_PLACE_WORDS = {"attachment": "{}", "sheet": "{}", "page": "page {}", "slide": "slide {}", "time": "{}"}


def choose_rows(count: int, needed: Sequence[int] = ()) -> np.ndarray:
    """The positions to show, in order: all, or else the `needed` ones and a random sample of the others."""
    kept = np.unique(np.array(needed[:MOST_ROWS], np.intp))
    others = np.setdiff1d(np.arange(count), kept)
    return np.union1d(kept, sample_rows(others, MOST_ROWS - len(kept)))


def listing_of(view: View, indices: list[int], notes: list[str]) -> Listing:
    """These items. If they are too much text, the longest are cut, and `notes` hears of it."""
    corpus = view.corpus
    offsets: list[int] = view.chunk.indices.searchsorted(indices).tolist()
    texts = [corpus.texts[offset] for offset in offsets]
    cells_by_name = {name: [cells[offset] for offset in offsets] for name, cells in view.columns.items()}
    lengths = np.array([len(text) for column in (texts, *cells_by_name.values()) for text in column])
    limit = _longest_that_fits(lengths)
    cut_count = int(np.count_nonzero(lengths > limit))
    if cut_count:
        notes.append(f"The page and the files that it saves cut {counted(cut_count, 'text')} at {limit:,} characters.")

    columns: list[Column] = []
    for name, cells in cells_by_name.items():
        columns.append(Column(name=name, cells=[excerpt(cell, limit) for cell in cells], order=order_of(cells)))
    number_of_path: dict[str, int] = {}
    path_numbers: list[int] = []
    for file in map(corpus.file, offsets):
        if file:
            path_numbers.append(number_of_path.setdefault(file.shown, len(number_of_path)))
    return Listing(
        indices=indices,
        texts=[excerpt(text, limit) for text in texts],
        places=[_place_in_words(corpus, offset) for offset in offsets],
        path_numbers=path_numbers,
        paths=list(number_of_path),
        columns=columns,
    )


def _longest_that_fits(lengths: np.ndarray) -> int:
    def size_at(limit: int) -> int:
        return int(np.minimum(lengths, limit).sum())

    return bisect.bisect(range(1, MOST_CHARS + 1), MOST_CHARS, key=size_at)


def _place_in_words(corpus: Corpus, index: int) -> str:
    """Where an item is in its file, such as "Orders, row 12" or "page 3"."""
    place = corpus.place(index)
    if not place:
        return f"index {index}"
    words = [form.format(place[name]) for name, form in _PLACE_WORDS.items() if name in place]
    if "row" in place:
        words.append(f"row {corpus.shown_row(index)}")
    elif not words:
        words.append(f"line {place['line']}")
    return ", ".join(words)


def users_table(view: View, indices: list[int] | None) -> UsersTable | None:
    """These items, or all the rows with those that have no text. None if that is too much for a page."""
    corpus = view.corpus
    names = view.source.column_names()
    offsets = list(range(len(corpus))) if indices is None else indices
    if names is None:
        rows = [[corpus.address(offset), corpus.texts[offset]] for offset in offsets]
        table = UsersTable(names=["place", "text"], rows=rows, row_of_index=list(range(len(rows))))
    elif indices is None and corpus.chosen is None:
        starts = np.cumsum([0, *(len(document.records) for document in corpus.documents)]).tolist()
        rows = [[cells.get(name, "") for name in names] for document in corpus.documents for cells in document.records]
        row_of_index = [starts[corpus.owners[offset]] + (corpus.record(offset) or 0) for offset in offsets]
        table = UsersTable(names=names, rows=rows, row_of_index=row_of_index)
    else:
        rows = [[cells.get(name, "") for name in names] for cells in map(corpus.cells, offsets)]
        table = UsersTable(names=names, rows=rows, row_of_index=list(range(len(rows))))
    return table if sum(len(cell) + 3 for row in rows for cell in row) <= MOST_CHARS else None
