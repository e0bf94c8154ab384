"""DataFrames and Arrow tables, which the Python interface takes wherever it takes a path."""

import json
import math
from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from .answers.answer import Answer
from .answers.report import ItemTableReport, Report
from .answers.table import Cell, free_names

_PATHS = ("paths", "against", "examples_path")
_INLINE = ("texts", "documents")


class Frames:
    """Hands each table to a call as a file in memory, and gives the first one back with what was found."""

    def __init__(self, sent: Mapping[str, Any], pipes: dict[str, bytes | None]) -> None:
        self.arguments = dict(sent)
        self._main: Any = None
        for name in (*_INLINE, *_PATHS):
            value = sent.get(name)
            is_alone_in_a_list = name in _PATHS and isinstance(value, list | tuple) and len(value) == 1
            data = _as_data(value[0] if is_alone_in_a_list else value)  # pyright: ignore[reportOptionalSubscript]
            if data is not None:
                self._take(name, data, pipes)

    def _take(self, name: str, data: Any, pipes: dict[str, bytes | None]) -> None:
        is_series = not hasattr(data, "columns")
        if is_series and name == "paths":
            return
        if is_series and name in _INLINE:
            self.arguments[name] = _cells(data)
            return
        frame = data.to_frame() if is_series else data
        if name in _INLINE and not self.arguments.get("paths"):
            del self.arguments[name]
            name = "paths"
        path = f"{'dataframe' if name == 'paths' else name}.jsonl"
        names = list(map(str, frame.columns))
        rows = zip(*map(_cells, frame.iter_columns()), strict=True)
        pipes[path] = "\n".join(json.dumps(dict(zip(names, row, strict=True))) for row in rows).encode()
        self.arguments[name] = path
        if name == "paths":
            self._main = frame

    def with_rows(self, answer: Answer, report: Report) -> Answer:
        """`rows` has every row of the frame, in its order. One that had no text or failed `where` has nulls."""
        # Under another `split`, an item is no row.
        are_items_rows = self.arguments.get("split") in (None, "auto", "rows")
        if self._main is None or not are_items_rows or not isinstance(report, ItemTableReport):
            return answer
        import narwhals

        frame: Any = self._main
        added = report.added_columns(report.view)
        corpus = report.view.corpus
        positions = [corpus.place(offset)["line"] - 1 for offset in added.offsets.tolist()]
        names = free_names(list(added.columns), list(map(str, frame.columns)))
        for name, cells in added.columns.items():
            column: list[Cell] = [None] * len(frame)
            for position, cell in zip(positions, cells, strict=True):
                column[position] = None if cell == "" else cell
            series = narwhals.new_series(names[name], column, backend=frame.implementation)
            frame = frame.with_columns(series)
        answer["rows"] = frame.to_native()
        return answer


def _as_data(value: object) -> Any:
    """A frame or a series of narwhals, which is imported only where there may be one. None for anything else."""
    if value is None or type(value).__module__.partition(".")[0] in ("builtins", "pathlib", "numpy"):
        return None
    import narwhals

    try:
        data: Any = narwhals.from_native(value, pass_through=True, allow_series=True)
    except narwhals.exceptions.DuplicateError:
        raise InputError("Two columns of the DataFrame have the same name. Rename one.") from None
    if isinstance(data, narwhals.LazyFrame):
        return data.collect()
    return data if isinstance(data, narwhals.DataFrame | narwhals.Series) else None


def _cells(series: Any) -> list[str]:
    from .readers.tables.nested import words_of
    from .readers.tables.sheets import value_text

    cells: list[str] = []
    for value, is_null in zip(series.to_list(), series.is_null().to_list(), strict=True):
        is_missing = is_null or (isinstance(value, float) and math.isnan(value))
        cells.append("" if is_missing else words_of(value) if isinstance(value, list | dict) else value_text(value))
    return cells
