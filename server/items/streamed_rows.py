"""The rows of tables that are too large to hold, and the corpus that some of them make."""

import itertools
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..files.file import File
from .corpus import Corpus
from .document import Document, ItemKind


class StreamedRow(NamedTuple):
    """One row of a large table."""

    owner: int
    """The number of its file."""
    number: int
    """Its `row`."""
    line: int
    end_line: int
    cells: dict[str, str]
    text: str
    """Empty if the row is no item."""


def corpus_of_rows(rows: Sequence[StreamedRow], files: Mapping[int, File], *, are_chosen: bool = False) -> Corpus:
    """The corpus of these rows, which are in order. `files` has each owner's, and `are_chosen` tells of a condition."""
    rows_by_owner = {owner: list(own) for owner, own in itertools.groupby(rows, attrgetter("owner"))}
    documents = [_document_of(rows_by_owner.get(owner, [])) for owner in files]
    corpus = Corpus(object(), documents, list(files.values()), chosen=np.arange(len(rows)) if are_chosen else None)
    corpus.lacks_other_rows = True
    return corpus


def _document_of(rows: list[StreamedRow]) -> Document:
    items = [row for row in rows if row.text]
    document = Document([row.text for row in items], ItemKind.ROW, is_table=True)
    document.records = [row.cells for row in rows]
    document.record_of = [record for record, row in enumerate(rows) if row.text]
    document.places = {
        "line": [row.line for row in items],
        "end_line": [row.end_line for row in items],
        "row": [row.number for row in items],
    }
    return document
