"""Tables of any size, read from disk in level memory. They give the rows that the ordinary readers give."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ...files.file import File, opened
from ..decoding import decoded_parts
from ..text import DELIMITED_ENDINGS, JSON_LINES_ENDINGS
from . import Row, Table
from .delimited import read_delimited_parts
from .json_rows import rows_of_lines
from .json_tables import has_a_value_on_each_line

_CHUNK_BYTES = 1 << 20
_MOST_ROW_CHARS = 16 << 20
"""A quote that is still open after so much text is taken for a stray one."""


class RowBatch(NamedTuple):
    """Some rows that follow one another, the broken ones too."""

    rows: list[Row]
    first_number: int
    """The `row` of the first, from 1."""
    share_done: float
    """How much of the file is read after them, from 0 to 1."""


class TableStream:
    """One table on disk. Every method raises OSError and UnreadableError."""

    def __init__(self, file: File, field: str | None) -> None:
        """`can_stream` must hold. `field` helps to find the header."""
        self.guessed_encoding: str | None = None
        """Of what has been read so far."""
        self._file = file
        self.row_count: int | None = None
        """If the format tells it."""
        self._bytes_read = 0
        self.table = self._open(field)
        """Its header and notes. Each call of its `rows` reads the file anew, only as far as it is asked."""

    def batches(self, size: int = 2000) -> Iterator[RowBatch]:
        """All rows from the start."""
        rows = self.table.rows()
        first_number = 1
        while batch := list(itertools.islice(rows, size)):
            is_last = len(batch) < size
            yield RowBatch(batch, first_number, 1.0 if is_last else self._share_done(batch[-1]))
            first_number += len(batch)

    def _open(self, field: str | None) -> Table:
        if self._file.ending in DELIMITED_ENDINGS:
            return read_delimited_parts(self._parts, field, _MOST_ROW_CHARS)
        if self._file.ending in JSON_LINES_ENDINGS:
            return Table(lambda: rows_of_lines(self._parts()))
        from .parquet import ParquetFile

        parquet = ParquetFile(lambda: opened(self._file.real), self._file.real)
        self.row_count = parquet.row_count
        return parquet.table()

    def _share_done(self, last: Row) -> float:
        if self.row_count is not None:
            # The header counts as the first line.
            return (last.line - 1) / self.row_count
        return min(1.0, self._bytes_read / max(1, self._file.size))

    def _parts(self) -> Iterator[str]:
        for text, guess in decoded_parts(self._chunks()):
            self.guessed_encoding = guess or self.guessed_encoding
            yield text

    def _chunks(self) -> Iterator[bytes]:
        with opened(self._file.real) as file:
            while chunk := file.read(_CHUNK_BYTES):
                self._bytes_read = file.tell()
                yield chunk


def can_stream(file: File) -> bool:
    """Whether a file is CSV, TSV, Parquet or true JSON Lines, and on disk. Raises OSError and UnreadableError."""
    if file.content is not None:
        return False
    if file.ending in JSON_LINES_ENDINGS:
        with opened(file.real) as opened_file:
            head = next(decoded_parts(iter(lambda: opened_file.read(_CHUNK_BYTES), b"")))
        return has_a_value_on_each_line(head.text)
    return file.ending in (*DELIMITED_ENDINGS, ".parquet")
