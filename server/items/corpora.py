"""Paths in, a corpus out. Recent corpora are kept, and callers that want the same one share its reading."""

import os
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import anyio
import anyio.to_thread
import numpy as np
from anyio.abc import TaskGroup

from ...errors import InputError, SemanticsError
from ..call import Call
from ..conditions.columns import may_read_the_clock
from ..files.file import File
from ..files.roots import Roots
from ..files.walk import Walk
from ..limits import TooManyItemsError
from ..lru import Lru
from ..readers import is_never_text
from ..readers.chats.slack_users import is_day_of_a_channel
from ..readers.content import ReadOptions
from .corpus import Corpus
from .document import Document
from .index import DocumentCache
from .index.store import around
from .large_tables import LargeTables, chosen_corpus, excess_of
from .read_notes import field_notes, file_notes

MAX_BYTES = 384 << 20
MAX_CORPORA = 16
STILL_READING = "The files are still being read, and that goes on. Call again soon, or name fewer files."

_SECONDS_TO_ANSWER = 0.2


class _Key(NamedTuple):
    """All that decides a corpus, but the state of its files."""

    paths: tuple[str, ...]
    roots: Roots
    options: ReadOptions
    where: str
    around: tuple[object, ...]
    """The state of what their readers take from other files."""


class _Kept(NamedTuple):
    walk: Walk
    corpus: Corpus


@dataclass
class _Reading:
    """A corpus on its way."""

    walk: Walk
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    done: anyio.Event = field(default_factory=anyio.Event)
    outcome: Corpus | LargeTables | Exception | None = None
    """None if it was stopped."""
    waiting: int = 0
    is_promised: bool = False
    """A caller ran out of time, and was told that it goes on."""

    def check_cancelled(self) -> None:
        """Stop its work in a thread once it is given up."""
        if self.done.is_set():
            raise SemanticsError("The reading was stopped.")


async def walk_paths(call: Call, paths: list[str], argument: str) -> Walk:
    """The files that `paths` stands for now. `argument` is its name in messages."""
    call.progress.stage = "reading the files"
    walk = await call.in_thread(
        partial(Walk, paths, call.roots, argument, call.check_cancelled, is_binary=is_never_text)
    )
    call.walks.append(walk)
    return walk


class Corpora:
    """The corpora that one server has read."""

    def __init__(self, documents: DocumentCache, group: TaskGroup) -> None:
        self._documents = documents
        self._group = group
        # The newest always stays, so that even the largest corpus is read only once.
        self._kept = Lru[_Key, _Kept](MAX_CORPORA, most_cost=MAX_BYTES, least=1)
        self._readings: dict[_Key, _Reading] = {}

    async def read(self, call: Call, walk: Walk, options: ReadOptions, where: str = "") -> Corpus | LargeTables:
        """The items of a walk's files that meet `where`. Tables that are too large to hold are left unread."""
        key = _Key(walk.paths, walk.roots, options, where, _around_chats(walk))
        with anyio.move_on_after(call.seconds_left - _SECONDS_TO_ANSWER) as timer:
            corpus = self._recall(key, walk)
            while corpus is None:
                reading = self._readings.get(key) or self._start(key, walk)
                await _wait_for(reading, timer)
                # A reading that another call started may be of files that have changed since.
                if reading.walk.found_the_same(walk):
                    if isinstance(reading.outcome, Exception):
                        raise reading.outcome
                    corpus = reading.outcome
            call.progress.stage = "computing"
            if isinstance(corpus, LargeTables):
                return LargeTables(walk, options, where, call.check_cancelled)
            return corpus
        raise SemanticsError(STILL_READING)

    async def was_edited(self, file: File) -> bool:
        """Whether a file's bytes have changed since any server last read it."""
        return await anyio.to_thread.run_sync(self._documents.was_edited, file)

    def _recall(self, key: _Key, walk: Walk) -> Corpus | None:
        kept = self._kept.get(key)
        if kept is None or not kept.walk.found_the_same(walk):
            return None
        return kept.corpus

    def _start(self, key: _Key, walk: Walk) -> _Reading:
        reading = _Reading(walk)
        self._readings[key] = reading
        self._group.start_soon(self._run, key, reading)
        return reading

    async def _run(self, key: _Key, reading: _Reading) -> None:
        try:
            with reading.scope:
                corpus = await self._read(key, reading)
                if isinstance(corpus, Corpus):
                    self._keep(key, reading.walk, corpus)
                reading.outcome = corpus
        except Exception as error:
            reading.outcome = error
        finally:
            del self._readings[key]
            reading.done.set()

    async def _read(self, key: _Key, reading: _Reading) -> Corpus | LargeTables:
        walk = reading.walk
        in_thread = partial(anyio.to_thread.run_sync, abandon_on_cancel=True)
        excess = await in_thread(excess_of, walk, key.options, reading.check_cancelled)
        if excess:
            tables = LargeTables(walk, key.options, key.where, reading.check_cancelled)
            return await in_thread(chosen_corpus, key, tables, excess) or tables
        try:
            documents = await self._documents.read(walk.files, key.options)
        except TooManyItemsError:
            if not key.where or key.options.split not in ("auto", "rows"):
                raise
            # A workbook or a JSON array cannot be streamed, but its rows can still be chosen before they are counted.
            documents = await self._documents.read(walk.files, key.options._replace(where=key.where))
            if not all(map(_has_only_rows, documents)):
                raise
            return await in_thread(_corpus_of_chosen_rows, key, walk, documents)
        return await in_thread(_corpus_of, key, walk, documents)

    def _keep(self, key: _Key, walk: Walk, corpus: Corpus) -> None:
        self._kept.remove(key)
        if not any(document.may_heal for document in corpus.documents) and not may_read_the_clock(key.where):
            self._kept.put(key, _Kept(walk, corpus), corpus.cost)


def _around_chats(walk: Walk) -> tuple[object, ...]:
    one_in_each_folder = {os.path.dirname(file.real): file for file in walk.files if is_day_of_a_channel(file.real)}
    return tuple(map(around, one_in_each_folder.values()))


async def _wait_for(reading: _Reading, timer: anyio.CancelScope) -> None:
    """Wait for a reading. It stops when the last caller leaves, unless one left because its time was up."""
    reading.waiting += 1
    try:
        await reading.done.wait()
    finally:
        reading.waiting -= 1
        if timer.cancel_called:
            reading.is_promised = True
        if not reading.waiting and not reading.is_promised:
            reading.scope.cancel()


def _corpus_of(key: _Key, walk: Walk, documents: list[Document]) -> Corpus:
    notes = [*field_notes(walk, documents, key.options), *file_notes(walk, documents)]
    if not any(document.texts for document in documents):
        raise _no_text(walk, documents, notes)
    corpus = Corpus(key, documents, walk.files, notes)
    if key.options.split == "templates":
        # The condition chose their lines while they were read.
        return corpus.with_templates_merged()
    if key.where:
        return corpus.filtered(key.where)
    return corpus


def _has_only_rows(document: Document) -> bool:
    return not document.texts or (document.is_table and "attachment" not in document.places)


def _corpus_of_chosen_rows(key: _Key, walk: Walk, documents: list[Document]) -> Corpus:
    """The corpus of documents that hold only the rows that met the condition."""
    whole = _corpus_of(key._replace(where=""), walk, documents)
    corpus = Corpus(key, documents, walk.files, whole.notes, chosen=np.arange(len(whole)))
    corpus.lacks_other_rows = True
    return corpus


def _no_text(walk: Walk, documents: list[Document], notes: list[str]) -> InputError:
    for document in documents:
        if document.unmet:
            return InputError(document.unmet)
    return InputError(" ".join([f"`{walk.argument}` gave no text.", *notes, "Name files that hold text."]))
