"""The vectors of a corpus's items. Holding them here means that eviction from the LRU cannot hurt a call or a job."""

import time
from collections import deque
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...workers.models.tokens import Tokens
from .. import limits
from ..items.corpus import Corpus
from ..maths.vectors import item_means
from ..readers.passages import Span
from .windows import WINDOW_BYTES, windows_of

_SECONDS_BETWEEN_MARKS = 0.05
_RECENT_SECONDS = 3
_LEAST_MARKS = 4
_LEAST_SECONDS = 0.75


class ItemVectors(NamedTuple):
    """Items, and one unit vector for each."""

    indices: np.ndarray
    vectors: np.ndarray


class Cosines(NamedTuple):
    """The cosines to one vector. Whatever is not embedded yet has -inf."""

    of_items: np.ndarray
    """Each item's, by its best window."""
    of_windows: np.ndarray


class Embedding:
    """The vectors of some items, as far as they have arrived.

    An item has one or more windows. Each distinct window has a row of `vectors`, so that repeated texts get
    exactly the same score. A position counts through `items`.
    """

    def __init__(
        self, corpus: Corpus, tokens: Tokens, prefix: str, argument: str, items: np.ndarray | None = None
    ) -> None:
        self.corpus = corpus
        self.prefix = prefix
        self.argument = argument
        """Where the texts came from, for messages."""
        self.items = np.arange(len(corpus)) if items is None else items
        """Their indices in the corpus, in order."""
        self.spans: dict[int, list[Span]] = {}
        """By its position, the windows of each item that is too long for the model."""
        self.starts = np.arange(len(self.items) + 1)
        """For each item, its first window; then the number of windows."""
        if items is None and not corpus.files:
            windows = corpus.texts
        else:
            windows = [corpus.for_model(index) for index in self.items.tolist()]
        if not tokens.surely_fit(*windows):
            windows = self._split(windows, tokens)
        self.texts = list(dict.fromkeys(windows))
        """Of each row."""
        if len(self.texts) > limits.WINDOWS:
            raise limits.too_many_windows()
        self.row_of_window = _rows_of(windows, self.texts)
        self.vectors = np.zeros((len(self.texts), 0), np.float32)
        self.has_row = np.zeros(len(self.texts), bool)
        self.pace = Pace(len(self.texts))
        self._means: ItemVectors | None = None

    @property
    def window_count(self) -> int:
        return len(self.row_of_window)

    @property
    def is_complete(self) -> bool:
        return bool(self.has_row.all())

    @property
    def is_of_all(self) -> bool:
        """Whether it is of the whole corpus."""
        return len(self.items) == len(self.corpus)

    def missing(self, positions: np.ndarray | None = None) -> "RowRequest":
        """The rows that it lacks, or only those of the items at `positions`, in that order."""
        if positions is None:
            return RowRequest(self, np.flatnonzero(~self.has_row))
        rows: list[int] = []
        for position in positions:
            rows += self.row_of_window[self.windows_at(position)].tolist()
        lacking = [row for row in dict.fromkeys(rows) if not self.has_row[row]]
        return RowRequest(self, np.array(lacking, np.intp))

    def count_begun(self) -> int:
        """How many items have a vector for at least one window."""
        return int(np.logical_or.reduceat(self.has_row[self.row_of_window], self.starts[:-1]).sum())

    def windows_at(self, position: int) -> slice:
        return slice(self.starts[position], self.starts[position + 1])

    def store(self, rows: np.ndarray, vectors: np.ndarray) -> None:
        if not self.vectors.size:
            self.vectors = np.zeros((len(self.texts), vectors.shape[1]), np.float32)
        self.vectors[rows] = vectors
        self.has_row[rows] = True
        self.pace.mark(self.has_row)

    def adopt(self, other: "Embedding") -> None:
        """Take over the vector of every window that the other has too."""
        other_rows = {other.texts[row]: row for row in np.flatnonzero(other.has_row).tolist()}
        sources = np.array([other_rows.get(text, -1) for text in self.texts])
        shared = np.flatnonzero(sources >= 0)
        if len(shared):
            self.store(shared, other.vectors[sources[shared]])

    def means(self) -> ItemVectors:
        """The items that are wholly embedded. A long one stands for the mean of its windows."""
        has_row_for_each = len(self.texts) == len(self.items) and not self.spans
        if has_row_for_each and self.is_complete:
            return ItemVectors(self.items, self.vectors)
        is_done = np.logical_and.reduceat(self.has_row[self.row_of_window], self.starts[:-1])
        means = item_means(self.vectors, self.row_of_window, self.starts, self._window_weights())
        if is_done.all():
            return ItemVectors(self.items, means)
        return ItemVectors(self.items[is_done], means[is_done])

    def long_means(self) -> ItemVectors:
        """The same, of only the items that have several windows. It is kept, since each new query needs it."""
        if self._means is not None:
            return self._means
        is_complete = self.is_complete
        means = self.means()
        window_counts = np.diff(self.starts)[np.searchsorted(self.items, means.indices)]
        is_long = window_counts > 1
        long_means = ItemVectors(means.indices[is_long], means.vectors[is_long])
        if is_complete:
            self._means = long_means
        return long_means

    def cosines(self, vector: np.ndarray) -> Cosines:
        # A background job may be adding vectors: whatever was there before the product is whole.
        has_window = self.has_row[self.row_of_window]
        of_rows = self.vectors @ vector
        of_windows = np.where(has_window, of_rows[self.row_of_window], np.float32(-np.inf))
        if not self.spans:
            return Cosines(of_windows, of_windows)
        return Cosines(np.maximum.reduceat(of_windows, self.starts[:-1]), of_windows)

    def blame(self, row: int, cause: str) -> InputError:
        """The error for a row that the encoder fails on."""
        window = np.argmax(self.row_of_window == row)
        position = np.searchsorted(self.starts, window, "right") - 1
        index = int(self.items[position])
        return InputError(
            f"The encoder fails on the text at {self.corpus.address(index)} of `{self.argument}`: {cause}. "
            "Remove or change that text and call again."
        )

    def _split(self, texts: list[str], tokens: Tokens) -> list[str]:
        """Cut the long texts into windows, and note where."""
        visible_chars = sum(len(text) - text.count(" ") for text in set(texts))
        if visible_chars > limits.WINDOWS * WINDOW_BYTES:
            raise limits.too_many_windows()
        windows: list[str] = []
        starts = [0]
        for position, text in enumerate(texts):
            spans = windows_of(text, tokens)
            if spans:
                self.spans[position] = spans
                windows += [text[start:end] for start, end in spans]
            else:
                windows.append(text)
            starts.append(len(windows))
        self.starts = np.array(starts)
        return windows

    def _window_weights(self) -> np.ndarray:
        """By length, so that a short last window does not count as much as a full one."""
        if not self.spans:
            return np.empty(0, np.float32)
        lengths = np.array([max(len(text), 1) for text in self.texts], np.float32)
        return lengths[self.row_of_window]


class RowRequest(NamedTuple):
    """Rows that are wanted of an embedding."""

    embedding: Embedding
    rows: np.ndarray
    """In the order in which they should be encoded."""


def _rows_of(windows: list[str], distinct: list[str]) -> np.ndarray:
    if len(distinct) == len(windows):
        return np.arange(len(windows))
    row_of = {text: row for row, text in enumerate(distinct)}
    return np.array([row_of[text] for text in windows], np.intp)


class _Mark(NamedTuple):
    time: float
    done: int


class Pace:
    """The recent progress toward a total."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._marks: deque[_Mark] = deque(maxlen=64)

    def mark(self, is_done: np.ndarray) -> None:
        now = time.monotonic()
        if not self._marks or now > self._marks[-1].time + _SECONDS_BETWEEN_MARKS:
            self._marks.append(_Mark(now, int(np.count_nonzero(is_done))))

    def seconds_to_go(self) -> float:
        """By the last few seconds. 0 while it is too early to say."""
        since = time.monotonic() - _RECENT_SECONDS
        recent = [mark for mark in self._marks if mark.time > since]
        if len(recent) < _LEAST_MARKS:
            return 0
        # The first mark may be of cached vectors, which come at once.
        first = recent[1]
        last = recent[-1]
        seconds = last.time - first.time
        if seconds < _LEAST_SECONDS:
            return 0
        seconds_for_each = seconds / max(last.done - first.done, 1)
        return (self._total - last.done) * seconds_for_each
