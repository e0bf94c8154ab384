"""The result files that an answer names. Each is written when it is first needed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..wording import well_formed
from .detail import WHOLE
from .encoding import json_line
from .files import store_result
from .report import Report


@dataclass
class Attached:
    """The names by which the caller gets at an answer's files, and what to say of them."""

    full_result: str | None = None
    table: str | None = None
    html: str | None = None
    notes: list[str] = field(default_factory=list[str])


@dataclass(frozen=True)
class _Written:
    """The outcome of writing one file. Without a path, there was nothing to write, or the notes say what failed."""

    path: Path | None
    notes: list[str]


class Attachments:
    """The files of one report."""

    def __init__(self, report: Report, cache_dir: Path, publish: Callable[[Path], str]) -> None:
        self._report = report
        self._cache_dir = cache_dir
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
        return attached

    def _attach(self, name: str, write: Callable[[], _Written], notes: list[str]) -> str | None:
        written = self._written.get(name)
        # A file may have been pruned since an earlier page named it.
        if written is None or (written.path and not written.path.exists()):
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
        if self._report.written_table:
            return _Written(self._report.written_table, [])
        notes: list[str] = []
        lines = self._report.table(notes)
        if lines is None:
            return _Written(None, [])
        return self._store("table", lines, ".csv", notes)

    def _write_html(self, html: Callable[[], Iterable[str]]) -> _Written:
        return self._store("html", html(), ".html", [])

    def _store(self, name: str, lines: Iterable[str], ending: str, notes: list[str]) -> _Written:
        outcome = store_result(self._cache_dir, lines, ending)
        if isinstance(outcome, OSError):
            return _Written(None, [f"No {name} could be written ({outcome.strerror}); page, or raise max_chars."])
        return _Written(outcome, notes)
