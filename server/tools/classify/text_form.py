"""The answer of classify_texts as lines to read."""

from collections.abc import Iterator

from ...answers.answer import Accuracy
from ...answers.breakdown import contrast_line
from ...answers.text_form import INDENT, item_line, precision_line, side_by_side
from ...answers.view import View
from ...text.terminal import printable
from .answer import ClassifyAnswer, LabelledItem
from .teaching import NO_LABEL

TAG_SEPARATOR = "; "


def sample(answer: ClassifyAnswer, view: View) -> Iterator[str]:
    for sampled in answer.get("sample", []):
        yield side_by_side(sampled["id"], f"index {sampled['index']}", printable(sampled["text"]))
    yield from _found_counts(answer) if "count" in answer else _counts(answer)


def found(answer: ClassifyAnswer, view: View) -> Iterator[str]:
    for item in answer.get("result", []):
        yield item_line(view, item, f"{item.get('confidence', 0):.2f}")
    yield from _found_counts(answer)


def _found_counts(answer: ClassifyAnswer) -> Iterator[str]:
    count = answer.get("count")
    if count:
        found_count = sum(answer["counts"].values())
        yield f"Found {found_count:,} of {answer['total']:,}, and probably missed {answer.get('missed', 0):,}."
        yield f"About {count['estimate']:,} are on this subject ({count['low']:,} to {count['high']:,})."
    if "accuracy" in answer:
        yield precision_line(answer["accuracy"])
    yield from _breakdown(answer)


def labels(answer: ClassifyAnswer, view: View) -> Iterator[str]:
    for item in answer.get("result", []):
        yield item_line(view, item, _verdict(item))
    if view.brief and answer.get("misfits"):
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
    yield from _breakdown(answer)


def _breakdown(answer: ClassifyAnswer) -> Iterator[str]:
    for value, counts in answer.get("counts_by", {}).items():
        ranges = answer.get("count_ranges_by", {}).get(value, {})
        parts = [f"{label} {count:,}{_range(ranges.get(label))}" for label, count in counts.items()]
        yield printable(f"{value}, of {answer.get('totals_by', {})[value]:,}: {', '.join(parts)}")
    for pair in answer.get("stands_out", []):
        yield contrast_line(pair["value"], pair["label"], pair["share"], pair["share_elsewhere"])


def _range(ends: list[int] | None) -> str:
    return f" ({ends[0]:,} to {ends[1]:,})" if ends else ""


def _accuracy(accuracy: Accuracy) -> str:
    line = f"About {accuracy['estimate']:.0%} are right ({accuracy['low']:.0%} to {accuracy['high']:.0%})"
    line += f", by {accuracy['checked']:,} that were checked"
    if "precision" in accuracy and "recall" in accuracy:
        line += f". Of single tags: precision {accuracy['precision']:.0%}, recall {accuracy['recall']:.0%}"
    return line
