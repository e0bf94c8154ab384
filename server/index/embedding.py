"""A corpus's own vectors. Holding them here means that eviction from the LRU cannot hurt a call or a job."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from ...batching.engine import Engine
from ...errors import BadTextError, InputError
from ..semantics.vectors import item_means
from .corpus import Corpus


class Embedding:
    def __init__(self, corpus: Corpus, prefix: str, argument: str) -> None:
        self.corpus = corpus
        self.prefix = prefix
        self.argument = argument
        """Where the texts came from, for messages."""
        self.vectors = np.zeros((len(corpus.texts), 0), np.float32)
        """A row for each of the corpus's distinct windows, valid where `has` is set."""
        self.has = np.zeros(len(corpus.texts), bool)

    @property
    def is_complete(self) -> bool:
        return bool(self.has.all())

    def store(self, rows: np.ndarray, vectors: np.ndarray) -> None:
        if not self.vectors.size:
            self.vectors = np.zeros((len(self.has), vectors.shape[1]), np.float32)
        self.vectors[rows] = vectors
        self.has[rows] = True

    def adopt(self, older: "Embedding") -> None:
        """Take over the vectors of every window that an edit left alone."""
        known = {older.corpus.texts[row]: row for row in np.flatnonzero(older.has).tolist()}
        sources = np.array([known.get(text, -1) for text in self.corpus.texts])
        if len(rows := np.flatnonzero(sources >= 0)):
            self.store(rows, older.vectors[sources[rows]])

    def items(self) -> tuple[np.ndarray, np.ndarray]:
        """The items that are wholly embedded, and a vector for each."""
        corpus = self.corpus
        if len(corpus.texts) == len(corpus.items) and not corpus.long_items and self.is_complete:
            return np.arange(len(corpus.items)), self.vectors
        done = np.logical_and.reduceat(self.has[corpus.rows], corpus.starts[:-1])
        weights = corpus.window_weights() if corpus.long_items else np.empty(0)
        means = item_means(self.vectors, corpus.rows, corpus.starts, weights)
        return np.flatnonzero(done), means if done.all() else means[done]

    def blame(self, row: int, cause: str) -> InputError:
        corpus = self.corpus
        index = int(np.searchsorted(corpus.starts, np.argmax(corpus.rows == row), "right")) - 1
        item = corpus.items[index]
        place = f" ({item.file.shown}:{item.line})" if item.file else ""
        return InputError(
            f"The encoder fails on the text at index {index} of `{self.argument}`{place}: {cause}. "
            "Remove or change that text and call again."
        )


RowRequest = tuple[Embedding, np.ndarray]
"""Rows of an embedding, in the order in which they should be encoded."""


def missing(embedding: Embedding) -> RowRequest:
    return embedding, np.flatnonzero(~embedding.has)


async def fill(
    engine: Engine, wanted: Sequence[RowRequest], arrived: Callable[[int, int], None], *, background: bool = False
) -> None:
    """Embed all that is wanted in one request. `arrived` hears how many texts and characters each delivery had."""
    texts = [embedding.prefix + embedding.corpus.texts[row] for embedding, rows in wanted for row in rows.tolist()]
    starts = [0, *itertools.accumulate(len(rows) for _, rows in wanted)]

    async def deliver(positions: list[int], data: bytes) -> None:
        places, vectors = np.array(positions), np.frombuffer(data, "<f4").reshape(len(positions), -1)
        # In order, each embedding's share is a slice, which needs no copy. Cached vectors arrive so.
        if positions != sorted(positions):
            order = np.argsort(places)
            places, vectors = places[order], vectors[order]
        cuts = np.searchsorted(places, starts).tolist()
        for (embedding, rows), start, first, last in zip(wanted, starts, cuts, cuts[1:], strict=False):
            if first < last:
                embedding.store(rows[places[first:last] - start], vectors[first:last])
        arrived(len(positions), sum(map(len, map(texts.__getitem__, positions))))

    try:
        await engine.embed(texts, deliver, background=background)
    except BadTextError as error:
        part = int(np.searchsorted(starts, error.position, "right")) - 1
        embedding, rows = wanted[part]
        raise embedding.blame(int(rows[error.position - starts[part]]), str(error)) from error
