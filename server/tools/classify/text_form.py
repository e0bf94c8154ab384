"""The answer of classify_texts as lines to read."""

from collections.abc import Iterator

from ...answers.answer import Accuracy
from ...answers.text_form import INDENT, counts_line, item_line
from ...answers.view import View
from ...text.terminal import printable
from .answer import ClassifyAnswer, LabelledItem
from .totals import NO_LABEL

TAG_SEPARATOR = "; "


def sample(answer: ClassifyAnswer, view: View) -> Iterator[str]:
    for sampled in answer.get("sample", []):
        yield item_line(view, sampled["index"], f"index {sampled['index']}")


def labels(answer: ClassifyAnswer, view: View) -> Iterator[str]:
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
