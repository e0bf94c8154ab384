"""A file to be read, and reading it without hanging."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from io import BufferedReader
from typing import NamedTuple

from .. import limits

Stamp = tuple[int, int, int, int]
"""What changes with a file: its size, the times of its last write and last change in nanoseconds, and its inode."""

_PART_BYTES = 2 << 20
_UNKNOWN_SIZE_BYTES = 1 << 20
# Each system has only some of these.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)

_OFFLINE = 0x1000
_RECALL_ON_OPEN = 0x40000
_RECALL_ON_DATA_ACCESS = 0x400000
_SF_DATALESS = 0x40000000
_STUB_ENDING = ".icloud"


class File(NamedTuple):
    """One file of a walk."""

    real: str
    """Its full path, without links."""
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

    @property
    def modified_ns(self) -> int:
        return self.stamp[1]

    @property
    def modified(self) -> str:
        """The time of its last write, in ISO form with this computer's zone. Empty for a pipe."""
        if self.content is not None:
            return ""
        try:
            return datetime.fromtimestamp(self.modified_ns // 10**9, UTC).astimezone().isoformat()
        except (OverflowError, OSError, ValueError):
            return ""

    @property
    def changed_ns(self) -> int:
        return self.stamp[2]


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def wait_until_settled(files: list[File]) -> None:
    """Let the file system's clock pass every stamp, so that any edit after the read gives a new one."""
    newest = max((file.changed_ns for file in files), default=0)
    # A file system that counts whole seconds may count them in twos.
    tick = 2.0 if newest % 10**9 == 0 else 0.02
    seconds_left = newest / 1e9 + tick - time.time()
    if seconds_left > 0:
        time.sleep(min(tick, seconds_left))


def read_bytes(path: str, limit: int) -> bytes:
    with opened(path) as file:
        # Files such as those in /proc have content, and no size.
        size = os.fstat(file.fileno()).st_size or _UNKNOWN_SIZE_BYTES
        return file.read(min(limit, size)) or b""


def read_parts(path: str) -> Iterator[bytes]:
    """The file in parts that end with a line."""
    with opened(path) as file:
        while part := file.read(_PART_BYTES):
            part += file.readline(limits.FILE_BYTES)
            if len(part) % 2 and file.peek(1).startswith(b"\0"):
                # The other half of a newline in UTF-16.
                part += file.read(1)
            yield part


def most_lines(path: str) -> int:
    """A bound that is quick to get, whichever line ends the file has."""
    return sum(max(part.count(b"\n"), part.count(b"\r")) + 1 for part in read_parts(path))


@contextmanager
def opened(path: str) -> Iterator[BufferedReader]:
    """The open file. The flags and the check cover one that became a link or a pipe after it was listed."""
    with open(path, "rb", opener=lambda name, _: os.open(name, _OPEN_FLAGS)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError(0, "not a regular file")
        yield file


def read_stream(named: str) -> bytes | None:
    """What `-` or a named pipe holds, up to just past the limit. None for any other path."""
    if named == "-":
        return sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    with suppress(OSError):
        if stat.S_ISFIFO(os.stat(named).st_mode):
            with open(named, "rb") as pipe:
                return pipe.read(limits.FILE_BYTES + 1)
    return None


def is_placeholder(status: os.stat_result) -> bool:
    """Whether Windows or macOS marks a file or folder as not on this computer."""
    if getattr(status, "st_flags", 0) & _SF_DATALESS:
        return True
    attributes = getattr(status, "st_file_attributes", 0)
    # On Windows such a folder may hold fetched files, and listing it downloads none.
    return bool(attributes & (_OFFLINE | _RECALL_ON_DATA_ACCESS)) and not stat.S_ISDIR(status.st_mode)


def is_listed_as_placeholder(listed_status: os.stat_result) -> bool:
    """The same for what a listing on Windows says, where one more bit tells that even `os.stat` would download it."""
    attributes = getattr(listed_status, "st_file_attributes", 0)
    return bool(attributes & _RECALL_ON_OPEN) or is_placeholder(listed_status)


def is_placeholder_at(path: str) -> bool:
    try:
        return is_placeholder(os.lstat(path))
    except OSError:
        return False


def name_behind_stub(name: str) -> str | None:
    """`a.pdf` for `.a.pdf.icloud`, which stands for it up to macOS 13. None for any other name."""
    if name.endswith(_STUB_ENDING) and name.startswith("."):
        return name[1:].removesuffix(_STUB_ENDING)
    return None


def is_unchanged(file: File) -> bool:
    """Whether a file is still as the walk saw it."""
    try:
        return stamp_of(os.stat(file.real)) == file.stamp
    except OSError:
        return False
