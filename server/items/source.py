"""The items of a call, however many they are: a count, a sample and chunks."""

import hashlib
import itertools
import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..conditions.columns import Columns
from ..conditions.findings import Findings
from ..files.file import File
from .corpus import Corpus


class Chunk(NamedTuple):
    """Some items of a source, in their order. An index counts through the source, and an offset through these."""

    corpus: Corpus
    indices: np.ndarray

    def offset_of(self, index: int) -> int:
        return int(self.indices.searchsorted(index))


class ItemSource(ABC):
    """Its methods block."""

    count: int
    files: Sequence[File]
    notes: list[str]
    """How it was read."""
    findings: Findings
    """What its columns have shown so far."""
    is_large: bool
    """Whether it is too large to hold. Any other source is one chunk, and its own sample."""
    is_narrowed: bool
    """Whether a condition chose the items, so that an index does not tell a row."""
    has_several_files: bool
    """Whether its items come from more than one."""

    @abstractmethod
    def chunks(self, skipped: int = 0) -> Iterator[Chunk]:
        """All the items, with the rows between them that have no text. The first `skipped` chunks are left out."""

    @abstractmethod
    def take(self, indices: Iterable[int]) -> Chunk:
        """A chunk that has at least these items."""

    @abstractmethod
    def sample(self, size: int, also: Collection[int] = ()) -> Chunk:
        """A chunk that has at least `size` random items, and `also` those."""

    @abstractmethod
    def digest(self) -> str:
        """It is the same for the same texts in the same chunks."""

    @abstractmethod
    def columns_of(self, chunk: Chunk) -> Columns:
        """A chunk as a table, with the columns and the types of all the items."""

    @abstractmethod
    def column_names(self) -> list[str] | None:
        """The user's own columns, if each item is one row of a table."""


class CorpusSource(ItemSource):
    """Items that are held in memory."""

    is_large = False

    def __init__(self, corpus: Corpus, first_index: int = 0) -> None:
        self.count = first_index + len(corpus)
        self.files = corpus.files
        self.notes = corpus.notes
        self.findings = Findings()
        self.is_narrowed = corpus.chosen is not None
        self.has_several_files = len(corpus) > 0 and bool(corpus.owners[0] != corpus.owners[-1])
        self.whole = Chunk(corpus, np.arange(first_index, self.count))

    def chunks(self, skipped: int = 0) -> Iterator[Chunk]:
        return iter([self.whole][skipped:])

    def take(self, indices: Iterable[int]) -> Chunk:
        return self.whole

    def sample(self, size: int, also: Collection[int] = ()) -> Chunk:
        return self.whole

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.whole.corpus.texts).encode()).hexdigest()

    def columns_of(self, chunk: Chunk) -> Columns:
        return chunk.corpus.columns(self.findings)

    def column_names(self) -> list[str] | None:
        corpus = self.whole.corpus
        documents = [corpus.documents[owner] for owner in np.unique(corpus.owners).tolist()]
        if any(len(set(document.record_of)) < len(document.texts) for document in documents):
            return None
        # Nearly all rows have the same names.
        headers = dict.fromkeys(tuple(cells) for document in documents for cells in document.records)
        return list(dict.fromkeys(itertools.chain.from_iterable(headers)))
