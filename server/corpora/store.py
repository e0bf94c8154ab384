"""The index on disk: what was learnt from each file, for every server. Any fault in it costs time only."""

import hashlib
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...batching.cache.database import FAULTS, Database
from ..files.file import File
from ..readers.content import ReadOptions
from .document import FORMAT_VERSION, READER_VERSION

FILE_NAME = f"index-v{FORMAT_VERSION}.sqlite"

_DIGEST_BYTES = 16


class DocumentStore:
    """Its methods block. `options` is None for a file's extract, which does not depend on them."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._database = Database(folder / FILE_NAME, busy_seconds=2.0)
        self._max_bytes = max_bytes
        self._lock = threading.Lock()

    def get(self, files: Sequence[File], options: ReadOptions | None) -> dict[File, bytes]:
        keys = {_key(file, options): file for file in files if file.content is None and self._max_bytes}
        found: dict[bytes, bytes] = {}
        with self._lock, suppress(*FAULTS):
            found = self._database.read(list(keys))
            found = {key: value for key, value in found.items() if key in keys and value.startswith(_stamp(keys[key]))}
            if found:
                self._database.write({}, found, self._max_bytes)
        return {keys[key]: value[_DIGEST_BYTES:] for key, value in found.items()}

    def put(self, values: dict[File, bytes], options: ReadOptions | None) -> None:
        """A file's new value takes the place of its old one."""
        fitting = {
            file: value for file, value in values.items() if file.content is None and 2 * len(value) < self._max_bytes
        }
        rows = {_key(file, options): _stamp(file) + value for file, value in fitting.items()}
        # A damaged file is removed at the first try.
        for _ in range(2 if rows else 0):
            with self._lock, suppress(*FAULTS):
                self._database.write(rows, (), self._max_bytes)
                return

    def close(self) -> None:
        with self._lock:
            self._database.close()


def identity(file: File, options: ReadOptions | None) -> tuple[object, ...]:
    """All that decides a file's document, but its stamp. Only a condition can see how the path was spelled."""
    how = options and (options, file.named, file.sheet, file.is_result, options.where and file.shown)
    return file.real, file.ending, how


def _key(file: File, options: ReadOptions | None) -> bytes:
    return _digest([READER_VERSION, *identity(file, options)])


def _stamp(file: File) -> bytes:
    return _digest(file.stamp)


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=_DIGEST_BYTES).digest()
