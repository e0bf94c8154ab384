"""Write a report out as an answer, at one detail and for one stretch of its main list."""

import bisect
from typing import NamedTuple

from ..wording import excerpt, well_formed
from .attachments import Attachments
from .detail import Detail
from .encoding import size_of, text_form
from .report import Report
from .types.common import Answer, Body


class Draft(NamedTuple):
    """An answer that may be sent, and how many entries of the main list it has."""

    answer: Answer
    entries: int


class Drafter:
    """Writes the answers that begin at one offset."""

    def __init__(self, report: Report, notes: list[str], attachments: Attachments, offset: int) -> None:
        self.note_limit: int | None = None
        """The most characters of the tool's notes."""
        self._report = report
        self._notes = list(notes)
        self._attachments = attachments
        self._start = min(offset, report.length)
        if offset and offset >= report.length:
            self._notes.append(f"`offset` is past the end: the list's length is {report.length:,}.{report.for_more}")

    def to_the_end(self, detail: Detail) -> Answer:
        return self._answer(detail, self._report.length)

    def one_entry(self, detail: Detail) -> Answer:
        return self._answer(detail, min(self._start + 1, self._report.length))

    def unpaged(self, detail: Detail, max_size: int) -> Answer | None:
        """The answer with all the rest of the list, if that fits."""
        if not self._report.is_slight and self._reach(detail, max_size) < self._report.length:
            return None
        answer = self.to_the_end(detail)
        if size_of(answer) > max_size:
            return None
        return answer

    def longest_page(self, detail: Detail, max_size: int) -> Draft | None:
        """The answer with as many entries as fit. None if none does."""
        # The last page needs no word of a next one, so it may fit where a shorter one does not.
        unpaged = self.unpaged(detail, max_size)
        if unpaged:
            return Draft(unpaged, self._report.length - self._start)

        def size_up_to(end: int) -> int:
            return size_of(self._answer(detail, end))

        ends = range(self._start + 1, self._reach(detail, max_size) + 1)
        entries = bisect.bisect(ends, max_size, key=size_up_to)
        if not entries:
            return None
        return Draft(self._answer(detail, self._start + entries), entries)

    def _reach(self, detail: Detail, max_size: int) -> int:
        """Where the entries alone fill the answer, so that no longer page need be built."""
        used = 0
        for n in range(self._start, self._report.length):
            used += size_of(self._report.entry(n, detail))
            if used > max_size:
                return n
        return self._report.length

    def _answer(self, detail: Detail, end: int) -> Answer:
        report = self._report
        is_cut = detail.chars is not None and not report.view.brief
        body = report.body(range(self._start, end), detail)
        attached = self._attachments.for_answer(is_cut=is_cut)

        notes = [*self._notes, *attached.notes, *report.remarks(detail)]
        if self.note_limit and notes:
            notes = [excerpt(" ".join(notes), self.note_limit)]
        if is_cut and _has_cut_text(body):
            notes.append('Texts that end in "…" are cut.')
        if end < report.length:
            notes.append(
                f"This is {end - self._start:,} of {report.length:,} entries; call with offset={end} for more."
            )
        if attached.full_result:
            notes.append("full_result has every entry whole.")

        answer: Answer = {**body, "total": len(report.corpus), "complete": report.complete}
        if report.model:
            answer["model"] = report.model
        if notes:
            answer["note"] = well_formed(" ".join(notes))
        if end < report.length:
            answer["next_offset"] = end
        if attached.full_result:
            answer["full_result"] = attached.full_result
        # The smallest answers have no room for a table that nobody asked for.
        if attached.table and (report.view.brief or not detail.is_bare):
            answer["table"] = attached.table
        if attached.html:
            answer["html"] = attached.html
        return answer


def _has_cut_text(body: Body) -> bool:
    return '…"' in text_form(body)
