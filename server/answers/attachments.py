"""The result files that an answer names. Each is written when it is first needed."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...errors import SemanticsError
from ..text.wording import well_formed
from .answer import json_line
from .detail import WHOLE
from .report import Report
from .result_files import ResultFiles


@dataclass
class Attached:
    """The names by which the caller gets at an answer's files, and what to say of them."""

    full_result: str | None = None
    table: str | None = None
    html: str | None = None
    xlsx: str | None = None
    notes: list[str] = field(default_factory=list[str])


@dataclass(frozen=True)
class _Written:
    """The outcome of writing one file. Without a path, there was nothing to write, or the notes say what failed."""

    path: Path | None
    notes: list[str]


class Attachments:
    """The files of one report."""

    def __init__(self, report: Report, files: ResultFiles, publish: Callable[[Path], str]) -> None:
        self._report = report
        self._files = files
        self._publish = publish
        self._written: dict[str, _Written] = {}

    def for_answer(self, *, is_cut: bool) -> Attached:
        """The files of an answer. One that is cut names all that it has no room for."""
        attached = Attached()
        if is_cut:
            attached.full_result = self._attach("full_result", self._write_full_result, attached.notes)
        if is_cut or self._report.view.brief or self._report.has_table:
            attached.table = self._attach("table", self._write_table, attached.notes)
        if self._report.html:
            attached.html = self._attach("html", partial(self._write_html, self._report.html), attached.notes)
        if self._report.has_workbook:
            attached.xlsx = self._attach("xlsx", self._write_workbook, attached.notes)
        return attached

    def _attach(self, name: str, write: Callable[[], _Written], notes: list[str]) -> str | None:
        written = self._written.get(name)
        if written is None or (written.path and not _renewed(written.path)):
            written = write()
            self._written[name] = written
        notes += written.notes
        if written.path is None:
            return None
        return well_formed(self._publish(written.path))

    def _write_full_result(self) -> _Written:
        entries = (self._report.entry(n, WHOLE) for n in range(self._report.length))
        return self._store("full_result", map(json_line, entries), ".jsonl", [])

    def _write_table(self) -> _Written:
        notes: list[str] = []
        lines = self._report.table(notes)
        if lines is None:
            return _Written(None, [])
        return self._store("table", lines, ".csv", notes)

    def _write_workbook(self) -> _Written:
        from .workbook import workbook_bytes

        lines = self._report.table([])
        if lines is None:
            return _Written(None, ["There is no workbook, since this answer has no table."])
        notes: list[str] = []
        return self._store("xlsx", workbook_bytes(lines, self._report.count_rows(), notes), ".xlsx", notes)

    def _write_html(self, html: str) -> _Written:
        return self._store("html", [html], ".html", [])

    def _store(self, name: str, lines: Iterable[str] | bytes, ending: str, notes: list[str]) -> _Written:
        try:
            return _Written(self._files.store(lines, ending), notes)
        except OSError as error:
            failure = f"No {name} could be written ({error.strerror})."
        if self._report.view.source.is_large:
            raise SemanticsError(f"{failure} Make room and run the job again: it goes on from where it was.")
        return _Written(None, [f"{failure} Page, or raise max_chars."])


def _renewed(path: Path) -> bool:
    """Begin a file's time again, since another answer names it. False if it is gone."""
    try:
        os.utime(path)
    except OSError:
        return False
    return True
