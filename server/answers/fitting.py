"""The answers of one report: whole, or fitted to a size by shortening texts, then inner lists, then paging."""

import bisect
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from ...errors import InputError
from ..text.terminal import printable
from ..text.wording import excerpt, well_formed
from .answer import Answer, Body, as_json, size_of
from .attachments import Attached, Attachments
from .detail import WHOLE, Detail, last_resorts, room_for_a_page, shorter_inner_lists, shorter_texts
from .report import Report
from .result_files import ResultFiles

_USEFUL_PAGE = 3
_JSON_PER_TEXT = 3
"""An entry is at most about so many times as long in JSON as in the text form."""
_LONGEST_NOTE_SHARE = 0.25
_FILE_TITLES = {"full_result": "full_result", "table": "Table", "html": "Page", "xlsx": "Workbook"}


Form = Literal["json", "text"]


def text_lines(report: Report, answer: Answer) -> Iterator[str]:
    """An answer as lines to read, but for its note."""
    yield from report.as_text(answer)
    for name, title in _FILE_TITLES.items():
        if name in answer:
            yield f"{title}: {printable(answer.get(name, ''))}"


def as_text(report: Report, answer: Answer) -> str:
    """An answer as one block of plain text."""
    lines = list(text_lines(report, answer))
    if not answer["complete"]:
        lines.append("This is not complete.")
    if "note" in answer:
        lines.append(f"Note: {printable(answer['note'])}")
    return well_formed("\n".join(lines).strip("\n"))


class Page(NamedTuple):
    """An answer that may be sent, and how many entries of the main list it has."""

    answer: Answer
    entries: int


class AnswerWriter:
    """Writes the answers that begin at one offset."""

    def __init__(
        self, report: Report, notes: list[str], attachments: Attachments | None, offset: int, form: Form = "json"
    ) -> None:
        self._form = form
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

    def size_of(self, answer: Answer) -> int:
        """In bytes, in the form that the caller gets."""
        return size_of(answer) if self._form == "json" else len(as_text(self._report, answer).encode())

    def one_entry(self, detail: Detail) -> Answer:
        return self._answer(detail, min(self._start + 1, self._report.length))

    def unpaged(self, detail: Detail, max_size: int) -> Answer | None:
        """The answer with all the rest of the list, if that fits."""
        if not self._report.is_slight and self._reach(detail, max_size) < self._report.length:
            return None
        answer = self.to_the_end(detail)
        if self.size_of(answer) > max_size:
            return None
        return answer

    def longest_page(self, detail: Detail, max_size: int) -> Page | None:
        """The answer with as many entries as fit. None if none does."""
        # The last page needs no word of a next one, so it may fit where a shorter one does not.
        unpaged = self.unpaged(detail, max_size)
        if unpaged:
            return Page(unpaged, self._report.length - self._start)

        def size_up_to(end: int) -> int:
            return self.size_of(self._answer(detail, end))

        ends = range(self._start + 1, self._reach(detail, max_size) + 1)
        entries = bisect.bisect(ends, max_size, key=size_up_to)
        if not entries:
            return None
        return Page(self._answer(detail, self._start + entries), entries)

    def _reach(self, detail: Detail, max_size: int) -> int:
        """Where the entries alone fill the answer, so that no longer page need be built."""
        used = 0
        if self._form == "text":
            max_size *= _JSON_PER_TEXT
        for n in range(self._start, self._report.length):
            used += size_of(self._report.entry(n, detail))
            if used > max_size:
                return n
        return self._report.length

    def _answer(self, detail: Detail, end: int) -> Answer:
        report = self._report
        is_cut = detail.chars is not None and not report.view.brief
        body = report.body(range(self._start, end), detail)
        attached = self._attachments.for_answer(is_cut=is_cut) if self._attachments else Attached()

        notes = [*self._notes, *attached.notes, *report.notes(detail)]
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

        answer: Answer = {**body, "total": report.total, "complete": report.complete}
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
        if attached.xlsx:
            answer["xlsx"] = attached.xlsx
        return answer


def _has_cut_text(body: Body) -> bool:
    return '…"' in as_json(body)


class Answers:
    """The answers that one report can give. Its files are written once, for all of its pages."""

    def __init__(
        self, report: Report, notes: list[str], files: ResultFiles, publish: Callable[[Path], str] = str
    ) -> None:
        self.report = report
        self.notes = notes
        self._attachments = Attachments(report, files, publish)

    def whole(self, offset: int) -> Answer:
        """The answer with no limit on its size."""
        return self._writer(offset).to_the_end(self._fullest_detail())

    def without_files(self, offset: int) -> Answer:
        """The same, for a form that has no place for the name of a file."""
        return AnswerWriter(self.report, self.notes, None, offset).to_the_end(self._fullest_detail())

    def fitted(self, offset: int, max_chars: int, form: Form = "json", *, is_chosen: bool) -> Answer:
        """The fullest answer within `max_chars`. `is_chosen` says that the caller set it, and so wants it used."""
        writer = self._writer(offset, form)
        if not self.report.view.brief:
            return writer.unpaged(WHOLE, max_chars) or self._shortened(writer, self._steps()[1:], max_chars)
        steps = self._steps()
        aim = max_chars if is_chosen else min(max_chars, self.report.brief_bytes)
        shortest = replace(steps[-1], highlights=1)
        return self._within_aim(writer, steps, aim) or self._shortened(writer, [shortest], max_chars)

    def _writer(self, offset: int, form: Form = "json") -> AnswerWriter:
        return AnswerWriter(self.report, self.notes, self._attachments, offset, form)

    def _fullest_detail(self) -> Detail:
        if self.report.view.brief:
            return Detail(self.report.brief_chars)
        return WHOLE

    def _steps(self) -> list[Detail]:
        """The details at which to try the whole list, fullest first."""
        fullest = self._fullest_detail()
        steps = shorter_texts(fullest)
        if not self.report.view.brief:
            steps[1:1] = self.report.fuller_steps()
        if self.report.has_matrix:
            steps += shorter_texts(replace(fullest, has_matrix=False))
        if self.report.length:
            steps += shorter_inner_lists()
        return steps

    def _within_aim(self, writer: AnswerWriter, steps: list[Detail], aim: int) -> Answer | None:
        """A brief answer of the size that it aims at, unless that would make it useless."""
        unpaged = _first_unpaged(writer, steps, aim)
        if unpaged or self.report.for_more:
            # A caller who chose the list's length wants all of it.
            return unpaged
        page = _best_page(writer, room_for_a_page(), aim)
        if page and _is_useful(page):
            return page.answer
        return None

    def _shortened(self, writer: AnswerWriter, steps: list[Detail], max_size: int) -> Answer:
        page_steps = room_for_a_page() + last_resorts()
        for note_limit in (None, int(max_size * _LONGEST_NOTE_SHARE)):
            writer.note_limit = note_limit
            unpaged = _first_unpaged(writer, steps, max_size)
            if unpaged:
                return unpaged
            page = _best_page(writer, page_steps, max_size)
            if page:
                return page.answer
        least = writer.size_of(writer.one_entry(page_steps[-1]))
        # The note may take a quarter of the larger size too.
        enough = least * 4 // 3 + 50
        raise InputError(f"`max_chars` is too small for even one entry. Give more, such as {enough}.")


def _first_unpaged(writer: AnswerWriter, steps: list[Detail], max_size: int) -> Answer | None:
    for detail in steps:
        answer = writer.unpaged(detail, max_size)
        if answer:
            return answer
    return None


def _best_page(writer: AnswerWriter, steps: list[Detail], max_size: int) -> Page | None:
    """The first page that is useful, or else the longest."""
    longest = None
    for detail in steps:
        page = writer.longest_page(detail, max_size)
        if page is None:
            continue
        if _is_useful(page):
            return page
        if longest is None or page.entries > longest.entries:
            longest = page
    return longest


def _is_useful(page: Page) -> bool:
    return page.entries >= _USEFUL_PAGE or "next_offset" not in page.answer
