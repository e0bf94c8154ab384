"""Print the answer of classify."""

from collections.abc import Iterator

from ...answers.counts import NO_LABEL
from ...answers.labels import TAG_SEPARATOR
from ...answers.report import Report
from ...answers.table import csv_lines
from ...answers.types.classify import Accuracy, ClassifyAnswer, LabelledItem
from ...answers.view import View
from ..terminal import printable
from .items import INDENT, counts_line, item_line


def as_text(answer: ClassifyAnswer, report: Report) -> Iterator[str]:
    view = report.view
    if "sample" in answer:
        for sampled in answer["sample"]:
            yield item_line(view, sampled["index"], f"index {sampled['index']}")
        return
    for item in answer.get("result", []):
        yield item_line(view, item, _verdict(item))
    if view.brief:
        yield from _misfits(answer, view)
    yield ""
    yield from _counts(answer)
    if "accuracy" in answer:
        yield _accuracy(answer["accuracy"])
    for pair in answer.get("confused", []):
        yield f"Confused in {pair['count']:,}: {printable(' and '.join(pair['labels']))}"


def as_csv(answer: ClassifyAnswer, report: Report, notes: list[str]) -> Iterator[str]:
    if "sample" in answer:
        # Once its last column is filled in, this is a table of examples.
        return csv_lines([{"index": item["index"], "text": item["text"], "label": ""} for item in answer["sample"]])
    return report.table(notes) or iter(())


def _verdict(item: LabelledItem) -> str:
    label = TAG_SEPARATOR.join(item["labels"]) if "labels" in item else item["label"]
    return f"{printable(label or NO_LABEL)}  {item['score']:.4f} (+{item['margin']:.4f})"


def _misfits(answer: ClassifyAnswer, view: View) -> Iterator[str]:
    yield "Misfits"
    for misfit in answer.get("misfits", []):
        if not isinstance(misfit, int):
            yield INDENT + item_line(view, misfit, f"{misfit['score']:.4f}")


def _counts(answer: ClassifyAnswer) -> Iterator[str]:
    ranges = answer.get("count_ranges", {})
    for label, count in answer["counts"].items():
        line = f"{count:7,}  {printable(label)}"
        if label in ranges:
            low, high = ranges[label]
            line += f"  (truly {low:,} to {high:,})"
        yield line
    if "unmatched" in answer:
        yield f"{answer['unmatched']:7,}  {NO_LABEL}"
    for value, counts in answer.get("counts_by", {}).items():
        yield f"{printable(value)}: {counts_line(counts)}"


def _accuracy(accuracy: Accuracy) -> str:
    line = f"About {accuracy['estimate']:.0%} are right ({accuracy['low']:.0%} to {accuracy['high']:.0%})"
    line += f", by {accuracy['checked']:,} that were checked"
    if "precision" in accuracy and "recall" in accuracy:
        line += f". Of single tags: precision {accuracy['precision']:.0%}, recall {accuracy['recall']:.0%}"
    return line
