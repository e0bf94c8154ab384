"""All the items of one call: a list of documents, perhaps narrowed to some of their items."""

import itertools
import os
import threading
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ..conditions.condition import Rows
from ..files.file import File
from ..wording import counted, listed
from .document import Document
from .keywords import Keywords

_CONTEXT_CHARS = 160


class Corpus:
    def __init__(
        self,
        key: Hashable,
        documents: Sequence[Document],
        files: Sequence[File] = (),
        notes: Sequence[str] = (),
        chosen: np.ndarray | None = None,
    ) -> None:
        """`files` has one for each document, or none for inline texts. `chosen` counts through all their items."""
        self.key, self.documents, self.files, self.notes, self.chosen = key, documents, files, list(notes), chosen
        sizes = np.array([len(document.texts) for document in documents])
        self.texts = list(itertools.chain.from_iterable(document.texts for document in documents))
        self.owners = np.repeat(np.arange(len(documents)), sizes)
        """For each item, its document."""
        self._places = np.arange(len(self.texts)) - (np.cumsum(sizes) - sizes)[self.owners]
        self.counts: np.ndarray | None = None
        """For templates, how many lines each stands for."""
        self._lasts: dict[int, dict[str, Any]] = {}
        """For templates that a later file has too, where they end."""
        if chosen is not None:
            self.texts = [self.texts[n] for n in chosen.tolist()]
            self.owners, self._places = self.owners[chosen], self._places[chosen]
        self._keywords: Keywords | None = None
        self._indexing = threading.Lock()

    @classmethod
    def inline(cls, texts: list[str], noun: str = "text") -> "Corpus":
        notes: list[str] = []
        if not all(map(str.strip, texts)):
            blank = [index for index, text in enumerate(texts) if not text.strip()]
            notes = [
                f"{counted(len(blank), f'blank {noun}')}, at index {listed(blank)}: a blank's score means nothing."
            ]
        return cls((noun, *texts), [Document(texts)], notes=notes)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def keywords(self) -> Keywords:
        # Not a cached_property: in Python 3.11 all instances share its lock, and a large corpus would hold up the rest.
        with self._indexing:
            self._keywords = self._keywords or Keywords(
                self.documents, self.files, self.texts, self.owners, self.chosen
            )
            return self._keywords

    @property
    def cost(self) -> int:
        return sum(document.cost for document in self.documents)

    def file(self, index: int) -> File | None:
        return self.files[self.owners[index]] if self.files else None

    def document(self, index: int) -> Document:
        return self.documents[self.owners[index]]

    def place(self, index: int) -> dict[str, Any]:
        """Where an item is, in the fields of an answer."""
        if not (file := self.file(index)):
            return {}
        count = {} if self.counts is None else {"count": int(self.counts[index]), **self._lasts.get(index, {})}
        return {"path": file.shown, **self.document(index).place(self._places[index]), **count}

    def address(self, index: int) -> str:
        return "{path}:{line}".format_map(self.place(index)) if self.files else f"index {index}"

    def record(self, index: int) -> int | None:
        """The place of an item's row among its document's records."""
        record_of = self.document(index).record_of
        return record_of[self._places[index]] if record_of else None

    def cells(self, index: int) -> dict[str, str]:
        """A row's own columns. For any other item, its fields serve as such."""
        if (record := self.record(index)) is not None:
            return self.document(index).records[record]
        return {name: str(value) for name, value in self.place(index).items() if name != "path"}

    def rows(self) -> Rows:
        paths = [self.files[owner].shown for owner in self.owners.tolist()] if self.files else [""] * len(self)
        given = {"text": self.texts, "path": paths}
        if any(document.sheets for document in self.documents):
            given["sheet"] = [self.place(index).get("sheet", "") for index in range(len(self))]
        return Rows(list(map(self.cells, range(len(self)))), **given)

    def for_model(self, index: int) -> str:
        """What the model reads of an item. For a search, a passage comes with its file's name and its section."""
        document, text, n = self.document(index), self.texts[index], self._places[index]
        if "template" in document.places:
            return document.places["template"][n].replace("<*>", " ").strip() or text
        if not (document.is_passages and "text" in document.arrays):
            return text
        section = document.places["section"][n] if "section" in document.places else None
        name = os.path.splitext(os.path.basename(self.files[self.owners[index]].shown))[0]
        return f"{name} {(section or '')[-_CONTEXT_CHARS:]}\n{text}"

    def with_templates_merged(self) -> "Corpus":
        """A kind of line that several files have stands once, where it first occurs."""
        kinds = [kind for document in self.documents for kind in document.places.get("template", ())]
        counts = [count for document in self.documents for count in document.places.get("count", ())]
        first_of, last_of = dict[str, int](), {kind: n for n, kind in enumerate(kinds)}
        firsts = np.array([first_of.setdefault(kind, n) for n, kind in enumerate(kinds)], np.intp)
        merged = Corpus(self.key, self.documents, self.files, self.notes, np.unique(firsts))
        merged.counts = np.bincount(firsts, counts).astype(np.int64)[np.unique(firsts)]
        for index, first in enumerate(np.unique(firsts).tolist()):
            if (last := last_of[kinds[first]]) != first:
                place = self.place(last)
                merged._lasts[index] = {"last_path": place["path"], "last_line": place["last_line"]}
        return merged

    def meeting(self, where: str) -> "Corpus":
        rows = self.rows()
        if not (chosen := rows.meeting(where)):
            raise rows.none_meets()
        return Corpus(self.key, self.documents, self.files, [*self.notes, *rows.notes], np.array(chosen))
