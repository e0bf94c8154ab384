"""The last step of a call with `html`: from its report to the result page."""

from collections.abc import Callable
from functools import partial

import anyio
import numpy as np

from ..answers.changes import Changed
from ..answers.comparison import Compared
from ..answers.groups import Groups
from ..answers.labels import Labelled
from ..answers.matches import Matched
from ..answers.page.about import about_of
from ..answers.page.data import Content
from ..answers.page.groups import groups_content
from ..answers.page.labels import labels_content
from ..answers.page.maps import MapInput, Totals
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

_Shown = Groups | Labelled | Matched | Compared | Changed


async def add_page(call: ToolCall, tool: str, arguments: PageArguments, report: Report) -> None:
    """Give the report its page, or else say in a note how to get one."""
    if report.html:
        # A streamed job has made one of its sample.
        return
    if report.written_table:
        call.notes.append("There is no page for pairs of tables this large. Narrow them with `where` to get one.")
        return
    subject = report.labelled if isinstance(report, Sampled) else report
    if not isinstance(subject, _Shown):
        call.notes.append("There is no page, since there is no result to show yet.")
        return
    reserve = _ANSWER_SECONDS + len(report.corpus) / _ANSWERED_ITEMS_A_SECOND
    with anyio.move_on_after(call.seconds_left - reserve):
        report.html = await make_page(call, arguments, subject, call.item_vectors)
        return
    call.notes.append(
        "No time was left for the page. Make the same call again, which need not embed again, "
        f"or run `local-semantics {COMMANDS[tool]}` with --html page.html, which has no limit."
    )


async def make_page(
    call: ToolCall,
    arguments: PageArguments,
    report: _Shown,
    vectors: np.ndarray | None,
    totals: Totals | None = None,
) -> Callable[[], list[str]]:
    """What gives the page's text. A map needs the items' `vectors`, and `totals` if the report is of a sample."""
    page_notes: list[str] = []
    build: Callable[[], Content]
    if isinstance(report, Groups):
        assert isinstance(arguments, ClusterArguments) and vectors is not None
        given = MapInput(vectors, arguments.by, call.checkpoint, page_notes, totals)
        build = partial(groups_content, report, given)
    elif isinstance(report, Labelled):
        assert isinstance(arguments, ClassifyArguments) and vectors is not None
        given = MapInput(vectors, arguments.by, call.checkpoint, page_notes, totals)
        rerun = await plan_rerun(call, arguments, report.corpus, page_notes)
        build = partial(labels_content, report, rerun, given)
    else:
        build = partial(pairs_content, report, page_notes, call.checkpoint)

    def write() -> str:
        content = build()
        about = about_of(_files_of(report), call.model_name, call.notes + page_notes, complete=report.complete)
        return page_text(about, content)

    text = await call.in_thread(write, items=_LONG_WORK_ITEMS)
    call.notes += page_notes
    return lambda: [text]


def _files_of(report: Report) -> list[File]:
    files = list(report.corpus.files)
    if isinstance(report, Matched):
        files += report.other.corpus.files
    if isinstance(report, Changed):
        files += report.old_view.corpus.files
    return files
