"""A SQLite file of checksummed values, least recently used out first. Every method may raise one of FAULTS."""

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
_AFTER_ANY_KEY = b"\xff" * 64
_MAX_LOG_BYTES = 8 << 20
_ENTRIES_EVICTED_AT_ONCE = 32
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
        """The sound values that are stored under any of the keys."""
        values: dict[bytes, bytes] = {}
        if not self._path.exists():
            return values
        with self._open(create=False) as db:
            if _version(db) != FORMAT_VERSION:
                return values
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                values |= _select(db, keys[start : start + _KEYS_PER_QUERY])
        return values

    def write(
        self, values: dict[bytes, bytes], used: Iterable[bytes], max_bytes: int, without: Iterable[bytes] = ()
    ) -> None:
        """Store the values and note the uses, in one transaction that leaves the file within `max_bytes`.

        Before that, every entry goes whose key begins with one of `without`.
        """
        # A tenth of the bound is left for the write-ahead log.
        log_bytes = min(max_bytes // 10, _MAX_LOG_BYTES)
        log_pages = max(1, log_bytes // _PAGE_BYTES)
        now = time.time_ns()
        uses = [(now, key) for key in used]
        entries = [(key, now) for key in values]
        rows = [(_checksum(key, value), value, key) for key, value in values.items()]
        with self._open(create=True) as db:
            db.execute(f"PRAGMA wal_autocheckpoint = {log_pages}")
            db.execute(f"PRAGMA journal_size_limit = {log_bytes}")
            db.execute("BEGIN IMMEDIATE")
            for start in without:
                bounds = (start, start + _AFTER_ANY_KEY)
                db.execute("DELETE FROM vectors WHERE id IN (SELECT id FROM entries WHERE key BETWEEN ? AND ?)", bounds)
                db.execute("DELETE FROM entries WHERE key BETWEEN ? AND ?", bounds)
            db.executemany("UPDATE entries SET used = ? WHERE key = ?", uses)
            db.executemany(
                "INSERT INTO entries VALUES (NULL, ?, ?) ON CONFLICT (key) DO UPDATE SET used = excluded.used", entries
            )
            db.executemany("INSERT OR REPLACE INTO vectors SELECT id, ?, ? FROM entries WHERE key = ?", rows)
            _evict(db, max_bytes - log_bytes)
            db.execute("COMMIT")

    def copy_from(self, source: "Database") -> None:
        """Add the entries of another file that this one lacks. The next write restores the bound."""
        with self._open(create=True) as db:
            db.execute("BEGIN IMMEDIATE")
            for key, used, checksum, value in source._readable_rows():
                added = db.execute("INSERT OR IGNORE INTO entries VALUES (NULL, ?, ?)", (key, used))
                if added.rowcount:
                    db.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", (added.lastrowid, checksum, value))
            db.execute("COMMIT")

    def clear(self) -> None:
        """Empty the file through SQL, so that processes which have the file open see it empty too."""
        if self._path.exists():
            with self._open(create=True) as db:
                db.executescript("BEGIN IMMEDIATE; DELETE FROM entries; DELETE FROM vectors; COMMIT;")
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if self._connection is not None:
            with suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None

    def _readable_rows(self) -> Iterator[tuple[bytes, int, int, bytes]]:
        """Every row up to the first fault, which must not pass for a fault of the file that they are copied to."""
        with suppress(*FAULTS), self._open(create=False) as db:
            yield from db.execute("SELECT key, used, checksum, vector FROM entries JOIN vectors USING (id)")

    @contextmanager
    def _open(self, *, create: bool) -> Iterator[sqlite3.Connection]:
        """The connection. After a fault it is closed, and a damaged file is removed."""
        try:
            db = self._connect(create=create)
            if create:
                _prepare(db)
            yield db
        except FAULTS as error:
            self.close()
            if _means_damage(error):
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
            self._connection.execute("PRAGMA secure_delete = FAST")
        return self._connection

    def _discard(self) -> None:
        with suppress(OSError):
            if self._path.stat().st_ino == self._inode:
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)


def stored_bytes(path: Path) -> int:
    try:
        return sum(part.stat().st_size for part in _parts(path))
    except OSError:
        return 0


def clear(path: Path) -> None:
    """Empty a file, or else remove it. Raises OSError if neither works."""
    database = Database(path, busy_seconds=10.0)
    try:
        database.clear()
    except FAULTS:
        for part in _parts(path):
            part.unlink(missing_ok=True)
    finally:
        database.close()


def _parts(path: Path) -> Iterator[Path]:
    """The file, and those of its log."""
    return path.parent.glob(path.name + "*")


def _create_private(path: Path) -> None:
    path.touch(mode=0o600, exist_ok=False)


def _prepare(db: sqlite3.Connection) -> None:
    if _version(db) == 0:
        db.executescript(_SCHEMA)
    if _version(db) != FORMAT_VERSION:
        raise sqlite3.DatabaseError("the file has another format version")


def _means_damage(error: Exception) -> bool:
    if isinstance(error, OSError):
        return False
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
    primary_code = code & 0xFF
    return primary_code in _DAMAGE


def _select(db: sqlite3.Connection, keys: list[bytes]) -> dict[bytes, bytes]:
    marks = ",".join("?" for _ in keys)
    query = f"SELECT key, checksum, vector FROM entries JOIN vectors USING (id) WHERE key IN ({marks})"
    values: dict[bytes, bytes] = {}
    for key, checksum, value in db.execute(query, keys):
        # A damaged file may hold any type in any column.
        has_right_types = isinstance(key, bytes) and isinstance(value, bytes)
        if has_right_types and checksum == _checksum(key, value):
            values[key] = value
    return values


def _version(db: sqlite3.Connection) -> int:
    return _pragma(db, "user_version")


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return db.execute(f"PRAGMA {name}").fetchone()[0]


def _checksum(key: bytes, value: bytes) -> int:
    """A CRC of key and value together, so that a damaged index cannot hand out another key's value."""
    return zlib.crc32(value, zlib.crc32(key))


def _evict(db: sqlite3.Connection, max_bytes: int) -> None:
    while True:
        pages_in_use = _pragma(db, "page_count") - _pragma(db, "freelist_count")
        if pages_in_use * _PAGE_BYTES <= max_bytes:
            return
        oldest = db.execute("SELECT id FROM entries ORDER BY used, id LIMIT ?", [_ENTRIES_EVICTED_AT_ONCE]).fetchall()
        if not oldest:
            return
        db.executemany("DELETE FROM entries WHERE id = ?", oldest)
        db.executemany("DELETE FROM vectors WHERE id = ?", oldest)
