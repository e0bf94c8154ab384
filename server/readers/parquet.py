"""Parquet. Its library is larger than all the others together, so it is an extra."""

import importlib
import io

from .content import Content, NotNowError, Source
from .workbook import as_cells


def read(source: Source) -> Content:
    try:
        parquet = importlib.import_module("pyarrow.parquet")
    except ImportError:
        raise NotNowError('needs an extra; run: pip install "mcp-local-semantics[parquet]"') from None
    table = parquet.read_table(io.BytesIO(source.data))
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return Content(grids={"": as_cells([table.column_names, *rows])})
