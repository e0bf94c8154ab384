"""All the items of one call: a list of documents, perhaps narrowed to some of their items."""

import itertools
import json
import os
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Self, TypeVar

import numpy as np

from ..conditions.columns import Columns, Spellings
from ..conditions.findings import Findings
from ..files.file import File
from ..readers.logs.templates import as_in_one_log
from ..readers.text import DELIMITED_ENDINGS
from ..text.wording import counted, listed
from .document import Document, ItemKind
from .places import address_of

T = TypeVar("T")

_GIVEN_IN_SHEETS = ("sheet", "hidden")
_SECTION_CHARS = 160
"""How much of a passage's section the model reads with it."""


class Corpus:
    """Items by index. Each has a text, and one from a file has a place."""

    def __init__(
        self,
        key: Hashable,
        documents: Sequence[Document],
        files: Sequence[File] = (),
        notes: Sequence[str] = (),
        chosen: np.ndarray | None = None,
    ) -> None:
        self.key = key
        """What was asked for. It stays the same when a file is edited."""
        self.documents = documents
        self.files = files
        """One for each document, or none for inline texts."""
        self.notes = list(notes)
        self.chosen = chosen
        """The items that are kept, counting through all the documents. None for all."""
        self.texts = list(itertools.chain.from_iterable(document.texts for document in documents))
        sizes = np.array([len(document.texts) for document in documents], np.intp)
        self.owners = np.repeat(np.arange(len(documents)), sizes)
        """For each item, the number of its document."""
        starts = np.cumsum(sizes) - sizes
        self.positions = np.arange(len(self.texts)) - starts[self.owners]
        """For each item, its position in its document."""
        if chosen is not None:
            self.texts = [self.texts[index] for index in chosen.tolist()]
            self.owners = self.owners[chosen]
            self.positions = self.positions[chosen]
        self.is_passage = np.array([document.is_passages for document in documents], bool)[self.owners]
        self.has_passages = bool(self.is_passage.any())
        self.lacks_other_rows = False
        """Whether its documents hold only the chosen rows of their tables, which were too large to keep."""
        self.counts: np.ndarray | None = None
        """For templates, how many lines each stands for."""
        self.counts_by: list[Counter[str]] = []
        """With `by`, how many of those have each value."""
        self._last_places: dict[int, dict[str, Any]] = {}
        """For templates that a later file has too, where they end."""
        self._derived: dict[Callable[..., Any], Any] = {}
        self._deriving = threading.RLock()

    @classmethod
    def inline(cls, texts: list[str], noun: str = "text") -> Self:
        """The corpus of texts that are in no file. `noun` is what a note calls one."""
        notes: list[str] = []
        if not all(map(str.strip, texts)):
            blanks = [index for index, text in enumerate(texts) if not text.strip()]
            how_many = counted(len(blanks), f"blank {noun}")
            notes.append(f"{how_many}, at index {listed(blanks)}: a blank's score means nothing.")
        return cls((noun, *texts), [Document(texts)], notes=notes)

    def __len__(self) -> int:
        return len(self.texts)

    def once(self, derive: Callable[["Corpus"], T]) -> T:
        """What a tool derives from the items alone, such as their keywords. It is kept for as long as they are."""
        with self._deriving:
            if derive not in self._derived:
                self._derived[derive] = derive(self)
            return self._derived[derive]

    def with_texts(self, texts: list[str]) -> "Corpus":
        """The same items at the same places, with other words."""
        if not self.files:
            return Corpus.inline(texts)
        other = Corpus((self.key, "other words"), self.documents, self.files, chosen=self.chosen)
        other.texts = texts
        return other

    @property
    def cost(self) -> int:
        """Bytes of memory."""
        return sum(document.cost for document in self.documents)

    @property
    def is_mostly_code(self) -> bool:
        code_items = sum(len(document.texts) for document in self.documents if document.is_code)
        return 3 * code_items >= sum(len(document.texts) for document in self.documents)

    def file(self, index: int) -> File | None:
        return self.files[self.owners[index]] if self.files else None

    def document(self, index: int) -> Document:
        return self.documents[self.owners[index]]

    def kind(self, index: int) -> ItemKind:
        return self.document(index).kind

    def place(self, index: int) -> dict[str, Any]:
        """Where an item is, in the fields of an answer. Empty for an inline text."""
        file = self.file(index)
        if file is None:
            return {}
        place = {"path": file.shown, **self.document(index).place(self.positions[index])}
        if self.counts is not None:
            place["count"] = int(self.counts[index])
            place.update(self._last_places.get(index, {}))
        return place

    def address(self, index: int) -> str:
        """An item's place in short, such as `path:line`."""
        file = self.file(index)
        if file is None:
            return f"index {index}"
        return str(address_of(file.shown, self.document(index), int(self.positions[index])))

    def first_line(self, index: int) -> int:
        return self.document(index).places["line"][self.positions[index]]

    def shown_row(self, index: int) -> int | None:
        """The number that a spreadsheet shows beside an item's row. None for an item that is no row."""
        place = self.place(index)
        if "row" not in place or "sheet" in place:
            return place["line"] if "row" in place else None
        if self.files[self.owners[index]].ending not in DELIMITED_ENDINGS:
            return place["row"]
        if self.lacks_other_rows:
            return place["row"] + 1
        record = self.record(index) or 0
        return place["line"] - self.document(index).once(_line_breaks_in_cells)[record]

    def record(self, index: int) -> int | None:
        """The position of an item's row among its document's records."""
        record_of = self.document(index).record_of
        return record_of[self.positions[index]] if record_of else None

    def cells(self, index: int) -> dict[str, str]:
        """A row's columns. For any other item, the fields of its place serve as such."""
        record = self.record(index)
        if record is not None:
            return self.document(index).records[record]
        return {name: str(value) for name, value in self.place(index).items() if name != "path"}

    def columns(self, findings: Findings | None = None, spellings: Spellings | None = None) -> Columns:
        """The items as a table, for `where`, `by` and `columns`. The arguments are those of `Columns`."""
        indices = range(len(self))
        owners = self.owners.tolist()
        times = [file.modified for file in self.files]
        given = {
            "text": self.texts,
            "path": [self.files[owner].shown for owner in owners],
            "modified": [times[owner] for owner in owners],
        }
        has_sheets = any(document.sheets for document in self.documents)
        for name in _GIVEN_IN_SHEETS if has_sheets else ():
            given[name] = [self.place(index).get(name, "") for index in indices]
        stored = None
        if any("stored" in document.arrays for document in self.documents):
            stored = [self._stored_cells(index) for index in indices]
        return Columns([self.cells(index) for index in indices], given, stored, findings, spellings)

    def _stored_cells(self, index: int) -> dict[str, str]:
        """The values of a row's cells that a sheet shows in another form."""
        record = self.record(index)
        stored_records = self.document(index).stored_records
        if record is None or not stored_records:
            return {}
        return stored_records[record]

    def for_model(self, index: int) -> str:
        """What the model reads of an item. For a search, a passage comes with its file's name and its section."""
        document = self.document(index)
        text = self.texts[index]
        position = self.positions[index]
        if document.kind is ItemKind.TEMPLATE:
            fixed_words = document.places["template"][position].replace("<*>", " ")
            return fixed_words.strip() or text
        is_searched = "text" in document.arrays
        if document.kind is not ItemKind.PASSAGE or not is_searched:
            return text
        section = ""
        if "section" in document.places:
            section = document.places["section"][position] or ""
        file_name = os.path.basename(self.files[self.owners[index]].shown)
        title = os.path.splitext(file_name)[0]
        return f"{title} {section[-_SECTION_CHARS:]}\n{text}"

    def with_templates_merged(self) -> "Corpus":
        """The corpus in which a template that several files have stands once, where it first occurs."""
        templates: list[str] = []
        counts: list[int] = []
        counts_by: list[dict[str, int]] = []
        for document in self.documents:
            counts_by += json.loads(document.arrays.get("counts by", b"[]"))
            templates += document.places.get("template", ())
            counts += document.places.get("count", ())
        occurrences: dict[str, list[int]] = {}
        common_patterns = as_in_one_log(templates) if len(self.documents) > 1 else {}
        for index, template in enumerate(templates):
            occurrences.setdefault(common_patterns.get(template, template), []).append(index)

        firsts = np.array([indices[0] for indices in occurrences.values()], np.intp)
        merged = Corpus(self.key, self.documents, self.files, self.notes, firsts)
        merged.counts = np.zeros(len(firsts), np.int64)
        for merged_index, (template, indices) in enumerate(occurrences.items()):
            if counts_by:
                merged.counts_by.append(sum((Counter(counts_by[index]) for index in indices), Counter[str]()))
            merged.counts[merged_index] = sum(counts[index] for index in indices)
            if len(indices) > 1:
                last = self.place(indices[-1])
                merged._last_places[merged_index] = {
                    "template": template,
                    "last_path": last["path"],
                    "last_line": last["last_line"],
                }
        return merged

    def filtered(self, where: str) -> "Corpus":
        """The corpus of the items that meet a condition. Raises InputError if there is none."""
        columns = self.columns()
        chosen = columns.filtered(where)
        if not chosen:
            raise columns.none_meets()
        return Corpus(self.key, self.documents, self.files, [*self.notes, *columns.notes], np.array(chosen))


def _line_breaks_in_cells(document: Document) -> list[int]:
    """For each record, how many those before it have."""
    counts = (sum(cell.count("\n") for cell in cells.values()) for cells in document.records)
    return [0, *itertools.accumulate(counts)]
