"""What each chunk of a streamed job gave, on disk, so that the job can go on from there after it was killed."""

import struct
import zlib
from pathlib import Path

import numpy as np

_HEAD = struct.Struct("<II")
"""The length and the checksum of a chunk's bytes."""


class Checkpoints:
    """One entry for each item so far. It reads like an array. Every method raises OSError.

    A memory map would count every page that was ever read as memory in use.
    """

    def __init__(self, path: Path, dtype: np.dtype, chunk_sizes: list[int]) -> None:
        """Of what the file has, the chunks count up to the first that is damaged."""
        self.chunk_count = 0
        self._dtype = dtype
        self._chunk_starts = np.cumsum([0, *chunk_sizes])
        path.touch(mode=0o600)
        self._file = path.open("r+b")
        self._end = 0
        for size in chunk_sizes:
            head = self._file.read(_HEAD.size)
            data = self._file.read(size * dtype.itemsize)
            if len(data) != size * dtype.itemsize or head != _head_of(data):
                break
            self.chunk_count += 1
            self._end = self._file.tell()

    def __len__(self) -> int:
        return int(self._chunk_starts[self.chunk_count])

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self), *self._dtype.shape)

    def __getitem__(self, wanted: slice | np.ndarray) -> np.ndarray:
        indices = np.arange(*wanted.indices(len(self))) if isinstance(wanted, slice) else wanted
        entry_bytes = self._dtype.itemsize
        heads = np.searchsorted(self._chunk_starts, indices, "right")
        offsets = indices.astype(np.int64) * entry_bytes + heads * _HEAD.size
        # Entries that lie next to each other are read at once.
        run_starts = np.flatnonzero(np.diff(offsets, prepend=-entry_bytes) != entry_bytes)
        run_lengths = np.diff(run_starts, append=len(indices))
        data = bytearray()
        for offset, length in zip(offsets[run_starts].tolist(), run_lengths.tolist(), strict=True):
            self._file.seek(offset)
            data += self._file.read(length * entry_bytes)
        return np.frombuffer(data, self._dtype)

    def add(self, entries: np.ndarray) -> None:
        """Those of the next chunk."""
        data = entries.tobytes()
        self._file.seek(self._end)
        self._end += self._file.write(_head_of(data) + data)
        self._file.truncate()
        self.chunk_count += 1

    def close(self) -> None:
        self._file.close()


def _head_of(data: bytes) -> bytes:
    return _HEAD.pack(len(data), zlib.crc32(data))
