"""The folders in which streamed jobs keep their checkpoints. Only their owner can read them."""

import errno
import hashlib
import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from ...errors import InputError, SemanticsError
from ...workers.cache_dir import make_folders
from ..answers.result_files import KEPT_SECONDS

FOLDER = "jobs-v1"
"""The number is the version of all that is in it. Raise it when a checkpoint's layout changes."""
_LOCK_NAME = "lock"
_CHECKPOINT_SECONDS = 7 * 24 * 3600
_RELEASED_TABLE = "table.csv"
"""Release b571b47 kept a job's table in its folder, and promised it for a day."""
_DISK_FULL = (errno.ENOSPC, getattr(errno, "EDQUOT", errno.ENOSPC), errno.EFBIG)


class _Stored(NamedTuple):
    folder: Path
    modified: float
    size: int


class JobFolders:
    """One folder for each job. Those of jobs that are not running are bounded in age and in size."""

    def __init__(self, cache_dir: Path, max_bytes: int) -> None:
        self._cache_dir = cache_dir
        self._max_bytes = max_bytes
        self._jobs = cache_dir / FOLDER

    def folder_of(self, job: object) -> Path:
        return self._jobs / _digest(job)

    @contextmanager
    def checkpoint_file(self, job: object, content: object, is_bulky: bool) -> Iterator[Path]:
        """Where a job keeps what it made of some content, for this process alone. What it made of any other goes."""
        folder = self.folder_of(job)
        self._make(folder)
        path = folder / _digest(content)
        with _locked(folder) as is_free:
            if not is_free:
                raise InputError("The same job is already running. Wait for it to end, or stop it and run it again.")
            for stale in set(_files_in(folder)) - {path}:
                stale.unlink()
            self._prune()
            yield path
            if is_bulky:
                path.unlink(missing_ok=True)
        self._prune()

    def temporary_file(self) -> IO[bytes]:
        """A file on the same disk, which is gone when it is closed or its process ends."""
        self._make(self._jobs)
        return tempfile.TemporaryFile(dir=self._jobs)

    @contextmanager
    def explaining_disk_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = "The disk is full" if error.errno in _DISK_FULL else f"Writing failed ({error.strerror})"
            raise SemanticsError(
                f"{cause} at {self._cache_dir}, so the job is not finished. Make room and run it again, and it goes on "
                "from where it was. MCP_SEMANTICS_CACHE_DIR chooses another folder."
            ) from None

    def stored_bytes(self) -> int:
        return sum(stored.size for stored in self._stored())

    def clear(self) -> int:
        """Remove the folders of all jobs but those that are running. Returns how many those are."""
        return sum(not _remove_if_idle(stored.folder) for stored in self._stored())

    def _make(self, folder: Path) -> None:
        make_folders(self._cache_dir, self._jobs, folder)

    def _prune(self) -> None:
        used = 0
        for stored in sorted(self._stored(), key=lambda stored: -stored.modified):
            used += stored.size
            age = time.time() - stored.modified
            if (stored.folder / _RELEASED_TABLE).exists():
                is_spent = age > KEPT_SECONDS
            else:
                is_spent = age > _CHECKPOINT_SECONDS or used > self._max_bytes
            if is_spent and _remove_if_idle(stored.folder):
                used -= stored.size

    def _stored(self) -> list[_Stored]:
        stored: list[_Stored] = []
        for folder in self._jobs.glob("*/"):
            # Another process may be removing it.
            with suppress(OSError):
                statuses = [path.stat() for path in _files_in(folder)]
                modified = max(status.st_mtime for status in statuses or [folder.stat()])
                stored.append(_Stored(folder, modified, sum(status.st_size for status in statuses)))
        return stored


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.name != _LOCK_NAME]


def _remove_if_idle(folder: Path) -> bool:
    with _locked(folder) as is_free:
        pass
    if is_free:
        shutil.rmtree(folder, ignore_errors=True)
    return is_free


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Holds a folder's lock, and tells whether that was free."""
    import filelock

    lock = filelock.FileLock(folder / _LOCK_NAME, thread_local=False)
    with suppress(filelock.Timeout):
        lock.acquire(timeout=0)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
