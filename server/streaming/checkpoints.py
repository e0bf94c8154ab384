"""What each chunk of a job gave, on disk, so that the job can go on from there after it was killed."""

import struct
import zlib
from pathlib import Path
from typing import Self

import numpy as np

_HEAD = struct.Struct("<II")
"""The length and the checksum of a chunk's bytes."""
HEAD_BYTES = _HEAD.size


class Checkpoints:
    """One array for each chunk, in order. First `recall` those that are there, then `add` the rest."""

    def __init__(self, path: Path, dtype: np.dtype) -> None:
        """Raises OSError."""
        path.touch(mode=0o600)
        self._file = path.open("r+b")
        self._dtype = dtype
        self._is_at_end = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def recall(self, count: int) -> np.ndarray | None:
        """The array of the next chunk, which has `count` items. None if it was never written, or not wholly."""
        if self._is_at_end:
            return None
        start = self._file.tell()
        head = self._file.read(_HEAD.size)
        data = self._file.read(count * self._dtype.itemsize)
        if len(data) == count * self._dtype.itemsize and head == _head_of(data):
            return np.frombuffer(data, self._dtype)
        self._is_at_end = True
        self._file.seek(start)
        self._file.truncate()
        return None

    def add(self, array: np.ndarray) -> None:
        data = array.tobytes()
        self._file.write(_head_of(data) + data)
        self._file.flush()


def _head_of(data: bytes) -> bytes:
    return _HEAD.pack(len(data), zlib.crc32(data))
