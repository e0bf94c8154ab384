"""Run one of the four tools to its end, and print all of its answer."""

import argparse
import io
import os
import sys
from functools import partial

import anyio

from ...errors import InputError
from ..answers.paging import text_form, whole_answer
from ..answers.report import Report
from ..context import Call, Progress, alongside
from ..mcp.serve import until_signalled
from ..runtime import open_runtime
from ..settings import Settings
from ..sources.roots import Roots
from ..tools.arguments import Arguments
from .parser import JOBS, as_options
from .readable import readable_lines
from .spreadsheet import write_csv
from .terminal import escaped_json, printable


def run(settings: Settings, options: argparse.Namespace) -> int:
    sent = {name: value for name, value in vars(options).items() if name not in ("command", "format")}
    outcome: list[tuple[Report, Arguments, list[str]]] = []

    async def work() -> None:
        async with open_runtime(settings) as runtime:
            call = Call(runtime, Roots((os.path.realpath(os.getcwd()),), confined=False))
            draft = partial(JOBS[options.command].draft, call, sent)
            outcome.append((*await alongside(draft, partial(_show_progress, call.progress)), call.notes))

    try:
        if signal := anyio.run(until_signalled, work):
            return 128 + signal
    except InputError as error:
        raise InputError(as_options(str(error), options.command)) from None
    _print(options, *outcome[0])
    return 0


def _print(options: argparse.Namespace, draft: Report, arguments: Arguments, notes: list[str]) -> None:
    answer = whole_answer(draft, notes, arguments.offset)
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if options.format == "text" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="replace", newline="" if options.format == "csv" else None)
    if options.format == "json":
        print(escaped_json(text_form(answer)))
        return
    if options.format == "jsonl":
        sys.stdout.writelines(escaped_json(text_form(entry)) + "\n" for entry in answer[draft.main])
    elif options.format == "csv":
        write_csv(options.command, answer, draft.corpus, arguments)
    else:
        sys.stdout.writelines(line + "\n" for line in readable_lines(options.command, answer, draft.corpus))
    sys.stdout.flush()
    if notes:
        print(f"note: {printable(as_options(' '.join(notes), options.command))}", file=sys.stderr)


async def _show_progress(progress: Progress) -> None:
    if not sys.stderr.isatty():
        return
    await anyio.sleep(0.5)
    from tqdm import tqdm

    with tqdm(unit=" texts", leave=False, mininterval=0, miniters=0, smoothing=0.05) as bar:
        while True:
            bar.total = progress.total or None
            bar.set_description(progress.stage, refresh=False)
            bar.update(progress.done - bar.n)
            await anyio.sleep(0.2)
