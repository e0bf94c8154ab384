"""A SQLite file of checksummed values, least recently used out first. Every method may raise one of FAULTS."""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FORMAT_VERSION = 1
"""Of the tables. A file's name has the version of the values in it."""
FAULTS = (sqlite3.Error, OSError, UnicodeDecodeError)

_PAGE_BYTES = 16384
_KEYS_PER_QUERY = 500
# Use times sit apart from the vectors, so that marking a use rewrites few pages.
_SCHEMA = f"""
PRAGMA page_size = {_PAGE_BYTES};
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, used INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, vector BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS entries_by_use ON entries (used);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path, busy_seconds: float) -> None:
        self._path = path
        self._busy_seconds = busy_seconds
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def read(self, keys: list[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if not self._path.exists():
            return found
        with self._open(create=False) as db:
            for start in range(0, len(keys) if _version(db) == FORMAT_VERSION else 0, _KEYS_PER_QUERY):
                part = keys[start : start + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(part))
                rows = db.execute(
                    f"SELECT key, checksum, vector FROM entries JOIN vectors USING (id) WHERE key IN ({marks})", part
                )
                for key, checksum, vector in rows:
                    if isinstance(key, bytes) and isinstance(vector, bytes) and checksum == _checksum(key, vector):
                        found[key] = vector
        return found

    def write(self, vectors: dict[bytes, bytes], used: Iterable[bytes], max_bytes: int) -> None:
        with self._open(create=True) as db:
            # A tenth of the bound is left for the write-ahead log.
            log_bytes = min(max_bytes // 10, 8 << 20)
            db.execute(f"PRAGMA wal_autocheckpoint = {max(1, log_bytes // _PAGE_BYTES)}")
            db.execute(f"PRAGMA journal_size_limit = {log_bytes}")
            db.execute("BEGIN IMMEDIATE")
            now = time.time_ns()
            db.executemany("UPDATE entries SET used = ? WHERE key = ?", ((now, key) for key in used))
            db.executemany(
                "INSERT INTO entries VALUES (NULL, ?, ?) ON CONFLICT (key) DO UPDATE SET used = excluded.used",
                [(key, now) for key in vectors],
            )
            db.executemany(
                "INSERT OR REPLACE INTO vectors SELECT id, ?, ? FROM entries WHERE key = ?",
                [(_checksum(key, vector), vector, key) for key, vector in vectors.items()],
            )
            _evict(db, max_bytes - log_bytes)
            db.execute("COMMIT")

    def clear(self) -> None:
        """Through SQL, so that processes which have the file open see it empty too."""
        if self._path.exists():
            with self._open(create=True) as db:
                db.executescript("BEGIN IMMEDIATE; DELETE FROM entries; DELETE FROM vectors; COMMIT;")
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if self._connection is not None:
            connection, self._connection = self._connection, None
            with suppress(sqlite3.Error):
                connection.close()

    @contextmanager
    def _open(self, *, create: bool) -> Iterator[sqlite3.Connection]:
        try:
            db = self._connect(create=create)
            if create and _version(db) == 0:
                db.executescript(_SCHEMA)
            if create and _version(db) != FORMAT_VERSION:
                raise sqlite3.DatabaseError("the file has another format version")
            yield db
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            self.close()
            if not isinstance(error, OSError) and getattr(error, "sqlite_errorcode", _DAMAGE[0]) & 0xFF in _DAMAGE:
                self._discard()
            raise

    def _connect(self, *, create: bool) -> sqlite3.Connection:
        if create and not self._path.exists():
            self.close()
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its log files the mode of this one.
            with suppress(FileExistsError):
                _create_private(self._path)
        inode = self._path.stat().st_ino
        # Another process may have replaced a damaged file.
        if self._connection is None or inode != self._inode:
            self.close()
            self._inode = inode
            self._connection = sqlite3.connect(
                self._path, timeout=self._busy_seconds, isolation_level=None, check_same_thread=False
            )
            self._connection.execute("PRAGMA synchronous = NORMAL")
        return self._connection

    def _discard(self) -> None:
        with suppress(OSError):
            if self._path.stat().st_ino == self._inode:
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)


def stored_bytes(path: Path) -> int:
    try:
        return sum(part.stat().st_size for part in path.parent.glob(path.name + "*"))
    except OSError:
        return 0


def clear(path: Path) -> None:
    """Raises OSError if the file can be neither emptied nor removed."""
    database = Database(path, busy_seconds=10.0)
    try:
        database.clear()
    except FAULTS:
        for part in path.parent.glob(path.name + "*"):
            part.unlink(missing_ok=True)
    finally:
        database.close()


def _create_private(path: Path) -> None:
    os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def _version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def _checksum(key: bytes, vector: bytes) -> int:
    """Covers the key too, so a damaged index cannot hand out another text's vector."""
    return zlib.crc32(vector, zlib.crc32(key))


def _evict(db: sqlite3.Connection, max_bytes: int) -> None:
    while True:
        pages = db.execute("PRAGMA page_count").fetchone()[0] - db.execute("PRAGMA freelist_count").fetchone()[0]
        if pages * _PAGE_BYTES <= max_bytes:
            return
        oldest = db.execute("SELECT id FROM entries ORDER BY used, id LIMIT 32").fetchall()
        if not oldest:
            return
        db.executemany("DELETE FROM entries WHERE id = ?", oldest)
        db.executemany("DELETE FROM vectors WHERE id = ?", oldest)
