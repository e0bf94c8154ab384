"""The index on disk: what was learnt from each file, for every server. Any fault in it costs time only.

A document is stored under a digest of its file's bytes, so a second checkout of a repository finds it too. Another row
holds that digest under the file's path and stamp, so a file that has not changed is not even opened.
"""

import hashlib
import json
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ....batching.cache.database import FAULTS, Database
from ...files.file import File, is_unchanged, read_parts, stamp_of
from ...readers.chats.slack_users import users_file
from ...readers.content import ReadOptions
from ..document import FORMAT_VERSION, Document, ItemKind
from ..file_formats import format_of_file, reader_version
from ..screening import may_hold_secret
from .version_1 import migrated_value, released_key

FILE_NAME = "index-v1.sqlite"
"""The version is that of the tables. Each row's key holds the version of its value."""

_DIGEST_BYTES = 16
_BUSY_SECONDS = 2.0
_WRITE_TRIES = 2
"""A damaged file is removed at the first."""


class DocumentStore:
    """The index as one reading uses it. Its methods block.

    `options` is None for the extract of a packed file, which does not depend on them.
    """

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._database = Database(folder / FILE_NAME, busy_seconds=_BUSY_SECONDS)
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._digests: dict[File, bytes] = {}
        """The digest of each file's bytes."""
        self._earlier_digests: dict[File, bytes] = {}
        """What that was before the file's last edit."""

    def get(self, files: Sequence[File], options: ReadOptions | None) -> dict[File, bytes]:
        """The stored value of each file that has one."""
        if not self._max_bytes:
            return {}
        files = [file for file in files if file.content is None]
        self._identify([file for file in files if file not in self._digests])
        keys = {file: _value_key(file, self._digests[file], options) for file in files if file in self._digests}
        rows = self._read(list(keys.values()))
        values = {file: rows[key] for file, key in keys.items() if rows.get(key)}
        return values | self._migrate([file for file in keys if file not in values], options)

    def put(self, values: dict[File, bytes], options: ReadOptions | None) -> None:
        """Store values of files that `get` was asked for."""
        rows: dict[bytes, bytes] = {}
        for file, value in values.items():
            fits = 2 * len(value) < self._max_bytes
            # After an edit, the value may be of other bytes than the digest.
            if not fits or file not in self._digests or not is_unchanged(file):
                continue
            rows[_value_key(file, self._digests[file], options)] = value
        self._write(rows)

    def was_edited(self, file: File) -> bool:
        """Whether a file had other bytes when it was last read."""
        key = _path_key(file)
        row = self._read([key]).get(key) if self._max_bytes else None
        if row is None or row.startswith(_digest(file.stamp)):
            return False
        return row[_DIGEST_BYTES:] != _digest_of_bytes(file)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _identify(self, files: list[File]) -> None:
        """Find each file's digest: stored, if its stamp is as it was, or else by reading it."""
        keys = {file: _path_key(file) for file in files}
        rows = self._read(list(keys.values()))
        new_rows: dict[bytes, bytes] = {}
        for file, key in keys.items():
            stamp = _digest(file.stamp)
            row = rows.get(key, b"")
            if row.startswith(stamp):
                self._digests[file] = row[_DIGEST_BYTES:]
                continue
            digest = _digest_of_bytes(file)
            if digest is None:
                continue
            self._digests[file] = digest
            new_rows[key] = stamp + digest
            if row and row[_DIGEST_BYTES:] != digest:
                self._earlier_digests[file] = row[_DIGEST_BYTES:]
        edited = [self._earlier_digests[file] for file in files if file in self._earlier_digests]
        self._write(new_rows, without=edited)

    def _migrate(self, files: list[File], options: ReadOptions | None) -> dict[File, bytes]:
        """Move what a release stored for these files to today's keys. What it stored before an edit goes."""
        second_keys = {file: _second_key(file, self._digests[file], options) for file in files}
        first_keys = {file: released_key(file, options) for file in files if reader_version(file, options) == 1}
        edited = [
            _second_key(file, self._earlier_digests[file], options) for file in files if file in self._earlier_digests
        ]
        rows = self._read([*second_keys.values(), *first_keys.values(), *edited])
        values = {file: rows[key] for file, key in second_keys.items() if rows.get(key)}
        for file, key in first_keys.items():
            value = migrated_value(file, rows[key], options) if key in rows else None
            if value:
                values.setdefault(file, value)
        values = {file: value for file, value in values.items() if _is_read_alike_today(value, options)}
        self.put(values, options)
        self._write({}, without=list(rows))
        return values

    def _read(self, keys: list[bytes]) -> dict[bytes, bytes]:
        rows: dict[bytes, bytes] = {}
        if not keys:
            return rows
        with self._lock, suppress(*FAULTS):
            rows = self._database.read(keys)
            if rows:
                # This marks them as used.
                self._database.write({}, rows, self._max_bytes)
        return rows

    def _write(self, rows: dict[bytes, bytes], without: Sequence[bytes] = ()) -> None:
        """The rows whose keys begin with any of `without` are removed first."""
        if not rows and not without:
            return
        for _ in range(_WRITE_TRIES):
            with self._lock, suppress(*FAULTS):
                self._database.write(rows, (), self._max_bytes, without)
                return


def way_of_reading(file: File, options: ReadOptions | None) -> tuple[object, ...]:
    """What decides a file's value, beside its bytes and its reader."""
    name = os.path.basename(file.shown)
    if options is None:
        return (name,)
    # Only a condition can see how the path was spelled, and when the file was changed.
    seen_by_condition = (file.shown, file.stamp) if options.where or options.by else None
    # Releases had no `by`.
    way = (name, options if options.by else options[:-1], file.named, file.sheet, file.is_result, seen_by_condition)
    return way + around(file)


def around(file: File) -> tuple[object, ...]:
    """What a reader takes from outside the file: the folders of a partition, or the names of a chat's users."""
    if file.ending == ".parquet":
        return (os.path.dirname(file.real),)
    users = users_file(file.real, file.root)
    with suppress(OSError):
        return (users, stamp_of(os.stat(users))) if users else ()
    return ()


def _is_read_alike_today(value: bytes, options: ReadOptions | None) -> bool:
    """Releases masked no secrets, made other templates, and kept nothing of what lies between passages."""
    if options is None:
        return not may_hold_secret(value)
    document = Document.unpack(value)
    if document.kind in (ItemKind.PASSAGE, ItemKind.TEMPLATE) or document.skipped:
        return False
    texts = json.dumps([document.texts, document.outside_rows]).encode()
    return not may_hold_secret(texts + document.arrays.get("records", b""))


def _path_key(file: File) -> bytes:
    return _digest([FORMAT_VERSION, "path", file.real])


def _value_key(file: File, digest: bytes, options: ReadOptions | None) -> bytes:
    """It begins with the digest, so that an edit can remove all that was made of the old bytes, in whatever way."""
    return digest + _second_key(file, digest, options)


def _second_key(file: File, digest: bytes, options: ReadOptions | None) -> bytes:
    """The second half of a value's key. In release b571b47 it was all of it."""
    reader = (format_of_file(file).name, reader_version(file, options))
    return _digest([FORMAT_VERSION, digest.hex(), *reader, *way_of_reading(file, options)])


def _digest_of_bytes(file: File) -> bytes | None:
    """None if the file cannot be read now, or is no longer as the walk saw it."""
    digest = hashlib.sha256()
    try:
        for part in read_parts(file.real):
            digest.update(part)
    except OSError:
        return None
    return digest.digest()[:_DIGEST_BYTES] if is_unchanged(file) else None


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=_DIGEST_BYTES).digest()
