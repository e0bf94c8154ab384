"""Run one of the four tools to its end, and print all of its answer."""

import argparse
import sys
from collections.abc import Iterator
from functools import partial

import anyio

from ...errors import InputError
from ..answers.paging import Answers, text_form
from ..answers.report import Record, Report
from ..answers.table import csv_lines, item_record, table_lines
from ..api import AsyncSemantics
from ..call import Progress
from ..tasks import companions, until_signalled
from .parser import JOBS, as_options
from .readable import readable_lines
from .terminal import escaped_json, printable, set_output, without_controls


def run(options: argparse.Namespace) -> int:
    sent = {name: value for name, value in vars(options).items() if name not in ("command", "format", "module")}
    outcome: list[tuple[Answers, Record]] = []

    async def work() -> None:
        async with AsyncSemantics() as semantics, semantics.call() as call, companions() as group:
            group.start_soon(_show_progress, call.progress)
            answers, arguments = await semantics.answers(call, JOBS[options.command], sent)
            outcome.append((answers, await call.in_thread(partial(answers.whole, arguments.offset))))

    try:
        if signal := anyio.run(until_signalled, work):
            return 128 + signal
    except InputError as error:
        raise InputError(as_options(str(error), options.command)) from None
    _print(options, *outcome[0])
    return 0


def _print(options: argparse.Namespace, answers: Answers, answer: Record) -> None:
    report = answers.report
    set_output(options.format)
    if options.format == "json":
        print(escaped_json(text_form(answer)))
        return
    if options.format == "jsonl":
        sys.stdout.writelines(escaped_json(text_form(entry)) + "\n" for entry in answer.get(report.main, [answer]))
    elif options.format == "csv":
        sys.stdout.writelines(without_controls(line[:-2]) + "\r\n" for line in _csv(report, answer, answers.notes))
    else:
        sys.stdout.writelines(line + "\n" for line in readable_lines(options.command, answer, report))
    sys.stdout.flush()
    if answers.notes:
        print(f"note: {printable(as_options(' '.join(answers.notes), options.command))}", file=sys.stderr)


def _csv(report: Report, answer: Record, notes: list[str]) -> Iterator[str]:
    corpus = report.corpus
    if "duplicates" in answer:
        groups = enumerate(zip(answer["duplicates"], answer["duplicate_details"], strict=True))
        return csv_lines(
            [
                {"group": number, "differs": "; ".join(own["differs"])} | item_record(corpus, n)
                for number, (group, own) in groups
                for n in group
            ]
        )
    if "most_similar" in answer:
        sides = [item_record(corpus, pair["a"], "a") | item_record(corpus, pair["b"], "b") for pair in answer["pairs"]]
        return csv_lines(
            [
                {"score": pair["score"], "differs": "; ".join(pair["differs"])} | own
                for pair, own in zip(answer["pairs"], sides, strict=True)
            ]
        )
    if (added := report.added_columns()) is not None:
        return table_lines(corpus, added, notes)
    return csv_lines(list(map(_flat, answer["result"])))


def _flat(hit: Record) -> Record:
    own = {name: " ".join(value) if name == "also_at" else value for name, value in hit.items() if name != "columns"}
    return own | {f"column_{name}" if name in own else name: value for name, value in hit.get("columns", {}).items()}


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
