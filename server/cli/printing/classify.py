"""Print the answer of classify."""

from collections.abc import Iterator

from ...answers.labels import NO_LABEL
from ...answers.report import Report
from ...answers.table import table_lines
from ...answers.types.classify import ClassifyAnswer, LabelledItem
from ...answers.view import View
from ..terminal import printable
from .items import INDENT, counts_line, item_line


def as_text(answer: ClassifyAnswer, report: Report) -> Iterator[str]:
    view = report.view
    for item in answer.get("result", []):
        yield item_line(view, item, _verdict(item))
    if view.brief:
        yield from _misfits(answer, view)
    yield ""
    yield from _counts(answer)


def as_csv(answer: ClassifyAnswer, report: Report, notes: list[str]) -> Iterator[str]:
    return table_lines(report.corpus, report.added_columns() or {}, notes)


def _verdict(item: LabelledItem) -> str:
    label = printable(item["label"] or NO_LABEL)
    return f"{label}  {item['score']:.4f} (+{item['margin']:.4f})"


def _misfits(answer: ClassifyAnswer, view: View) -> Iterator[str]:
    yield "Misfits"
    for misfit in answer["misfits"]:
        if not isinstance(misfit, int):
            yield INDENT + item_line(view, misfit, f"{misfit['score']:.4f}")


def _counts(answer: ClassifyAnswer) -> Iterator[str]:
    for label, count in answer["counts"].items():
        yield f"{count:7,}  {printable(label)}"
    if "unmatched" in answer:
        yield f"{answer['unmatched']:7,}  {NO_LABEL}"
    for value, counts in answer.get("counts_by", {}).items():
        yield f"{printable(value)}: {counts_line(counts)}"
