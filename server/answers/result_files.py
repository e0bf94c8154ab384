"""The result files, such as `table`. Only their owner can read them, and each stays for a day after it was named."""

import errno
import hashlib
import itertools
import math
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...workers import atomic_files
from ...workers.cache_dir import make_folders

FOLDER = "results-v1"
KEPT_SECONDS = 24 * 3600

_UNFINISHED_SECONDS = 120
"""A younger unfinished file is another call's. An older one was left by a process that was killed."""
_SWEEP_SECONDS = 60
_LEAST_FILE_BYTES = 4096
_LINES_AT_ONCE = 1000
_DIGITS = 16
_NAME = re.compile(rf"[0-9a-f]{{{_DIGITS}}}\.(?:jsonl|csv|html|xlsx)")


class ResultFiles:
    """The folder of result files. None is removed early: once they fill `max_bytes`, no more are written."""

    def __init__(self, cache_dir: Path, max_bytes: int) -> None:
        self._cache_dir = cache_dir
        self._folder = cache_dir / FOLDER
        self._max_bytes = max_bytes
        self._used_bytes = 0
        self._last_sweep = -math.inf

    def store(self, lines: Iterable[str] | bytes, ending: str) -> Path:
        """Write a file. It is named after its content, so that the same input gives the same answer. Raises OSError."""
        make_folders(self._cache_dir, self._folder)
        if self._used_bytes >= self._max_bytes or time.monotonic() > self._last_sweep + _SWEEP_SECONDS:
            self._sweep(KEPT_SECONDS)
        with atomic_files.atomic_file(self._folder) as unfinished:
            path = self._folder / (
                _write(unfinished, [lines] if isinstance(lines, bytes) else _parts(iter(lines)))[:_DIGITS] + ending
            )
            if not path.exists():
                self._take_room(unfinished.stat().st_size)
            return unfinished.replace(path)

    def stored_bytes(self) -> int:
        return sum(status.st_size for _, status in self._stored())

    def clear(self) -> None:
        """Remove all but those that are being written."""
        self._sweep(-math.inf)

    def _take_room(self, size: int) -> None:
        if self._used_bytes >= self._max_bytes:
            raise OSError(
                errno.ENOSPC,
                f"the last day's result files fill their {self._max_bytes >> 20:,} MB; "
                "run `local-semantics clear`, or raise MCP_SEMANTICS_RESULTS_MB",
            )
        self._used_bytes += max(size, _LEAST_FILE_BYTES)

    def _sweep(self, kept_seconds: float) -> None:
        """Remove the files whose time is over, and add up the others."""
        used_bytes = 0
        for path, status in self._stored():
            seconds = _UNFINISHED_SECONDS if path.suffix == atomic_files.ENDING else kept_seconds
            if time.time() - status.st_mtime <= seconds:
                used_bytes += max(status.st_size, _LEAST_FILE_BYTES)
                continue
            with suppress(OSError):
                path.unlink()
        self._used_bytes = used_bytes
        self._last_sweep = time.monotonic()

    def _stored(self) -> Iterator[tuple[Path, os.stat_result]]:
        for path in self._folder.glob("*"):
            # Another server may be removing it.
            with suppress(OSError):
                yield path, path.stat()


def handed_out(cache_dir: Path, named: str) -> str | None:
    """The real path of a result file. Its name is the hash of its content, so only an answer can have told it."""
    path = Path(named)
    if not _NAME.fullmatch(path.name):
        return None
    if os.path.realpath(path.parent) != os.path.realpath(cache_dir / FOLDER):
        return None
    if not path.exists():
        raise InputError(f"The result file {path.name} is no longer kept. Make the call that wrote it again.")
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if not digest.startswith(path.stem):
        return None
    return os.path.realpath(path)


def _parts(lines: Iterator[str]) -> Iterator[bytes]:
    while some_lines := list(itertools.islice(lines, _LINES_AT_ONCE)):
        yield "".join(some_lines).encode(errors="replace")


def _write(path: Path, parts: Iterable[bytes]) -> str:
    """Returns the hash of what was written."""
    digest = hashlib.sha256()
    with path.open("r+b") as file:
        for data in parts:
            digest.update(data)
            file.write(data)
    return digest.hexdigest()
