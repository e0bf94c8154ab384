"""Print an answer as text, CSV, a workbook, JSON or JSON Lines."""

import sys
from collections.abc import Iterable

from ..answers.answer import Answer, as_json
from ..answers.fitting import Answers, text_lines
from ..text.terminal import escaped_json, printable, set_output, without_controls
from .job_options import as_options

_CSV_LINE_END = "\r\n"


def print_answer(command: str, form: str, answers: Answers, answer: Answer) -> None:
    """The answer goes to standard output. Its note goes to standard error, unless the form has a place for it."""
    set_output("text" if form == "xlsx" else form)
    report = answers.report
    streamed = report.every_entry() if report.view.lists_every_entry else None
    if form == "json" and streamed:
        _print_json_with_list(answer, report.main, streamed)
        return
    if form == "json":
        _print_json([answer])
        return
    if form == "jsonl":
        _print_json(streamed or answer.get(report.main, [answer]))
    elif form == "csv":
        _print_csv(report.as_csv(answer, answers.notes))
    elif form == "xlsx":
        from ..answers.workbook import workbook_bytes

        lines = report.table(answers.notes) or report.as_csv(answer, answers.notes)
        sys.stdout.buffer.write(workbook_bytes(lines, report.count_rows(), answers.notes))
    else:
        for line in text_lines(report, answer):
            print(line)
    sys.stdout.flush()
    # A table has all the rows, whatever the answer had to leave out.
    note = " ".join(answers.notes) if form in ("csv", "xlsx") else answer.get("note")
    if note:
        print(f"note: {printable(as_options(note, command))}", file=sys.stderr)


def _print_json(values: Iterable[object]) -> None:
    for value in values:
        print(escaped_json(as_json(value)))


def _print_json_with_list(answer: Answer, name: str, entries: Iterable[object]) -> None:
    """The answer with one more list, which is never in memory."""
    sys.stdout.write(escaped_json(as_json(answer)).removesuffix("}") + f',"{name}":[')
    separator = ""
    for entry in entries:
        sys.stdout.write(separator + escaped_json(as_json(entry)))
        separator = ","
    print("]}")


def _print_csv(lines: Iterable[str]) -> None:
    for line in lines:
        cells = line.removesuffix(_CSV_LINE_END)
        sys.stdout.write(without_controls(cells) + _CSV_LINE_END)
