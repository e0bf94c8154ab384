"""The cache behind the LRU. Any fault in it costs time only, and its writes never hold up an answer."""

import hashlib
import itertools
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread

from ...errors import first_line
from ..batcher import Signal
from .database import FAULTS, FORMAT_VERSION, Database, stored_bytes

FILE_NAME = "vectors-v1.sqlite"

_MAX_BACKLOG = 20_000
# A commit costs far more than a row, so writes wait for a lull in the work, or for ten of these.
_LULL_SECONDS = 0.1


@dataclass
class _Lookup:
    texts: list[str] = field(default_factory=list[str])
    is_taken: bool = False
    found: dict[str, bytes] = field(default_factory=dict[str, bytes])
    done: anyio.Event = field(default_factory=anyio.Event)


class DiskCache:
    def __init__(self, folder: Path, fingerprint: str, max_bytes: int) -> None:
        self._path = folder / FILE_NAME
        self._salt = fingerprint.encode()
        self._max_bytes = max_bytes
        self._reader = Database(self._path, busy_seconds=0.2)
        self._writer = Database(self._path, busy_seconds=2.0)
        self._reading = anyio.CapacityLimiter(1)
        self._looking = anyio.Lock(fast_acquire=True)
        self._next = _Lookup()
        self._writing = anyio.CapacityLimiter(1)
        self._unwritten: dict[str, bytes] = {}
        self._used: set[str] = set()
        self._added = Signal()
        self._hits = 0
        self._problem: str | None = None

    async def get(self, texts: list[str]) -> dict[str, bytes]:
        found = {text: self._unwritten[text] for text in texts if text in self._unwritten}
        # Calls that come while a read is under way share the next one.
        lookup = self._next
        lookup.texts += texts
        if not lookup.is_taken:
            lookup.is_taken = True
            # Shielded, since others wait for it.
            with anyio.CancelScope(shield=True):
                try:
                    async with self._looking:
                        self._next = _Lookup()
                        lookup.found = await anyio.to_thread.run_sync(self._read, lookup.texts, limiter=self._reading)
                finally:
                    lookup.done.set()
        else:
            await lookup.done.wait()
        found |= {text: lookup.found[text] for text in texts if text in lookup.found}
        self._hits += len(found)
        return found

    def put(self, texts: list[str], vectors: list[bytes]) -> None:
        if len(self._unwritten) < _MAX_BACKLOG:
            self._unwritten.update(zip(texts, vectors, strict=True))
            self._added.notify()

    def mark_used(self, texts: Iterable[str]) -> None:
        """Noted with the next write, which is the first time that it can matter."""
        if len(self._used) >= _MAX_BACKLOG:
            self._added.notify()
        if len(self._used) < 2 * _MAX_BACKLOG:
            self._used.update(texts)

    async def run(self) -> None:
        try:
            while True:
                while not self._unwritten and len(self._used) < _MAX_BACKLOG:
                    await self._added.wait()
                for _ in range(10):
                    before = len(self._unwritten)
                    await anyio.sleep(_LULL_SECONDS)
                    if len(self._unwritten) == before or before > _MAX_BACKLOG // 10:
                        break
                await self._flush()
        finally:
            with anyio.CancelScope(shield=True):
                await self._flush()
                await anyio.to_thread.run_sync(self._reader.close, limiter=self._reading)
                await anyio.to_thread.run_sync(self._writer.close, limiter=self._writing)

    def describe(self) -> dict[str, Any]:
        problem = {"problem": self._problem} if self._problem else {}
        sizes = {"bytes": stored_bytes(self._path), "max_bytes": self._max_bytes}
        return {"format": FORMAT_VERSION, **sizes, "hits": self._hits, **problem}

    async def _flush(self) -> None:
        vectors, used = dict(self._unwritten), self._used
        if vectors or used:
            self._used = set()
            await anyio.to_thread.run_sync(self._write, vectors, used, limiter=self._writing)
            for text in vectors:
                del self._unwritten[text]

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(text.encode(), digest_size=16, key=self._salt).digest()

    def _read(self, texts: list[str]) -> dict[str, bytes]:
        keys = {self._key(text): text for text in texts}
        try:
            return {keys[key]: vector for key, vector in self._reader.read(list(keys)).items() if key in keys}
        except FAULTS as error:
            self._problem = first_line(error)
            return {}

    def _write(self, vectors: dict[str, bytes], used: set[str]) -> None:
        rows, used_keys = iter(vectors.items()), [self._key(text) for text in used if text not in vectors]
        # Short transactions keep the log within the bound, and the lock free for other processes.
        per_commit = max(16, min(1000, self._max_bytes >> 15))
        try:
            while (part := {self._key(text): row for text, row in itertools.islice(rows, per_commit)}) or used_keys:
                try:
                    self._writer.write(part, used_keys, self._max_bytes)
                except sqlite3.Error:
                    # A damaged file has just been removed, or another process was creating it.
                    self._writer.write(part, used_keys, self._max_bytes)
                used_keys = []
            self._problem = None
        except FAULTS as error:
            self._problem = first_line(error)
