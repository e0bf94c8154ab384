"""The document of each file: from memory, else from the index on disk, else by reading the file."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import anyio
import anyio.to_thread

from .. import limits
from ..files.file import File, Stamp, wait_until_settled
from ..readers import format_of
from ..readers.content import ReadOptions
from .document import Document
from .reader_pool import Batch, batches_of, read_in_processes
from .reading import read_document, starts_as_binary
from .store import DocumentStore, identity

MAX_BYTES = 256 << 20
IN_THREAD_BYTES = 2 << 20
"""So little plain text is read sooner than a process starts, and ends soon if nobody waits."""

_LOADED_AT_ONCE = 200


class DocumentCache:
    def __init__(self, folder: Path, disk_bytes: int, processes: int) -> None:
        self._open_store = partial(DocumentStore, folder, disk_bytes)
        self._processes = processes
        self._documents: OrderedDict[object, tuple[Stamp, Document]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()
        self._threads = anyio.CapacityLimiter(8)
        self._large_readings = anyio.CapacityLimiter(4)

    async def read(self, files: list[File], options: ReadOptions) -> list[Document]:
        """Raises InputError as soon as the sizes or the running count pass a limit."""
        found: dict[File, Document] = {}
        store, items, left = self._open_store(), 0, threading.Event()
        in_thread = partial(anyio.to_thread.run_sync, abandon_on_cancel=True, limiter=self._threads)

        def take(file: File, document: Document) -> None:
            nonlocal items
            found[file], items = document, items + len(document.texts)
            if items > limits.ITEMS:
                raise limits.too_many_items()
            if left.is_set():
                raise InterruptedError

        def keep(batch: Batch, packed: list[bytes]) -> None:
            fresh = dict(zip(batch.files, packed, strict=True))
            self._unpack(fresh, options, take)
            store.put({file: own for file, own in fresh.items() if not found[file].is_passing}, options)
            store.put({batch.files[0]: batch.extract} if batch.extract else {}, None)

        def read_what_is_near() -> list[Batch]:
            unread = self._recall(files, options, store, take)
            wait_until_settled(unread)
            plain = [file for file in unread if not format_of(file.ending).is_parsed]
            if sum(file.size for file in plain) <= IN_THREAD_BYTES:
                for own in batches_of(plain):
                    keep(Batch(own), [read_document(file, options).pack() for file in own])
            unread = [file for file in unread if file not in found]
            extracts = store.get([file for file in unread if format_of(file.ending).is_packed], None)
            return [Batch(own, extracts.get(own[0], b"")) for own in batches_of(unread)]

        try:
            if batches := await in_thread(read_what_is_near):
                async with self._large_readings:
                    await read_in_processes(batches, options, self._processes, partial(in_thread, keep))
        finally:
            left.set()
            with anyio.CancelScope(shield=True):
                await in_thread(store.close)
        return [found[file] for file in files]

    def _recall(
        self, files: list[File], options: ReadOptions, store: DocumentStore, take: Callable[[File, Document], None]
    ) -> list[File]:
        """Take what memory and the disk have. Returns the rest."""
        _check_size(files)
        unseen: list[File] = []
        with self._lock:
            for file in files:
                kept = self._documents.get(key := identity(file, options))
                if kept and kept[0] == file.stamp:
                    self._documents.move_to_end(key)
                    take(file, kept[1])
                else:
                    unseen.append(file)
        unread: list[File] = []
        for start in range(0, len(unseen), _LOADED_AT_ONCE):
            stored = store.get(part := unseen[start : start + _LOADED_AT_ONCE], options)
            self._unpack(stored, options, take)
            unread += [file for file in part if file not in stored]
        return unread

    def _unpack(self, packed: dict[File, bytes], options: ReadOptions, take: Callable[[File, Document], None]) -> None:
        for file, own in packed.items():
            document, key = Document.unpack(own), identity(file, options)
            with self._lock:
                if stale := self._documents.pop(key, None):
                    self._bytes -= stale[1].cost
                if document.cost <= MAX_BYTES and file.content is None and not document.may_heal:
                    self._documents[key] = file.stamp, document
                    self._bytes += document.cost
                while self._bytes > MAX_BYTES:
                    self._bytes -= self._documents.popitem(last=False)[1][1].cost
            take(file, document)


def _check_size(files: list[File]) -> None:
    """Binary files do not count, but telling costs a read, so that is done only when it matters."""
    files = [file for file in files if not format_of(file.ending).is_packed]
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
