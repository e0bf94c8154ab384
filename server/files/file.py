"""A file to be read, and reading it without hanging."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from typing import NamedTuple

from .. import limits

Stamp = tuple[int, int, int, int]

_PART_BYTES = 2 << 20
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NONBLOCK", "O_NOFOLLOW", "O_BINARY"))


class File(NamedTuple):
    real: str
    shown: str
    """Relative to `root`, with forward slashes."""
    root: str
    stamp: Stamp
    named: bool = False
    """The caller named this very file."""
    content: bytes | None = None
    """What a pipe held, for the command line."""
    sheet: str | None = None
    """The one sheet that the caller named."""
    is_result: bool = False
    """An earlier answer wrote it."""

    @property
    def ending(self) -> str:
        return os.path.splitext(self.shown)[1].lower()

    @property
    def size(self) -> int:
        return self.stamp[0]


def stamp_of(found: os.stat_result) -> Stamp:
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino


def wait_until_settled(files: list[File]) -> None:
    """Let the file system's clock pass every stamp, so that any edit after the read gives a new one."""
    newest = max((file.stamp[2] for file in files), default=0)
    tick = 2.0 if newest % 10**9 == 0 else 0.02
    time.sleep(min(tick, max(0.0, newest / 1e9 + tick - time.time())))


def read_bytes(path: str, limit: int) -> bytes:
    with _opened(path) as file:
        return file.read(min(limit, os.fstat(file.fileno()).st_size or 1 << 20)) or b""


def read_parts(path: str) -> Iterator[bytes]:
    """The file in parts that end with a line."""
    with _opened(path) as file:
        while part := file.read(_PART_BYTES):
            part += file.readline(limits.FILE_BYTES)
            # The other half of a newline in UTF-16.
            yield part + file.read(len(part) % 2 if file.peek(1).startswith(b"\0") else 0)


@contextmanager
def _opened(path: str) -> Iterator[BufferedReader]:
    """The flags and the check cover a file that became a link or a pipe after it was listed."""
    with open(path, "rb", opener=lambda name, _: os.open(name, _OPEN_FLAGS)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError(0, "not a regular file")
        yield file


def read_stream(named: str) -> bytes | None:
    """For the command line: what `-` or a named pipe holds, up to just past the limit. None for any other path."""
    if named == "-":
        return sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    with suppress(OSError):
        if stat.S_ISFIFO(os.stat(named).st_mode):
            with open(named, "rb") as pipe:
                return pipe.read(limits.FILE_BYTES + 1)
    return None
