"""The answers of one report: whole, or fitted to a size by shortening texts, then inner lists, then paging."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from .attachments import Attachments
from .detail import WHOLE, Detail, last_resorts, room_for_a_page, shorter_inner_lists, shorter_texts
from .drafts import Draft, Drafter
from .encoding import size_of, text_form
from .report import Report
from .types.common import Answer

__all__ = ["Answers", "text_form"]

_USEFUL_PAGE = 3
_LONGEST_NOTE_SHARE = 0.25


class Answers:
    """The answers that one report can give. Its files are written once, for all of its pages."""

    def __init__(self, report: Report, notes: list[str], cache_dir: Path, publish: Callable[[Path], str] = str) -> None:
        self.report = report
        self.notes = notes
        self._attachments = Attachments(report, cache_dir, publish)

    def whole(self, offset: int) -> Answer:
        """The answer with no limit on its size."""
        return self._drafter(offset).to_the_end(self._fullest_detail())

    def fitted(self, offset: int, max_chars: int, *, is_chosen: bool) -> Answer:
        """The fullest answer within `max_chars`. `is_chosen` says that the caller set it, and so wants it used."""
        drafter = self._drafter(offset)
        if not self.report.view.brief:
            return drafter.unpaged(WHOLE, max_chars) or self._shortened(drafter, self._steps()[1:], max_chars)
        steps = self._steps()
        aim = max_chars if is_chosen else min(max_chars, self.report.brief_bytes)
        shortest = replace(steps[-1], highlights=1)
        return self._within_aim(drafter, steps, aim) or self._shortened(drafter, [shortest], max_chars)

    def _drafter(self, offset: int) -> Drafter:
        return Drafter(self.report, self.notes, self._attachments, offset)

    def _fullest_detail(self) -> Detail:
        if self.report.view.brief:
            return Detail(self.report.brief_chars)
        return WHOLE

    def _steps(self) -> list[Detail]:
        """The details at which to try the whole list, fullest first."""
        fullest = self._fullest_detail()
        steps = shorter_texts(fullest)
        if self.report.has_matrix:
            steps += shorter_texts(replace(fullest, has_matrix=False))
        if self.report.length:
            steps += shorter_inner_lists()
        return steps

    def _within_aim(self, drafter: Drafter, steps: list[Detail], aim: int) -> Answer | None:
        """A brief answer of the size that it aims at, unless that would make it useless."""
        unpaged = _first_unpaged(drafter, steps, aim)
        if unpaged or self.report.for_more:
            # A caller who chose the list's length wants all of it.
            return unpaged
        page = _best_page(drafter, room_for_a_page(), aim)
        if page and _is_useful(page):
            return page.answer
        return None

    def _shortened(self, drafter: Drafter, steps: list[Detail], max_size: int) -> Answer:
        page_steps = room_for_a_page() + last_resorts()
        for note_limit in (None, int(max_size * _LONGEST_NOTE_SHARE)):
            drafter.note_limit = note_limit
            unpaged = _first_unpaged(drafter, steps, max_size)
            if unpaged:
                return unpaged
            page = _best_page(drafter, page_steps, max_size)
            if page:
                return page.answer
        least = size_of(drafter.one_entry(page_steps[-1]))
        # The note may take a quarter of the larger size too.
        enough = least * 4 // 3 + 50
        raise InputError(f"`max_chars` is too small for even one entry. Give more, such as {enough}.")


def _first_unpaged(drafter: Drafter, steps: list[Detail], max_size: int) -> Answer | None:
    for detail in steps:
        answer = drafter.unpaged(detail, max_size)
        if answer:
            return answer
    return None


def _best_page(drafter: Drafter, steps: list[Detail], max_size: int) -> Draft | None:
    """The first page that is useful, or else the longest."""
    longest = None
    for detail in steps:
        page = drafter.longest_page(detail, max_size)
        if page is None:
            continue
        if _is_useful(page):
            return page
        if longest is None or page.entries > longest.entries:
            longest = page
    return longest


def _is_useful(page: Draft) -> bool:
    return page.entries >= _USEFUL_PAGE or "next_offset" not in page.answer
