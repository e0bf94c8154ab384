"""Parquet. Its library is larger than all the others together, so it is an extra."""

import importlib
import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import ModuleType
from typing import IO, Any

from ....errors import how_to_add
from ... import limits
from ..content import Content, NotNowError, Source, UnreadableError
from ..decoding import with_newlines
from . import Row, Table
from .names import unique_names
from .sheets import value_text

OpenFile = Callable[[], AbstractContextManager[IO[bytes]]]

_BATCH_ROWS = 2048
_BUFFER_BYTES = 1 << 20


def read(source: Source) -> Content:
    parquet = ParquetFile(lambda: io.BytesIO(source.data))
    if parquet.unpacked_bytes > limits.UNPACKED_BYTES:
        raise UnreadableError(f"unpacks to more than {limits.UNPACKED_BYTES >> 20:,} MB; split it")
    return Content(tables=[parquet.table()])


class ParquetFile:
    """Reads a few rows at a time. Lines count as in the same table's CSV file. Raises UnreadableError."""

    def __init__(self, open_file: OpenFile) -> None:
        self._open_file = open_file
        with self._opened() as file:
            metadata = file.metadata
            self._names = unique_names(file.schema_arrow.names)
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        self.unpacked_bytes: int = sum(group.total_byte_size for group in groups)
        self.row_count: int = metadata.num_rows

    def table(self) -> Table:
        return Table(self._rows, self._names)

    def _rows(self) -> Iterator[Row]:
        line = 1
        with self._opened() as file:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                for cells in zip(*map(_cells_of, batch.columns), strict=True):
                    line += 1
                    if any(cells):
                        yield Row(dict(zip(self._names, cells)), line, line)  # noqa: B905 (a fifth of the time)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        parquet = _library("pyarrow.parquet")
        with self._open_file() as file:
            try:
                # With a buffer, memory does not follow the size of a row group.
                yield parquet.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            except (_library("pyarrow").ArrowException, OSError, ValueError, OverflowError) as error:
                cause = type(error).__name__
                raise UnreadableError(f"is damaged, or not what its name says ({cause}); export it again") from error


def _cells_of(column: Any) -> list[str]:
    arrow = _library("pyarrow")
    if arrow.types.is_integer(column.type) or arrow.types.is_date32(column.type):
        return column.cast(arrow.string()).fill_null("").to_pylist()
    if arrow.types.is_string(column.type):
        return [with_newlines(cell).strip() for cell in column.fill_null("").to_pylist()]
    if arrow.types.is_timestamp(column.type):
        # Python has no nanoseconds.
        column = column.cast(arrow.timestamp("us", column.type.tz), safe=False)
    return [value_text(value).strip() for value in column.to_pylist()]


def _library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise NotNowError(f"needs an extra; {how_to_add('parquet')}") from None
