"""All the items of one call, and the distinct strings that must be embedded for them."""

import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .. import limits
from ..semantics.bm25 import Bm25
from ..sources.document import Document, Item, with_windows
from ..sources.passages.splitter import Splitter
from ..wording import counted, listed


class Corpus:
    def __init__(self, documents: Sequence[Document], notes: Sequence[str] = ()) -> None:
        self.documents = documents
        self.notes = list(notes)
        self._keywords: Bm25 | None = None
        self._indexing = threading.Lock()
        self.items = [item for document in documents for item in document.items]
        windows, counts = [item.text for item in self.items], np.ones(len(self.items) + 1, np.intp)
        long_ones = [index for index, item in enumerate(self.items) if item.windows]
        if long_ones:
            counts[np.add(long_ones, 1)] = [len(self.items[index].windows or ()) for index in long_ones]
            windows = [item.text[start:end] for item in self.items for start, end in item.windows or [(0, None)]]
        self.long_items = len(long_ones)
        self.texts = list(dict.fromkeys(windows))
        """Each distinct window once, so that repeated texts get exactly the same score."""
        if len(self.texts) > limits.WINDOWS:
            raise limits.too_many_windows()
        self.rows = np.arange(len(windows))
        """For each window, its place in `texts`."""
        if len(self.texts) < len(windows):
            places = {text: row for row, text in enumerate(self.texts)}
            self.rows = np.array([places[text] for text in windows], np.intp)
        self.starts = np.cumsum(counts) - 1
        """For each item, its first window; then the number of windows."""

    @classmethod
    def inline(cls, texts: Sequence[str], splitter: Splitter | None, noun: str = "text") -> "Corpus":
        """No splitter is needed for texts that are known to fit."""
        items = [with_windows(Item(text), splitter) for text in texts] if splitter else list(map(Item, texts))
        if all(map(str.strip, texts)):
            return cls([Document(items)])
        blank = [index for index, text in enumerate(texts) if not text.strip()]
        note = f"{counted(len(blank), f'blank {noun}')}, at index {listed(blank)}: a blank's score means nothing."
        return cls([Document(items)], [note])

    @property
    def keywords(self) -> Bm25:
        # Not a cached_property: in Python 3.11 all instances share its lock, and a large index would hold up the rest.
        with self._indexing:
            if self._keywords is None:
                self._keywords = Bm25([terms for document in self.documents for terms in document.terms()])
            return self._keywords

    @cached_property
    def cost(self) -> int:
        return sum(document.cost for document in self.documents)

    def rows_of(self, index: int) -> np.ndarray:
        return self.rows[self.starts[index] : self.starts[index + 1]]

    def window_weights(self) -> np.ndarray:
        """Each window's length, so that a short last window does not count as much as a full one."""
        return np.array([max(len(text), 1) for text in self.texts], np.float32)[self.rows]
