"""The last step of a call with `html`: from its report to the result page."""

from functools import partial

import anyio

from ..answers.changes import Changed
from ..answers.comparison import Compared
from ..answers.groups import Groups
from ..answers.labels import Labelled
from ..answers.matches import Matched
from ..answers.page.about import about_of
from ..answers.page.data import Content, Rerun
from ..answers.page.groups import groups_content
from ..answers.page.labels import labels_content
from ..answers.page.maps import MapInput
from ..answers.page.pairs import pairs_content
from ..answers.page.writer import page_text
from ..answers.report import Report
from ..answers.sample import Sampled
from ..files.file import File
from .arguments import PageArguments
from .call import ToolCall
from .classify import ClassifyArguments
from .cluster import ClusterArguments
from .command import COMMANDS
from .rerun import plan_rerun

_ANSWER_SECONDS = 1.0
_ANSWERED_ITEMS_A_SECOND = 20_000
"""How fast the answer and its other files are written at least. So much time is kept back for them."""
_LONG_WORK_ITEMS = 1_000_000
"""A map takes seconds even for a few thousand items, so it never runs among the short work."""


async def add_page(call: ToolCall, tool: str, arguments: PageArguments, report: Report) -> None:
    """Give the report its page, or else say in a note how to get one."""
    subject = report.labelled if isinstance(report, Sampled) else report
    if not isinstance(subject, Groups | Labelled | Matched | Compared | Changed):
        call.notes.append("There is no page, since there is no result to show yet.")
        return
    if subject.written_table:
        call.notes.append("There is no page of tables this large. Narrow them with `where` to get one.")
        return
    reserve = _ANSWER_SECONDS + len(report.corpus) / _ANSWERED_ITEMS_A_SECOND
    with anyio.move_on_after(call.seconds_left - reserve):
        rerun = None
        if isinstance(arguments, ClassifyArguments):
            rerun = await plan_rerun(call, arguments, report.corpus)
        page_notes: list[str] = []
        text = await call.in_thread(
            partial(_write, call, arguments, subject, rerun, page_notes), items=_LONG_WORK_ITEMS
        )
        call.notes += page_notes
        report.html = lambda: [text]
        return
    call.notes.append(
        "No time was left for the page. Make the same call again, which need not embed again, "
        f"or run `local-semantics {COMMANDS[tool]}` with --html page.html, which has no limit."
    )


def _write(
    call: ToolCall,
    arguments: PageArguments,
    report: Groups | Labelled | Matched | Compared | Changed,
    rerun: Rerun | None,
    page_notes: list[str],
) -> str:
    content: Content
    if isinstance(report, Groups):
        content = groups_content(report, _map_input(call, arguments, page_notes))
    elif isinstance(report, Labelled):
        assert rerun, "classify_texts has one"
        content = labels_content(report, rerun, _map_input(call, arguments, page_notes))
    else:
        content = pairs_content(report, page_notes, call.checkpoint)
    about = about_of(_files_of(report), call.model_name, call.notes + page_notes, complete=report.complete)
    return page_text(about, content)


def _map_input(call: ToolCall, arguments: PageArguments, page_notes: list[str]) -> MapInput:
    assert isinstance(arguments, ClusterArguments | ClassifyArguments)
    assert call.item_vectors is not None, "the report was made from them"
    return MapInput(call.item_vectors, arguments.by, call.checkpoint, page_notes)


def _files_of(report: Report) -> list[File]:
    files = list(report.corpus.files)
    if isinstance(report, Matched):
        files += report.other.corpus.files
    if isinstance(report, Changed):
        files += report.old_view.corpus.files
    return files
