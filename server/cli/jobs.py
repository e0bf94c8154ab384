"""Run one of the four tools to its end, and print all of its answer."""

import argparse
import os
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anyio

from ...errors import InputError
from ...workers import atomic_files
from ..answers.answer import Answer
from ..answers.fitting import Answers
from ..api import AsyncSemantics
from ..call import Progress
from ..pipeline.call import ToolCall
from ..tasks import companions, until_signalled
from ..text.wording import well_formed
from .job_options import JOBS, as_options, tool_arguments
from .output import print_answer
from .progress_bar import REFRESH_SECONDS, ProgressBar

_EXIT_BY_SIGNAL = 128

_ENDINGS = (".html", ".htm")
_MARK = b'<meta name="generator" content="local-semantics"'
_HEAD_BYTES = 2000


class Outcome(NamedTuple):
    """What a job has to print, and its result page if it was asked for one."""

    answers: Answers
    answer: Answer
    page: str | None


def run(options: argparse.Namespace) -> int:
    # A streamed job is printed from its files, after its call has ended.
    with ExitStack() as job_files:
        return _run_and_print(options, job_files)


def _run_and_print(options: argparse.Namespace, job_files: ExitStack) -> int:
    outcomes: list[Outcome] = []

    async def work() -> None:
        outcomes.append(await _call_tool(options, job_files))

    signal = anyio.run(until_signalled, work)
    if signal:
        return _EXIT_BY_SIGNAL + signal
    print_answer(options.command, options.format, outcomes[0].answers, outcomes[0].answer)
    return 0


async def _call_tool(options: argparse.Namespace, job_files: ExitStack) -> Outcome:
    if options.format == "xlsx" and sys.stdout.isatty():
        raise InputError("A workbook cannot be shown here. Send it to a file, as in: > result.xlsx")
    page_path = None
    if options.page_path is not None:
        page_path = checked_page_path(options.page_path)
    async with AsyncSemantics() as semantics, semantics.call() as call, companions() as group:
        group.start_soon(_show_progress, call.progress)
        outcome = await answer_of(semantics, call, options)
        job_files.enter_context(call.open_files.pop_all())
    if page_path and outcome.page:
        write_page(page_path, outcome.page)
        outcome.answer["html"] = well_formed(str(page_path))
    return outcome


async def answer_of(semantics: AsyncSemantics, call: ToolCall, options: argparse.Namespace) -> Outcome:
    """Run the job. Its errors name options, not arguments."""
    try:
        answers, arguments = await semantics.answers(call, JOBS[options.command], tool_arguments(options))
        page = answers.report.html
        # The page goes to the user's path, and not among the result files too.
        answers.report.html = None
        write = answers.without_files if options.format in ("csv", "xlsx") else answers.whole
        return Outcome(answers, await call.in_thread(partial(write, arguments.offset)), page)
    except InputError as error:
        raise InputError(as_options(str(error), options.command)) from None


async def _show_progress(progress: Progress) -> None:
    with ProgressBar() as bar:
        while True:
            await anyio.sleep(REFRESH_SECONDS)
            bar.show(progress.stage, progress.done, progress.total)


def checked_page_path(named: str) -> Path:
    """The path, once it is sure that a page may be written there. This is known before the job takes its time."""
    path = Path(os.path.abspath(os.path.expanduser(named)))
    if path.suffix.lower() not in _ENDINGS or path.is_dir():
        raise InputError(f"--html takes the file to write, such as --html page.html, and not {named}.")
    if not path.parent.is_dir():
        raise InputError(f"--html: there is no folder {path.parent}. Make it, or give another path.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"--html: the folder {path.parent} cannot be written to. Give another path.")
    if path.exists() and not _is_a_result_page(path):
        raise InputError(f"--html: {named} exists, and is no result page. Remove it, or give another path.")
    return path


def write_page(path: Path, page: str) -> None:
    """Write it whole or not at all, for its owner only."""
    try:
        with atomic_files.atomic_file(path.parent) as unfinished:
            unfinished.write_bytes(page.encode())
            unfinished.replace(path)
    except OSError as error:
        raise InputError(f"--html: {path} cannot be written ({error.strerror}). Give another path.") from None


def _is_a_result_page(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return not head or _MARK in head
