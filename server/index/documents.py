"""Read the files of a walk into a corpus, and remember those that have not changed."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable

from ...errors import InputError
from .. import limits
from ..sources.document import Document, ReadOptions, read_document, starts_as_binary
from ..sources.files import File, wait_until_settled
from ..sources.passages.splitter import Splitter
from ..sources.readers.table import FieldError
from ..sources.walk import Walk
from ..wording import counted, listed
from .corpus import Corpus

MAX_BYTES = 256 << 20
_MAX_FILE_NOTES = 6


def recipe_for(walk: Walk, field: str | None, split: str, *, searching: bool) -> ReadOptions:
    if split == "auto":
        return ReadOptions(field, split, "passages" if searching else "lines" if walk.is_one_file else "files")
    return ReadOptions(field, split, "lines" if split == "rows" else split)


class DocumentCache:
    """Its methods block, and may run in several threads at once."""

    def __init__(self, splitter: Splitter, max_bytes: int = MAX_BYTES) -> None:
        self._splitter = splitter
        self._max_bytes = max_bytes
        self._documents: OrderedDict[tuple[str, str, bool, ReadOptions], tuple[File, Document]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def read(self, walk: Walk, recipe: ReadOptions, checkpoint: Callable[[], None]) -> Corpus:
        _check_size(walk.files)
        wait_until_settled(walk.files)
        documents: list[Document] = []
        items = 0
        for file in walk.files:
            checkpoint()
            try:
                documents.append(self._document(file, recipe))
            except OSError as error:
                documents.append(Document(notes=[f"could not be read ({error.strerror})"]))
            if (items := items + len(documents[-1].items)) > limits.ITEMS:
                raise limits.too_many_items()
        notes = [*_field_notes(documents, recipe, items), *_file_notes(walk, documents)]
        if not items:
            raise InputError(" ".join(["`paths` gave no text.", *notes, "Name files that hold text."]))
        return Corpus(documents, notes)

    def _document(self, file: File, recipe: ReadOptions) -> Document:
        key = (file.real, file.shown, file.named, recipe)
        with self._lock:
            if (kept := self._documents.get(key)) and kept[0] == file:
                self._documents.move_to_end(key)
                return kept[1]
        document = read_document(file, recipe, self._splitter)
        with self._lock:
            if stale := self._documents.pop(key, None):
                self._bytes -= stale[1].cost
            if document.cost <= self._max_bytes:
                self._documents[key] = file, document
                self._bytes += document.cost
            while self._bytes > self._max_bytes:
                self._bytes -= self._documents.popitem(last=False)[1][1].cost
        return document


def _check_size(files: list[File]) -> None:
    """Binary files do not count, but telling costs a read, so that is done only when it matters."""
    unseen, text = sum(file.size for file in files), 0
    for file in sorted(files, key=lambda file: -file.size) if unseen > limits.FILE_BYTES else ():
        unseen -= file.size
        try:
            text += 0 if starts_as_binary(file) else file.size
        except OSError:
            continue
        if text > limits.FILE_BYTES:
            raise limits.too_many_bytes()
        if text + unseen <= limits.FILE_BYTES:
            return


def _field_notes(documents: list[Document], recipe: ReadOptions, items: int) -> list[str]:
    """A table without the field fails the call only if nothing that the caller meant is left."""
    errors = [str(document.field_error) for document in documents if document.field_error]
    from_tables = any(document.is_table and document.items for document in documents)
    if errors and not (from_tables if recipe.field else items):
        raise FieldError(errors[0])
    if errors:
        return [f"Skipped {counted(len(errors), 'table')}. {errors[0]}"]
    if not any(document.is_table for document in documents):
        if recipe.field:
            return ["`field` was not used, since no file is a table."]
        if recipe.split == "rows":
            return ["No file is a table, so each line was taken for a row."]
    return []


def _file_notes(walk: Walk, documents: list[Document]) -> list[str]:
    """One sentence for each thing that happened, with the files that it happened to."""
    remarks: dict[str, list[str]] = {}
    guesses: list[str] = []
    skipped = Counter[str]()
    for file, document in zip(walk.files, documents, strict=True):
        for remark in (*document.notes, *["is binary, not text"] * (document.is_binary and file.named)):
            remarks.setdefault(remark, []).append(file.shown)
        if document.guessed_encoding:
            guesses.append(f"{document.guessed_encoding} for {file.shown}")
        skipped["binary"] += document.is_binary and not file.named
        skipped["empty"] += not (document.items or document.notes or document.is_binary or document.field_error)
    # What was lost matters more than what was chosen.
    ordered = sorted(remarks, key=lambda remark: not remark.startswith(("could not", "skipped", "is binary")))
    notes = [f"{listed(remarks[remark], 3)}: {remark}." for remark in ordered[:_MAX_FILE_NOTES]]
    if others := {name for remark in ordered[_MAX_FILE_NOTES:] for name in remarks[remark]}:
        notes.append(f"More was skipped or guessed in {listed(sorted(others), 3)}.")
    if guesses:
        notes.append(f"Guessed the encoding: {listed(guesses, 3)}.")
    return [*notes, *walk.notes(skipped)]
