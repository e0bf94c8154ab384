"""The cache behind the LRU. Any fault in it costs time only, and its writes never hold up an answer."""

import hashlib
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict

import anyio
import anyio.to_thread

from ...errors import first_line
from ...workers.wakeup import Wakeup
from ..request import Key
from .database import FAULTS, FORMAT_VERSION, Database, stored_bytes

FILE_NAME = "vectors-v1.sqlite"

_MAX_BACKLOG = 20_000
# A trip to a thread costs more than reading so few.
_KEYS_READ_ON_THE_LOOP = 64
_LULL_SECONDS = 0.1
_MOST_WAITS_FOR_A_LULL = 10
_MOST_VECTORS_WAITING_FOR_A_LULL = 2000
_BOUND_BYTES_PER_ROW_OF_A_COMMIT = 32 << 10


class DiskStatus(TypedDict):
    format: int
    bytes: int
    max_bytes: int
    hits: int
    problem: NotRequired[str]


@dataclass
class _SharedRead:
    """One read of the file. Calls that come while one is under way share the next."""

    keys: list[Key] = field(default_factory=list)
    has_reader: bool = False
    vectors: dict[Key, bytes] = field(default_factory=dict)
    done: anyio.Event = field(default_factory=anyio.Event)


class DiskCache:
    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._path = folder / FILE_NAME
        self._max_bytes = max_bytes
        self._reader = Database(self._path, busy_seconds=0.2)
        # Limiters of their own, so that other work in threads cannot hold them up.
        self._reader_thread = anyio.CapacityLimiter(1)
        self._reading = anyio.Lock(fast_acquire=True)
        self._next_read = _SharedRead()
        self._writer = Database(self._path, busy_seconds=2.0)
        self._writer_thread = anyio.CapacityLimiter(1)
        self._unwritten: dict[Key, bytes] = {}
        self._used: set[Key] = set()
        self._backlog_grew = Wakeup()
        self._hits = 0
        self._problem: str | None = None

    async def get(self, keys: list[Key]) -> dict[Key, bytes]:
        """Those of the vectors that are stored."""
        vectors = _among(keys, self._unwritten)
        if len(keys) <= _KEYS_READ_ON_THE_LOOP and not self._reading.locked():
            vectors |= self._read(keys)
        else:
            vectors |= await self._read_in_thread(keys)
        self._hits += len(vectors)
        return vectors

    def put(self, vectors: dict[Key, bytes]) -> None:
        if len(self._unwritten) < _MAX_BACKLOG:
            self._unwritten.update(vectors)
            self._backlog_grew.notify()

    def mark_used(self, keys: Iterable[Key]) -> None:
        """Note a use with the next write, which is the first time that it can matter."""
        if len(self._used) >= _MAX_BACKLOG:
            self._backlog_grew.notify()
        if len(self._used) < 2 * _MAX_BACKLOG:
            self._used.update(keys)

    async def run(self) -> None:
        """Write the backlog from time to time, and once more when cancelled."""
        try:
            while True:
                while not self._unwritten and len(self._used) < _MAX_BACKLOG:
                    await self._backlog_grew.wait()
                await self._wait_for_lull()
                await self._flush()
        finally:
            with anyio.CancelScope(shield=True):
                await self._flush()
                async with self._reading:
                    self._reader.close()
                await anyio.to_thread.run_sync(self._writer.close, limiter=self._writer_thread)

    def describe(self) -> DiskStatus:
        status: DiskStatus = {
            "format": FORMAT_VERSION,
            "bytes": stored_bytes(self._path),
            "max_bytes": self._max_bytes,
            "hits": self._hits,
        }
        if self._problem:
            status["problem"] = self._problem
        return status

    async def _read_in_thread(self, keys: list[Key]) -> dict[Key, bytes]:
        read = self._next_read
        read.keys += keys
        if read.has_reader:
            await read.done.wait()
        else:
            await self._carry_out(read)
        return _among(keys, read.vectors)

    async def _carry_out(self, read: _SharedRead) -> None:
        read.has_reader = True
        # Shielded, since other calls wait for it.
        with anyio.CancelScope(shield=True):
            try:
                async with self._reading:
                    self._next_read = _SharedRead()
                    read.vectors = await anyio.to_thread.run_sync(self._read, read.keys, limiter=self._reader_thread)
            finally:
                read.done.set()

    async def _wait_for_lull(self) -> None:
        """Let vectors gather for a short while, since a commit costs far more than a row."""
        for _ in range(_MOST_WAITS_FOR_A_LULL):
            before = len(self._unwritten)
            await anyio.sleep(_LULL_SECONDS)
            if len(self._unwritten) == before or before > _MOST_VECTORS_WAITING_FOR_A_LULL:
                return

    async def _flush(self) -> None:
        if not self._unwritten and not self._used:
            return
        vectors = dict(self._unwritten)
        used = self._used
        self._used = set()
        await anyio.to_thread.run_sync(self._write, vectors, used, limiter=self._writer_thread)
        for key in vectors:
            del self._unwritten[key]

    def _read(self, keys: list[Key]) -> dict[Key, bytes]:
        by_digest = {_digest(key): key for key in keys}
        try:
            rows = self._reader.read(list(by_digest))
        except FAULTS as error:
            self._problem = first_line(error)
            return {}
        return {key: rows[digest] for digest, key in by_digest.items() if digest in rows}

    def _write(self, vectors: dict[Key, bytes], used: set[Key]) -> None:
        rows = [(_digest(key), vector) for key, vector in vectors.items()]
        used_digests = [_digest(key) for key in used if key not in vectors]
        # Short transactions keep the log within the bound, and the lock free for other processes.
        rows_per_commit = self._max_bytes // _BOUND_BYTES_PER_ROW_OF_A_COMMIT
        rows_per_commit = max(16, min(1000, rows_per_commit))
        try:
            # Uses go with the first commit, before anything is evicted.
            self._commit(dict(rows[:rows_per_commit]), used_digests)
            for start in range(rows_per_commit, len(rows), rows_per_commit):
                self._commit(dict(rows[start : start + rows_per_commit]), [])
        except FAULTS as error:
            self._problem = first_line(error)
        else:
            self._problem = None

    def _commit(self, rows: dict[bytes, bytes], used_digests: list[bytes]) -> None:
        try:
            self._writer.write(rows, used_digests, self._max_bytes)
        except sqlite3.Error:
            # A damaged file has just been removed, or another process was creating it.
            self._writer.write(rows, used_digests, self._max_bytes)


def _among(keys: list[Key], vectors: dict[Key, bytes]) -> dict[Key, bytes]:
    return {key: vectors[key] for key in keys if key in vectors}


def _digest(key: Key) -> bytes:
    """What stands for a key in the file, which holds no text."""
    fingerprint, text = key
    return hashlib.blake2b(text.encode(), digest_size=16, key=fingerprint.encode()).digest()
