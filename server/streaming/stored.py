"""A list whose vectors and rows are on disk, where any of them can be looked up."""

import json
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import numpy as np

from ..corpora.chunks import Chunk, RowItem
from ..corpora.corpus import Corpus
from ..embedding.embedder import Embedder
from ..embedding.embedding import Embedding
from ..readers.table import Row
from .checkpoints import HEAD_BYTES
from .job import Job, Step

_VECTORS_NAME = "vectors"
_ROWS_NAME = "rows"


class StoredVectors:
    """Reads like an array of unit rows. A memory map would count every page that was ever read as memory in use."""

    def __init__(self, file: IO[bytes], dimensions: int, chunk_starts: list[int], count: int) -> None:
        """`file` has the checkpoints of chunks that begin at these items."""
        self.shape = (count, dimensions)
        self._file = file
        self._chunk_starts = np.array(chunk_starts)
        self._row_bytes = 4 * dimensions

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, wanted: slice | np.ndarray) -> np.ndarray:
        rows = np.arange(*wanted.indices(len(self))) if isinstance(wanted, slice) else wanted
        heads = np.searchsorted(self._chunk_starts, rows, "right")
        offsets = rows.astype(np.int64) * self._row_bytes + heads * HEAD_BYTES
        # Rows that lie next to each other are read at once.
        run_starts = np.flatnonzero(np.diff(offsets, prepend=-1) != self._row_bytes)
        run_lengths = np.diff(run_starts, append=len(rows))
        data = bytearray()
        for offset, length in zip(offsets[run_starts].tolist(), run_lengths.tolist(), strict=True):
            self._file.seek(offset)
            data += self._file.read(length * self._row_bytes)
        return np.frombuffer(data, "<f4").reshape(len(rows), self.shape[1])


class StoredRows:
    """Items by their index. First `add` them all, then look them up."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets = array("Q", [0])

    def add(self, chunk: Chunk) -> None:
        for item in chunk.items():
            row = item.row
            line = json.dumps([item.owner, item.number, row.cells, row.line, row.end_line, item.text]).encode()
            self._file.write(line)
            self._offsets.append(self._offsets[-1] + len(line))

    def __getitem__(self, index: int) -> RowItem:
        self._file.seek(self._offsets[index])
        data = self._file.read(self._offsets[index + 1] - self._offsets[index])
        owner, number, cells, line, end_line, text = json.loads(data)
        return RowItem(index, owner, number, Row(cells, line, end_line), text)


class StoredList:
    """The items of some tables with their vectors."""

    def __init__(self, folder: Path, rows: StoredRows, vector_file: IO[bytes]) -> None:
        self.rows = rows
        self._vectors = StoredVectors(vector_file, 0, [], 0)
        self._folder = folder
        self._vector_file = vector_file

    @property
    def vectors(self) -> np.ndarray:
        """They can be sliced, and indexed with an array."""
        return cast(np.ndarray, self._vectors)

    async def fill(self, job: Job, embedder: Embedder, count: int) -> None:
        """Embed every item that an earlier run has not."""
        dimensions = await _dimensions_of(job, embedder)
        dtype = np.dtype([("vector", "<f4", (dimensions,))])
        chunk_starts: list[int] = []

        def measure(chunk: Chunk, embedding: Embedding) -> np.ndarray:
            entries = np.empty(len(chunk.texts), dtype)
            entries["vector"] = embedding.means().vectors
            return entries

        def take(chunk: Chunk, _: np.ndarray) -> None:
            chunk_starts.append(chunk.first_item)
            self.rows.add(chunk)

        step = Step(_VECTORS_NAME, dtype, measure, take, embedder.model.text_prefix)
        await job.run(embedder, self._folder, step, count)
        self._vectors = StoredVectors(self._vector_file, dimensions, chunk_starts, count)


@contextmanager
def stored_list(folder: Path) -> Iterator[StoredList]:
    """Its vectors are large, so they stay on disk only if the job does not end well. Raises OSError."""
    rows_path = folder / _ROWS_NAME
    vectors_path = folder / _VECTORS_NAME
    for path in (rows_path, vectors_path):
        path.touch(mode=0o600)
    try:
        with rows_path.open("w+b") as row_file, vectors_path.open("rb", buffering=0) as vector_file:
            yield StoredList(folder, StoredRows(row_file), vector_file)
    finally:
        rows_path.unlink(missing_ok=True)
    vectors_path.unlink()


async def _dimensions_of(job: Job, embedder: Embedder) -> int:
    embedding = await embedder.prepare(job.call, Corpus.inline(["width"]), embedder.model.text_prefix, "paths")
    await embedder.fill(job.call, [embedding.missing()])
    return embedding.vectors.shape[1]
