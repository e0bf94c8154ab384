"""The vectors of a corpus's items. Holding them here means that eviction from the LRU cannot hurt a call or a job."""

import itertools
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...batching.engine import Engine
from ...errors import BadTextError, InputError
from ...workers.models.tokens import Tokens
from .. import limits
from ..corpora.corpus import Corpus
from ..readers.passages.packing import Span
from ..semantics.ranking import best_windows
from ..semantics.vectors import item_means
from .windows import WINDOW_BYTES, windows_of


class Embedding:
    """Its rows are the distinct windows of its items, so that repeated texts get exactly the same score."""

    def __init__(
        self, corpus: Corpus, tokens: Tokens, prefix: str, argument: str, items: np.ndarray | None = None
    ) -> None:
        """`argument` says where the texts came from, for messages. `items` is in order; None stands for all."""
        self.corpus, self.prefix, self.argument = corpus, prefix, argument
        self.items = np.arange(len(corpus)) if items is None else items
        is_plain = items is None and not corpus.files
        windows = corpus.texts if is_plain else [corpus.for_model(item) for item in self.items.tolist()]
        self.spans: dict[int, list[Span]] = {}
        """By its place in `items`, the windows of each item that is too long for the model."""
        self.starts = np.arange(len(windows) + 1)
        """For each item, its first window; then the number of windows."""
        if not tokens.surely_fit(*windows):
            windows = self._split(windows, tokens)
        self.texts = list(dict.fromkeys(windows))
        if len(self.texts) > limits.WINDOWS:
            raise limits.too_many_windows()
        self.rows = np.arange(len(windows))
        """For each window, its row."""
        if len(self.texts) < len(windows):
            places = {text: row for row, text in enumerate(self.texts)}
            self.rows = np.array([places[text] for text in windows], np.intp)
        self.vectors = np.zeros((len(self.texts), 0), np.float32)
        self.has = np.zeros(len(self.texts), bool)
        self._wholes: tuple[np.ndarray, np.ndarray] | None = None
        self._arrivals: deque[tuple[float, int]] = deque(maxlen=64)

    def _split(self, texts: list[str], tokens: Tokens) -> list[str]:
        if sum(len(text) - text.count(" ") for text in set(texts)) > limits.WINDOWS * WINDOW_BYTES:
            raise limits.too_many_windows()
        self.spans = {n: spans for n, text in enumerate(texts) if (spans := windows_of(text, tokens))}
        self.starts = np.cumsum([0, *(len(self.spans.get(n, "1")) for n in range(len(texts)))])
        return [text[start:end] for n, text in enumerate(texts) for start, end in self.spans.get(n, [(0, None)])]

    @property
    def is_complete(self) -> bool:
        return bool(self.has.all())

    def missing(self, places: np.ndarray | None = None) -> "RowRequest":
        """The rows that it lacks, or only those of the items at `places`, in that order."""
        if places is None:
            return RowRequest(self, np.flatnonzero(~self.has))
        rows = dict.fromkeys(row for n in places for row in self.rows[self.starts[n] : self.starts[n + 1]].tolist())
        return RowRequest(self, np.array([row for row in rows if not self.has[row]], np.intp))

    def store(self, rows: np.ndarray, vectors: np.ndarray) -> None:
        if not self.vectors.size:
            self.vectors = np.zeros((len(self.has), vectors.shape[1]), np.float32)
        self.vectors[rows] = vectors
        self.has[rows] = True
        if not self._arrivals or time.monotonic() > self._arrivals[-1][0] + 0.05:
            self._arrivals.append((time.monotonic(), int(self.has.sum())))

    def seconds_to_go(self) -> float:
        """By the pace of the last three seconds. 0 while it is too early to say."""
        recent = [arrival for arrival in self._arrivals if arrival[0] > time.monotonic() - 3]
        if len(recent) < 4 or recent[-1][0] < recent[1][0] + 0.75:
            return 0
        return (len(self.has) - recent[-1][1]) * (recent[-1][0] - recent[1][0]) / max(recent[-1][1] - recent[1][1], 1)

    def adopt(self, other: "Embedding") -> None:
        """Take over the vector of every window that the other has too."""
        known = {other.texts[row]: row for row in np.flatnonzero(other.has).tolist()}
        sources = np.array([known.get(text, -1) for text in self.texts])
        if len(rows := np.flatnonzero(sources >= 0)):
            self.store(rows, other.vectors[sources[rows]])

    def means(self) -> tuple[np.ndarray, np.ndarray]:
        """The items that are wholly embedded, and a vector for each."""
        if len(self.texts) == len(self.items) and not self.spans and self.is_complete:
            return self.items, self.vectors
        done = np.logical_and.reduceat(self.has[self.rows], self.starts[:-1])
        # By length, so that a short last window does not count as much as a full one.
        weights = np.array([max(len(text), 1) for text in self.texts if self.spans], np.float32)
        means = item_means(self.vectors, self.rows, self.starts, weights[self.rows] if self.spans else weights)
        return self.items[done], means if done.all() else means[done]

    def cosines(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each item by its best window, and of each window. Whatever is not embedded yet has -inf."""
        # A background job may be adding vectors: whatever was there before the product is whole.
        has = self.has[self.rows]
        windows = np.where(has, (self.vectors @ vector)[self.rows], np.float32(-np.inf))
        return best_windows(windows, self.starts), windows

    def whole_cosines(self, vector: np.ndarray, most_windows: int) -> tuple[np.ndarray, np.ndarray]:
        """The places of the items that have a few windows, all embedded, and the cosine of each one's mean."""
        if (wholes := self._wholes) is None:
            is_complete, (done, means) = self.is_complete, self.means()
            places = np.searchsorted(self.items, done)
            windows = np.diff(self.starts)[places]
            has_few = (windows > 1) & (windows <= most_windows)
            wholes = places[has_few], means[has_few]
            self._wholes = wholes if is_complete else None
        return wholes[0], wholes[1] @ vector

    def blame(self, row: int, cause: str) -> InputError:
        index = int(self.items[np.searchsorted(self.starts, np.argmax(self.rows == row), "right") - 1])
        place = f" ({self.corpus.address(index)})" if self.corpus.files else ""
        return InputError(
            f"The encoder fails on the text at index {index} of `{self.argument}`{place}: {cause}. "
            "Remove or change that text and call again."
        )


class RowRequest(NamedTuple):
    embedding: Embedding
    rows: np.ndarray
    """In the order in which they should be encoded."""


async def fill(
    engine: Engine, wanted: Sequence[RowRequest], arrived: Callable[[int], None], *, background: bool = False
) -> None:
    """Embed all that is wanted in one request. `arrived` hears how many texts each delivery had."""
    texts = [embedding.prefix + embedding.texts[row] for embedding, rows in wanted for row in rows.tolist()]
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
        arrived(len(positions))

    try:
        await engine.embed(texts, deliver, background=background)
    except BadTextError as error:
        part = int(np.searchsorted(starts, error.position, "right")) - 1
        embedding, rows = wanted[part]
        raise embedding.blame(int(rows[error.position - starts[part]]), str(error)) from error
