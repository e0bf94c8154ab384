"""The last step of a call with `html`: from its report to the HTML page."""

from functools import partial

import anyio

from ..answers.report import HtmlContent, Report
from ..html_page import about_of, page_text
from .arguments import HtmlArguments
from .call import ToolCall

_NOTHING_YET = "There is no page, since there is no result to show yet."
_TOO_LARGE = "There is no page for pairs of tables this large. Narrow them with `where` to get one."
_ANSWER_SECONDS = 1.0
_ANSWERED_ITEMS_A_SECOND = 20_000
"""How fast the answer and its other files are written at least. So much time is kept back for them."""
_LONG_WORK_ITEMS = 1_000_000
"""A map takes seconds even for a few thousand items, so it never runs among the short work."""


async def add_html(call: ToolCall, arguments: HtmlArguments, report: Report) -> None:
    """Give the report its page, or else say in a note how to get one."""
    if report.html_content is None:
        call.notes.append(_TOO_LARGE if call.is_bulk and report.has_table else _NOTHING_YET)
        return
    page_notes: list[str] = []
    write = partial(_page_of, call, arguments.condition, report, report.html_content, page_notes)
    reserve = _ANSWER_SECONDS + report.total / _ANSWERED_ITEMS_A_SECOND
    with anyio.move_on_after(call.seconds_left - reserve):
        report.html = await call.in_thread(write, items=_LONG_WORK_ITEMS)
        call.notes += page_notes
        return
    call.notes.append(
        "No time was left for the page. Make the same call again, which need not embed again, "
        f"or run `local-semantics {arguments.command}` with --html page.html, which has no limit."
    )


def _page_of(call: ToolCall, where: str, report: Report, content_of: HtmlContent, page_notes: list[str]) -> str:
    content = content_of(page_notes)
    model = call.coverage[-1][0] if call.coverage else None
    return page_text(about_of(report.files, model, where, call.notes + page_notes, complete=report.complete), content)
