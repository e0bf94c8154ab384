"""Run one of the four tools to its end, and print all of its answer."""

import argparse
import sys
from functools import partial

import anyio

from ...errors import InputError
from ..answers.paging import Answers
from ..answers.types.common import Answer
from ..api import AsyncSemantics
from ..call import Progress
from ..tasks import companions, until_signalled
from ..wording import well_formed
from .job_options import JOBS, as_options, tool_arguments
from .page_file import checked_page_path, write_page
from .printing.formats import print_answer

_EXIT_BY_SIGNAL = 128
_QUIET_SECONDS = 0.5
_REFRESH_SECONDS = 0.2


def run(options: argparse.Namespace) -> int:
    outcomes: list[tuple[Answers, Answer]] = []

    async def work() -> None:
        outcomes.append(await _call_tool(options))

    try:
        signal = anyio.run(until_signalled, work)
    except InputError as error:
        raise InputError(as_options(str(error), options.command)) from None
    if signal:
        return _EXIT_BY_SIGNAL + signal
    answers, answer = outcomes[0]
    print_answer(options.command, options.format, answers, answer)
    return 0


async def _call_tool(options: argparse.Namespace) -> tuple[Answers, Answer]:
    sent = tool_arguments(options)
    page_path = None
    if options.page_path is not None:
        page_path = checked_page_path(options.page_path)
    async with AsyncSemantics() as semantics, semantics.call() as call, companions() as group:
        group.start_soon(_show_progress, call.progress)
        answers, arguments = await semantics.answers(call, JOBS[options.command], sent)
        page = answers.report.html
        # The page goes to the user's path, and not among the result files too.
        answers.report.html = None
        answer = await call.in_thread(partial(answers.whole, arguments.offset))
    if page_path and page:
        write_page(page_path, page())
        answer["html"] = well_formed(str(page_path))
    return answers, answer


async def _show_progress(progress: Progress) -> None:
    if not sys.stderr.isatty():
        return
    await anyio.sleep(_QUIET_SECONDS)
    from tqdm import tqdm

    with tqdm(unit=" texts", leave=False, mininterval=0, miniters=0, smoothing=0.05) as bar:
        while True:
            bar.total = progress.total or None
            bar.set_description(progress.stage, refresh=False)
            bar.update(progress.done - bar.n)
            await anyio.sleep(_REFRESH_SECONDS)
