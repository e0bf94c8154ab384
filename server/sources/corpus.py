"""All the items of one call, and the distinct strings that must be embedded for them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .. import limits
from ..semantics.bm25 import Bm25
from ..wording import counted, listed
from .document import Document, Item, with_windows
from .passages import Splitter


class Corpus:
    def __init__(self, documents: Sequence[Document], notes: Sequence[str] = ()) -> None:
        self.documents = documents
        self.notes = list(notes)
        self.items = [item for document in documents for item in document.items]
        rows: dict[str, int] = {}
        window_rows: list[int] = []
        starts: list[int] = []
        self.long_items = 0
        for item in self.items:
            starts.append(len(window_rows))
            if item.windows is None:
                window_rows.append(rows.setdefault(item.text, len(rows)))
            else:
                self.long_items += 1
                window_rows += [rows.setdefault(item.text[start:end], len(rows)) for start, end in item.windows]
        if len(rows) > limits.WINDOWS:
            raise limits.too_many_windows()
        self.texts = list(rows)
        """Each distinct window once, so that repeated texts get exactly the same score."""
        self.rows = np.array(window_rows, np.intp)
        """For each window, its place in `texts`."""
        self.starts = np.array([*starts, len(window_rows)], np.intp)
        """For each item, its first window; then the number of windows."""

    @classmethod
    def inline(cls, texts: Sequence[str], splitter: Splitter, noun: str = "text") -> "Corpus":
        fits = splitter.tokens.surely_fits
        items = [Item(text) if fits(text) else with_windows(Item(text), splitter) for text in texts]
        blank = [index for index, text in enumerate(texts) if not text or text.isspace()]
        note = f"{counted(len(blank), f'blank {noun}')}, at index {listed(blank)}: a blank's score means nothing."
        return cls([Document(items)], [note] if blank else [])

    @cached_property
    def keywords(self) -> Bm25:
        return Bm25([terms for document in self.documents for terms in document.terms])

    @cached_property
    def cost(self) -> int:
        return sum(document.cost for document in self.documents)

    def rows_of(self, index: int) -> np.ndarray:
        return self.rows[self.starts[index] : self.starts[index + 1]]

    def window_weights(self) -> np.ndarray:
        """Each window's length, so that a short last window does not count as much as a full one."""
        return np.array([max(len(text), 1) for text in self.texts], np.float32)[self.rows]
