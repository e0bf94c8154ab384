"""The source of tables that are too large to hold. They are read once, and their rows are kept in a temporary file.

So every later step sees the same rows, whatever happens to the tables, and can look up any of them.
"""

import hashlib
import itertools
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np
from pydantic_core import from_json, to_json

from ...errors import InputError
from ..call import Progress
from ..conditions.columns import Columns, spellings_by_name
from ..conditions.findings import FindingsInParts
from ..files.file import File, is_unchanged
from ..maths.sampling import draw
from .large_tables import LargeTables
from .source import Chunk, ItemSource
from .streamed_rows import StreamedRow, corpus_of_rows

_OFFSET = np.dtype("<u8")
_LEAST_SHARE_DONE = 0.001


class _Extent(NamedTuple):
    """Where one chunk is."""

    first_index: int
    item_count: int
    start: int
    size: int
    """In bytes."""


class SpooledSource(ItemSource):
    """Each row is a line of JSON in `rows`, and `offsets` has where the line of each item begins."""

    is_large = True

    def __init__(self, tables: LargeTables, rows: IO[bytes], offsets: IO[bytes], progress: Progress) -> None:
        """Read the tables into these empty files. Raises InputError and OSError."""
        self.count = 0
        self.files = tables.files
        self.findings = FindingsInParts(tables.read_column)
        self.is_narrowed = bool(tables.where)
        self._rows = rows
        self._offsets = offsets
        self._lock = threading.Lock()
        self._extents: list[_Extent] = []
        self._header_numbers: dict[tuple[str, ...], int] = {}
        self._owners_of_items: set[int] = set()
        self._digest = hashlib.sha256()
        progress.stage = "reading the files"
        for chunk in tables.chunks():
            self._append(chunk)
            progress.done = self.count
            progress.total = round(self.count / max(tables.share_done, _LEAST_SHARE_DONE))
        _refuse_if_changed(tables.files)
        self.notes = tables.notes
        self.has_several_files = len(self._owners_of_items) > 1
        self._headers = list(self._header_numbers)
        self._spellings = spellings_by_name(self._headers)

    def digest(self) -> str:
        return self._digest.hexdigest()

    @property
    def chunk_sizes(self) -> list[int]:
        return [extent.item_count for extent in self._extents]

    def chunks(self, skipped: int = 0) -> Iterator[Chunk]:
        for extent in self._extents[skipped:]:
            with self._lock:
                self._rows.seek(extent.start)
                lines = self._rows.read(extent.size).splitlines()
            yield self._chunk_of(lines, np.arange(extent.first_index, extent.first_index + extent.item_count))

    def take(self, indices: Iterable[int]) -> Chunk:
        in_order = sorted(set(indices))
        lines: list[bytes] = []
        with self._lock:
            for index in in_order:
                self._offsets.seek(index * _OFFSET.itemsize)
                self._rows.seek(int.from_bytes(self._offsets.read(_OFFSET.itemsize), "little"))
                lines.append(self._rows.readline())
        return self._chunk_of(lines, np.array(in_order, np.intp))

    def sample(self, size: int, also: Collection[int] = ()) -> Chunk:
        return self.take([*draw(self.count, size).tolist(), *also])

    def columns_of(self, chunk: Chunk) -> Columns:
        return chunk.corpus.columns(self.findings, self._spellings)

    def column_names(self) -> list[str]:
        return list(dict.fromkeys(itertools.chain.from_iterable(self._headers)))

    def _append(self, rows: list[StreamedRow]) -> None:
        lines = [self._line_of(row) for row in rows]
        texts = [row.text for row in rows if row.text]
        start = self._rows.tell()
        starts = np.cumsum([start, *map(len, lines[:-1])])
        is_item = np.array([bool(row.text) for row in rows])
        self._offsets.write(starts[is_item].astype(_OFFSET).tobytes())
        size = self._rows.write(b"".join(lines))
        self._extents.append(_Extent(self.count, len(texts), start, size))
        self._digest.update(to_json(texts))
        self.count += len(texts)
        if texts:
            self._owners_of_items.add(rows[0].owner)

    def _line_of(self, row: StreamedRow) -> bytes:
        """The names are given by their number, and a text that is one of the cells by its position."""
        header = self._header_numbers.setdefault(tuple(row.cells), len(self._header_numbers))
        values = list(row.cells.values())
        text = values.index(row.text) if row.text in values else row.text
        return to_json((row.owner, row.number, row.line, row.end_line, header, values, text)) + b"\n"

    def _chunk_of(self, lines: list[bytes], indices: np.ndarray) -> Chunk:
        rows: list[StreamedRow] = []
        for owner, number, line, end_line, header, values, text in from_json(b"[" + b",".join(lines) + b"]"):
            # Saying that they are equally long would cost a fifth of the time.
            cells = dict(zip(self._headers[header], values))  # noqa: B905
            rows.append(
                StreamedRow(owner, number, line, end_line, cells, values[text] if isinstance(text, int) else text)
            )
        files = {row.owner: self.files[row.owner] for row in rows}
        return Chunk(corpus_of_rows(rows, files), indices)


def _refuse_if_changed(files: Sequence[File]) -> None:
    """Rows that came from two versions of a file must not pass for one table."""
    for file in files:
        if not is_unchanged(file):
            raise InputError(f"{file.shown} changed while the job read it. Run the job again, or on a copy.")
