"""Make an answer fit: shorten texts first, then page, and say what was left out."""

import bisect
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..wording import excerpt, well_formed
from .files import store_result
from .report import WHOLE, Detail, Record, Report
from .table import table_lines

_USEFUL_PAGE = 3
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


def text_form(answer: Any) -> str:
    return well_formed(_encode(answer))


class Answers:
    """The answers that one report can give. Its files are written once, for all of its pages."""

    def __init__(self, report: Report, notes: list[str], cache_dir: Path, publish: Callable[[Path], str] = str) -> None:
        self.report = report
        self.notes = notes
        self._cache_dir = cache_dir
        self._publish = publish
        self._files: dict[str, Path | OSError | None] = {}
        self._table_notes: list[str] = []

    def whole(self, offset: int) -> Record:
        return self._fitting(offset, 0).answer(self.report.summaries[0] if self.report.view.brief else WHOLE)

    def fitted(self, offset: int, max_chars: int, *, is_chosen: bool) -> Record:
        """`is_chosen` says that the caller set `max_chars`, which then holds for a brief answer too."""
        report, fitting = self.report, self._fitting(offset, max_chars)
        if report.view.brief:
            small = self._fitting(offset, max_chars if is_chosen else min(max_chars, report.brief_bytes))
            answer = next(filter(None, map(small.attempt, report.summaries)), None)
            page = None if answer or report.for_more else small.page(report.summaries[-1])
            is_useful = page and len(page.get(report.main, ())) >= _USEFUL_PAGE
            return answer or (
                page if page and is_useful else fitting.shortened(report.summaries[-1:], report.summaries[-1:])
            )
        if whole := fitting.attempt(WHOLE):
            return whole
        # A matrix is no part of the main list: if it alone must go, the answer needs no file.
        if not any(fitting.attempt(detail) for detail in report.briefer if detail.matrix) and (
            whole := fitting.attempt(replace(WHOLE, matrix=False))
        ):
            return whole
        return self._fitting(offset, max_chars, is_cut=True).shortened(report.briefer, report.paged)

    def _fitting(self, offset: int, max_chars: int, *, is_cut: bool = False) -> "_Fitting":
        report, notes, files = self.report, list(self.notes), dict[str, str]()
        if offset and offset >= report.length:
            notes.append(f"`offset` is past the end: the list's length is {report.length:,}.{report.for_more}")
        for name in (*["full_result"] * is_cut, *["table"] * (is_cut or report.view.brief or report.has_table)):
            if isinstance(file := self._file(name), OSError):
                notes.append(f"No {name} could be written ({file.strerror}); page, or raise max_chars.")
            elif file:
                files[name] = well_formed(self._publish(file))
                notes += self._table_notes * (name == "table")
        return _Fitting(report, notes, offset, max_chars, files, is_cut=is_cut)

    def _file(self, name: str) -> Path | OSError | None:
        kept = self._files.get(name)
        if not (isinstance(kept, Path) and kept.exists()):
            if name == "full_result":
                self._files[name] = store_result(self._cache_dir, self._entries(), ".jsonl")
            else:
                added, self._table_notes = self.report.added_columns(), []
                self._files[name] = (
                    None
                    if added is None
                    else store_result(
                        self._cache_dir, table_lines(self.report.corpus, added, self._table_notes), ".csv"
                    )
                )
        return self._files[name]

    def _entries(self) -> Iterator[str]:
        for n in range(self.report.length):
            # JSON allows these raw, but many readers end a line at them.
            line = text_form(self.report.entry(n, WHOLE))
            yield line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n"


class _Fitting:
    def __init__(
        self, report: Report, notes: list[str], offset: int, max_chars: int, files: dict[str, str], *, is_cut: bool
    ) -> None:
        self._report = report
        self._notes = notes
        self._start = min(offset, report.length)
        self._max_size = max_chars
        self._files = files
        self._is_cut = is_cut
        self._note_limit: int | None = None

    def attempt(self, detail: Detail) -> Record | None:
        """The answer with the whole rest of the list, if that fits."""
        if not self._report.is_slight and self._reach(detail) < self._report.length:
            return None
        answer = self.answer(detail)
        return answer if size_of(answer) <= self._max_size else None

    def shortened(self, briefer: tuple[Detail, ...], paged: tuple[Detail, ...]) -> Record:
        report = self._report
        for self._note_limit in (None, self._max_size // 4):  # noqa: B020
            if answer := next(filter(None, map(self.attempt, briefer)), None):
                return answer
            pages: list[Record] = []
            for page in filter(None, map(self.page, paged)):
                if len(page[report.main]) >= _USEFUL_PAGE or "next_offset" not in page:
                    return page
                pages.append(page)
            if pages:
                return max(pages, key=lambda page: len(page[report.main]))
        least = size_of(self.answer(paged[-1], min(self._start + 1, report.length)))
        raise InputError(f"`max_chars` is too small for even one entry. Give more, such as {least * 4 // 3 + 50}.")

    def answer(self, detail: Detail, end: int | None = None) -> Record:
        report = self._report
        end = report.length if end is None else end
        answer = report.body(range(self._start, end), detail)
        notes = [*self._notes, *report.remarks(detail)]
        if self._note_limit and notes:
            notes = [excerpt(" ".join(notes), self._note_limit)]
        if self._is_cut and '…"' in _encode(answer):
            notes.append('Texts that end in "…" are cut.')
        if end < report.length:
            notes.append(
                f"This is {end - self._start:,} of {report.length:,} entries; call with offset={end} for more."
            )
        notes += ["full_result has every entry whole."] * ("full_result" in self._files)
        answer |= {"total": len(report.corpus), "complete": report.complete}
        answer |= {"note": well_formed(" ".join(notes))} if notes else {}
        answer |= {"next_offset": end} if end < report.length else {}
        # The smallest answers have no room for a table that nobody asked for.
        return answer | {name: path for name, path in self._files.items() if detail.described or name != "table"}

    def page(self, detail: Detail) -> Record | None:
        ends = range(self._start + 1, self._reach(detail) + 1)
        fitting = bisect.bisect(ends, False, key=lambda end: size_of(self.answer(detail, end)) > self._max_size)
        return self.answer(detail, ends[fitting - 1]) if fitting else None

    def _reach(self, detail: Detail) -> int:
        """Where the entries alone fill the answer, so that no longer page need be built."""
        used = 0
        for n in range(self._start, self._report.length):
            used += size_of(self._report.entry(n, detail))
            if used > self._max_size:
                return n
        return self._report.length


def size_of(value: Any) -> int:
    """In bytes, which hosts count, and which are never fewer than characters."""
    text = text_form(value)
    return len(text) if text.isascii() else len(text.encode())
