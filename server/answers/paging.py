"""Make an answer fit: shorten texts first, then page, and say what was left out."""

import bisect
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..semantics.vectors import Checkpoint
from ..wording import excerpt, well_formed
from .files import store_result
from .report import WHOLE, Detail, Report

_USEFUL_PAGE = 3
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


def text_form(answer: Any) -> str:
    return well_formed(_encode(answer))


def whole_answer(draft: Report, notes: list[str], offset: int) -> dict[str, Any]:
    return _Fitting(draft, notes, offset, 0).answer(WHOLE, draft.length)


def fitted_answer(
    draft: Report, notes: list[str], offset: int, max_chars: int, cache_dir: Path, checkpoint: Checkpoint
) -> dict[str, Any]:
    fitting = _Fitting(draft, notes, offset, max_chars)
    if whole := fitting.attempt(WHOLE):
        return whole
    # A matrix is no part of the main list: if it alone must go, the answer needs no file.
    if not any(fitting.attempt(detail) for detail in draft.briefer if detail.matrix) and (
        whole := fitting.attempt(replace(WHOLE, matrix=False))
    ):
        return whole

    def lines() -> Iterator[str]:
        for n in range(draft.length):
            checkpoint()
            yield text_form(draft.entry(n, WHOLE))

    fitting.full_result = store_result(cache_dir, lines())
    return fitting.shortened()


class _Fitting:
    def __init__(self, draft: Report, notes: list[str], offset: int, max_chars: int) -> None:
        self.full_result: Path | OSError | None = None
        self._draft = draft
        self._notes = notes
        self._start = min(offset, draft.length)
        self._max_size = max_chars
        self._note_limit: int | None = None
        if offset and offset >= draft.length:
            self._notes = [*notes, f"`offset` is past the end: the list's length is {draft.length:,}.{draft.for_more}"]

    def attempt(self, detail: Detail) -> dict[str, Any] | None:
        """The answer with the whole rest of the list, if that fits."""
        if not self._draft.is_slight and self._reach(detail) < self._draft.length:
            return None
        answer = self.answer(detail, self._draft.length)
        return answer if _size(answer) <= self._max_size else None

    def shortened(self) -> dict[str, Any]:
        draft = self._draft
        for self._note_limit in (None, self._max_size // 4):  # noqa: B020
            for detail in draft.briefer:
                if answer := self.attempt(detail):
                    return answer
            pages: list[dict[str, Any]] = []
            for page in filter(None, map(self._page, draft.paged)):
                if len(page[draft.main]) >= _USEFUL_PAGE or "next_offset" not in page:
                    return page
                pages.append(page)
            if pages:
                return max(pages, key=lambda page: len(page[draft.main]))
        least = _size(self.answer(draft.paged[-1], min(self._start + 1, draft.length)))
        raise InputError(f"`max_chars` is too small for even one entry. Give more, such as {least * 4 // 3 + 50}.")

    def answer(self, detail: Detail, end: int) -> dict[str, Any]:
        draft = self._draft
        answer = draft.body(range(self._start, end), detail)
        notes = [*self._notes, *draft.remarks(detail)]
        if self._note_limit and notes:
            notes = [excerpt(" ".join(notes), self._note_limit)]
        if self.full_result:
            notes.append(self._what_is_left_out(answer, end))
        answer |= {"total": len(draft.corpus.items), "complete": draft.complete}
        answer |= {"note": well_formed(" ".join(notes))} if notes else {}
        answer |= {"next_offset": end} if end < draft.length else {}
        return answer | (
            {"full_result": well_formed(str(self.full_result))} if isinstance(self.full_result, Path) else {}
        )

    def _what_is_left_out(self, body: dict[str, Any], end: int) -> str:
        length = self._draft.length
        parts = ['Texts that end in "…" are cut.'] if '…"' in _encode(body) else []
        if end < length:
            parts.append(f"This is {end - self._start:,} of {length:,} entries; call with offset={end} for more.")
        if isinstance(self.full_result, OSError):
            parts.append(f"No full_result could be written ({self.full_result.strerror}); page, or raise max_chars.")
        else:
            parts.append("full_result has every entry whole.")
        return " ".join(parts)

    def _page(self, detail: Detail) -> dict[str, Any] | None:
        ends = range(self._start + 1, self._reach(detail) + 1)
        fitting = bisect.bisect(ends, False, key=lambda end: _size(self.answer(detail, end)) > self._max_size)
        return self.answer(detail, ends[fitting - 1]) if fitting else None

    def _reach(self, detail: Detail) -> int:
        """Where the entries alone fill the answer, so that no longer page need be built."""
        used = 0
        for n in range(self._start, self._draft.length):
            used += _size(self._draft.entry(n, detail))
            if used > self._max_size:
                return n
        return self._draft.length


def _size(value: Any) -> int:
    """In bytes, which hosts count, and which are never fewer than characters."""
    text = text_form(value)
    return len(text) if text.isascii() else len(text.encode())
