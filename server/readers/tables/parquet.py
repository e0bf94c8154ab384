"""Parquet. Its library is larger than all the others together, so it is an extra."""

import importlib
import io
import itertools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from decimal import Decimal
from pathlib import PurePath
from types import ModuleType
from typing import IO, Any
from urllib.parse import unquote

from ....errors import how_to_add
from ... import limits
from ..content import Content, NotNowError, Source, UnreadableError
from ..decoding import with_newlines
from . import Row, Table
from .names import unique_names
from .sheets import value_text

OpenFile = Callable[[], AbstractContextManager[IO[bytes]]]

_NULL_PARTITIONS = ("__HIVE_DEFAULT_PARTITION__", "NULL")
_BATCH_ROWS = 2048
_BUFFER_BYTES = 1 << 20


def read(source: Source) -> Content:
    parquet = ParquetFile(lambda: io.BytesIO(source.data), source.path)
    if parquet.unpacked_bytes > limits.UNPACKED_BYTES:
        raise UnreadableError(f"unpacks to more than {limits.UNPACKED_BYTES >> 20:,} MB; split it")
    return Content(tables=[parquet.table()])


class ParquetFile:
    """Reads a few rows at a time. Lines count as in the same table's CSV file. Raises UnreadableError."""

    def __init__(self, open_file: OpenFile, path: str) -> None:
        self._open_file = open_file
        with self._opened() as file:
            metadata = file.metadata
            self._names = unique_names(file.schema_arrow.names)
        self._partitions = {name: value for name, value in _partitions(path).items() if name not in self._names}
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        self.unpacked_bytes: int = sum(group.total_byte_size for group in groups)
        self.row_count: int = metadata.num_rows

    def table(self) -> Table:
        return Table(self._rows, (*self._names, *self._partitions))

    def _rows(self) -> Iterator[Row]:
        line = 1
        with self._opened() as file:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                for cells in zip(*map(_cells_of, batch.columns), strict=True):
                    line += 1
                    if any(cells):
                        yield Row(dict(zip(self._names, cells), **self._partitions), line, line)  # noqa: B905 (a fifth of the time)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        parquet = _library("pyarrow.parquet")
        with self._open_file() as file:
            try:
                # With a buffer, memory does not follow the size of a row group.
                yield parquet.ParquetFile(
                    file, buffer_size=_BUFFER_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="us"
                )
            except (_library("pyarrow").ArrowException, OSError, ValueError, OverflowError) as error:
                cause = type(error).__name__
                raise UnreadableError(f"is damaged, or not what its name says ({cause}); export it again") from error


def _cells_of(column: Any) -> list[str]:
    arrow = _library("pyarrow")
    if arrow.types.is_integer(column.type) or arrow.types.is_date32(column.type):
        return column.cast(arrow.string()).fill_null("").to_pylist()
    if arrow.types.is_string(column.type):
        return [with_newlines(cell).strip() for cell in column.fill_null("").to_pylist()]
    return [cell or "" for cell in _values_of(column)]


def _values_of(column: Any) -> list[str | None]:
    """As DuckDB shows them, but for bytes that are UTF-8, which are text. None is NULL."""
    arrow = _library("pyarrow")
    types, kind = arrow.types, column.type
    if types.is_dictionary(kind):
        return _values_of(column.dictionary_decode())
    if types.is_nested(kind):
        is_valid = column.is_valid().to_pylist()
        return [text if has_value else None for text, has_value in zip(_nested(column), is_valid, strict=True)]
    if types.is_timestamp(kind):
        # Python has no nanoseconds.
        column = column.cast(arrow.timestamp("us", kind.tz), safe=False)
    elif types.is_floating(kind) and kind != arrow.float64():
        column = column.cast(arrow.float32()).cast(arrow.string()).cast(arrow.float64())
    elif types.is_duration(kind) or types.is_time(kind) or types.is_date(kind):
        column = column.cast(arrow.string())
    return [None if value is None else _text_of(value) for value in column.to_pylist()]


def _nested(column: Any) -> list[str]:
    arrow = _library("pyarrow")
    if arrow.types.is_struct(column.type):
        names = [field.name for field in column.type]
        rows = zip(*(map(_or_null, _values_of(member)) for member in column.flatten()), strict=True)
        return ["{" + ", ".join(map("'{}': {}".format, names, row)) + "}" for row in rows]
    if arrow.types.is_map(column.type):
        column = column.cast(arrow.list_(arrow.struct([column.type.key_field, column.type.item_field])))
        keys, items = (map(_or_null, _values_of(member)) for member in column.flatten().flatten())
        return ["{" + cells + "}" for cells in _joined(column, map("{}={}".format, keys, items))]
    return [f"[{cells}]" for cells in _joined(column, map(_or_null, _values_of(column.flatten())))]


def _joined(lists: Any, elements: Iterator[str]) -> list[str]:
    lengths = _library("pyarrow.compute").list_value_length(lists).fill_null(0).to_pylist()
    return [", ".join(itertools.islice(elements, length)) for length in lengths]


def _or_null(value: str | None) -> str:
    return "NULL" if value is None else value


def _text_of(value: object) -> str:
    return f"{value:f}" if isinstance(value, Decimal) else value_text(value).strip()


def _partitions(path: str) -> dict[str, str]:
    """The columns that the folders above a file stand for, as in year=2026/part-0.parquet."""
    folders = itertools.takewhile(lambda folder: "=" in folder[1:], reversed(PurePath(path).parts[:-1]))
    pairs = [unquote(folder).split("=", 1) for folder in folders]
    return {name: "" if value in _NULL_PARTITIONS else value for name, value in reversed(pairs)}


def _library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise NotNowError(f"needs an extra; {how_to_add('parquet')}") from None
