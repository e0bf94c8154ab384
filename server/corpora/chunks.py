"""Rows of large tables, a few thousand at a time, and the corpus that some of them make."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..files.file import File
from ..readers.content import ReadOptions
from ..readers.table import Row
from .corpus import Corpus
from .document import Document
from .item import Item, ItemKind
from .items import fill
from .row_items import packed_records


class RowItem(NamedTuple):
    """One item of a large table."""

    item: int
    """Its index among the items of all the files."""
    owner: int
    """The number of its file."""
    number: int
    """Its `row`."""
    row: Row
    text: str


@dataclass
class Chunk:
    """Some rows of one file, in their order. Those that have text are items."""

    owner: int
    first_item: int
    rows: list[Row] = field(default_factory=list[Row])
    numbers: list[int] = field(default_factory=list[int])
    texts: list[str] = field(default_factory=list[str])
    """Of the items alone."""
    positions: list[int] = field(default_factory=list[int])
    """For each item, the position of its row."""

    @property
    def indices(self) -> np.ndarray:
        return np.arange(self.first_item, self.first_item + len(self.texts))

    def add(self, row: Row, number: int, text: str) -> None:
        """Add a row. It is no item if its text is empty."""
        if text:
            self.positions.append(len(self.rows))
            self.texts.append(text)
        self.rows.append(row)
        self.numbers.append(number)

    def item(self, offset: int) -> RowItem:
        """The item that is `offset` after the first."""
        position = self.positions[offset]
        item = self.first_item + offset
        return RowItem(item, self.owner, self.numbers[position], self.rows[position], self.texts[offset])

    def items(self) -> list[RowItem]:
        return [self.item(offset) for offset in range(len(self.texts))]


def corpus_of(
    key: Hashable, items: Sequence[RowItem], files: Sequence[File], options: ReadOptions, notes: Iterable[str] = ()
) -> Corpus:
    """A corpus of only these items, which are in order. Its indices count through them."""
    by_owner: list[list[RowItem]] = [[] for _ in files]
    for item in items:
        by_owner[item.owner].append(item)
    documents = [_document_of(of_file, options) for of_file in by_owner]
    # As under any condition, answers and tables then name each row.
    return Corpus(key, documents, files, list(notes), chosen=np.arange(len(items)))


def _document_of(items: list[RowItem], options: ReadOptions) -> Document:
    document = Document(kind=ItemKind.ROW, is_table=True)
    document.arrays["records"] = packed_records([item.row.cells for item in items])
    placed: list[Item] = []
    for record, item in enumerate(items):
        place = {"line": item.row.line, "end_line": item.row.end_line, "row": item.number}
        placed.append(Item(item.text, place, record=record))
    fill(document, placed, options)
    return document
