"""A job's folder in the cache: its checkpoints, and in the end its table. Only its owner can read it."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...errors import InputError

FOLDER = "jobs-v1"
"""The number is the version of all that is in it. Raise it when a checkpoint's layout or meaning changes."""
TABLE_NAME = "table.csv"

_LOCK_NAME = "lock"
_FINISHED_SECONDS = 24 * 3600
_UNFINISHED_SECONDS = 7 * 24 * 3600


@contextmanager
def job_folder(cache_dir: Path, identity: object) -> Iterator[Path]:
    """The folder of the job that `identity` describes, for this process alone. Raises OSError and InputError."""
    import filelock

    jobs = cache_dir / FOLDER
    folder = jobs / hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
    for path in (cache_dir, jobs, folder):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / _LOCK_NAME, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise InputError("The same job is already running. Wait for it to end, or stop it and run it again.") from None
    try:
        for other in jobs.iterdir():
            if other != folder:
                _remove_if_old(other)
        yield folder
    finally:
        lock.release()


def _remove_if_old(folder: Path) -> None:
    # Another process may be removing it too.
    with suppress(OSError):
        changed = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
        is_finished = (folder / TABLE_NAME).exists()
        if time.time() - changed > (_FINISHED_SECONDS if is_finished else _UNFINISHED_SECONDS):
            shutil.rmtree(folder)
