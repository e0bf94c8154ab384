"""The document of each file: from memory, else from the index on disk, else by reading the file."""

from collections.abc import Hashable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anyio
import anyio.to_thread

from ... import limits
from ...conditions.columns import may_read_the_clock
from ...files.file import File, Stamp, wait_until_settled
from ...lru import Lru
from ...readers.content import ReadOptions
from ..document import Document
from ..file_formats import format_of_file
from ..reader_pool import Batch, batches_of, read_in_processes
from ..reading import read_document, starts_as_binary
from .store import DocumentStore, way_of_reading

MAX_BYTES = 256 << 20
IN_THREAD_BYTES = 2 << 20
"""So little plain text is read sooner than a process starts, and ends soon if nobody waits."""

_LOADED_AT_ONCE = 200
_THREADS = 8
_LARGE_READINGS = 4


class DocumentCache:
    """Gives the documents of files, and reads only those that no server has read before."""

    def __init__(self, folder: Path, disk_bytes: int, processes: int) -> None:
        self._folder = folder
        self._disk_bytes = disk_bytes
        self._processes = processes
        self._memory = _Memory()
        self._threads = anyio.CapacityLimiter(_THREADS)
        self._large_readings = anyio.CapacityLimiter(_LARGE_READINGS)

    async def read(self, files: list[File], options: ReadOptions) -> list[Document]:
        """One document for each file. Raises InputError as soon as the sizes or the running count pass a limit."""
        store = DocumentStore(self._folder, self._disk_bytes)
        gathering = _Gathering(self._memory, store, options)
        in_thread = partial(anyio.to_thread.run_sync, abandon_on_cancel=True, limiter=self._threads)
        try:
            batches = await in_thread(gathering.take_what_is_near, files)
            if batches:
                async with self._large_readings:
                    keep = partial(in_thread, gathering.keep)
                    await read_in_processes(batches, options, self._processes, keep)
        finally:
            gathering.is_abandoned = True
            with anyio.CancelScope(shield=True):
                await in_thread(store.close)
        return [gathering.documents[file] for file in files]

    def was_edited(self, file: File) -> bool:
        """Whether the index has the file with other bytes. It blocks."""
        with closing(DocumentStore(self._folder, self._disk_bytes)) as store:
            return store.was_edited(file)


class _Remembered(NamedTuple):
    stamp: Stamp
    document: Document


class _Memory:
    """The documents that were used last. Any thread may use it."""

    def __init__(self) -> None:
        self._documents = Lru[Hashable, _Remembered](most_cost=MAX_BYTES)

    def get(self, file: File, options: ReadOptions) -> Document | None:
        remembered = self._documents.get((file.real, way_of_reading(file, options)))
        if remembered is None or remembered.stamp != file.stamp:
            return None
        return remembered.document

    def put(self, file: File, options: ReadOptions, document: Document) -> None:
        key = (file.real, way_of_reading(file, options))
        self._documents.remove(key)
        if document.cost <= MAX_BYTES and file.content is None and not document.may_heal:
            self._documents.put(key, _Remembered(file.stamp, document), document.cost)


class _Gathering:
    """The documents of one reading, as they come in. Its methods block."""

    def __init__(self, memory: _Memory, store: DocumentStore, options: ReadOptions) -> None:
        self.documents: dict[File, Document] = {}
        self.is_abandoned = False
        self._memory = memory
        self._store = store
        self._options = options
        self._may_keep = not may_read_the_clock(options.where)
        self._items = 0

    def take_what_is_near(self, files: list[File]) -> list[Batch]:
        """Take what memory and the index have, and read a little plain text. Returns the rest, for processes."""
        _check_size(files)
        self._take_from_memory(files)
        wait_until_settled(self._lacking(files))
        self._take_from_store(self._lacking(files))
        self._read_if_little(self._lacking(files))
        unread = self._lacking(files)
        extracts = self._store.get([file for file in unread if format_of_file(file).is_packed], None)
        return [Batch(batch, extracts.get(batch[0], b"")) for batch in batches_of(unread)]

    def keep(self, batch: Batch, packed: list[bytes]) -> None:
        """Take documents that were just read, and store them."""
        values = dict(zip(batch.files, packed, strict=True))
        self._unpack(values)
        if self._may_keep:
            lasting = {file: value for file, value in values.items() if not self.documents[file].is_passing}
            self._store.put(lasting, self._options)
        if batch.extract:
            self._store.put({batch.files[0]: batch.extract}, None)

    def _lacking(self, files: list[File]) -> list[File]:
        return [file for file in files if file not in self.documents]

    def _take_from_memory(self, files: list[File]) -> None:
        for file in files:
            document = self._memory.get(file, self._options)
            if document is not None:
                self._take(file, document)

    def _take_from_store(self, files: list[File]) -> None:
        for start in range(0, len(files), _LOADED_AT_ONCE):
            self._stop_if_abandoned()
            self._unpack(self._store.get(files[start : start + _LOADED_AT_ONCE], self._options))

    def _read_if_little(self, files: list[File]) -> None:
        plain = [file for file in files if not format_of_file(file).is_parsed]
        if sum(file.size for file in plain) > IN_THREAD_BYTES:
            return
        for batch in batches_of(plain):
            packed = [read_document(file, self._options).pack() for file in batch]
            self.keep(Batch(batch), packed)

    def _unpack(self, values: dict[File, bytes]) -> None:
        for file, packed in values.items():
            document = Document.unpack(packed)
            if self._may_keep:
                self._memory.put(file, self._options, document)
            self._take(file, document)

    def _take(self, file: File, document: Document) -> None:
        self.documents[file] = document
        self._items += len(document.texts)
        if self._items > limits.ITEMS:
            raise limits.too_many_items()
        self._stop_if_abandoned()

    def _stop_if_abandoned(self) -> None:
        if self.is_abandoned:
            raise InterruptedError


def _check_size(files: list[File]) -> None:
    """Refuse too much text. Binary files do not count, but telling costs a read, so that is done only if it matters."""
    if sum(file.size for file in files) <= limits.FILE_BYTES:
        return
    files = [file for file in files if not format_of_file(file).is_packed]
    unseen_bytes = sum(file.size for file in files)
    text_bytes = 0
    for file in sorted(files, key=lambda file: -file.size):
        if text_bytes + unseen_bytes <= limits.FILE_BYTES:
            return
        unseen_bytes -= file.size
        if _is_text(file):
            text_bytes += file.size
        if text_bytes > limits.FILE_BYTES:
            raise limits.too_many_bytes()


def _is_text(file: File) -> bool:
    try:
        return not starts_as_binary(file)
    except OSError:
        return False
