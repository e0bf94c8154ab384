"""Print an answer as text, CSV, JSON or JSON Lines."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from ...answers.encoding import text_form
from ...answers.paging import Answers
from ...answers.report import Report
from ...answers.types.common import Answer
from ..job_options import as_options
from ..terminal import escaped_json, printable, set_output, without_controls
from . import classify, cluster, compare, search

_CSV_LINE_END = "\r\n"


class _Printer(Protocol):
    """One tool's file in this folder. `answer` has that tool's type."""

    def as_text(self, answer: Any, report: Report) -> Iterator[str]: ...

    def as_csv(self, answer: Any, report: Report, notes: list[str]) -> Iterator[str]: ...


_PRINTERS: dict[str, _Printer] = {"search": search, "compare": compare, "cluster": cluster, "classify": classify}


def print_answer(command: str, form: str, answers: Answers, answer: Answer) -> None:
    """The answer goes to standard output. Its note goes to standard error, unless the form has a place for it."""
    set_output(form)
    report = answers.report
    streamed = report.streamed_entries()
    if form == "json" and streamed:
        _print_json_with_list(answer, report.main, streamed)
        return
    if form == "json":
        _print_json([answer])
        return
    if form == "jsonl":
        _print_json(streamed or answer.get(report.main, [answer]))
    elif form == "csv" and report.written_table:
        with report.written_table.open(encoding="utf-8", newline=_CSV_LINE_END) as table:
            _print_csv(table)
    elif form == "csv":
        _print_csv(_PRINTERS[command].as_csv(answer, report, answers.notes))
    else:
        _print_text(_PRINTERS[command].as_text(answer, report), answer)
    sys.stdout.flush()
    if answers.notes:
        note = as_options(" ".join(answers.notes), command)
        print(f"note: {printable(note)}", file=sys.stderr)


def _print_json(values: Iterable[object]) -> None:
    for value in values:
        print(escaped_json(text_form(value)))


def _print_json_with_list(answer: Answer, name: str, entries: Iterable[object]) -> None:
    """The answer with one more list, which is never in memory."""
    sys.stdout.write(escaped_json(text_form(answer)).removesuffix("}") + f',"{name}":[')
    separator = ""
    for entry in entries:
        sys.stdout.write(separator + escaped_json(text_form(entry)))
        separator = ","
    print("]}")


def _print_csv(lines: Iterable[str]) -> None:
    for line in lines:
        cells = line.removesuffix(_CSV_LINE_END)
        sys.stdout.write(without_controls(cells) + _CSV_LINE_END)


def _print_text(lines: Iterable[str], answer: Answer) -> None:
    for line in lines:
        print(line)
    if "table" in answer:
        print(f"Table: {printable(answer['table'])}")
    if "html" in answer:
        print(f"Page: {printable(answer['html'])}")
