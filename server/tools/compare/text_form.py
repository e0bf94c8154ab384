"""The pairs of one list or of two, as lines to read and as CSV."""

from collections.abc import Iterator
from typing import cast

from ...answers.table import Cells, item_cells
from ...answers.text_form import INDENT, block, item_line, precision_line
from ...answers.view import View
from ...text.terminal import printable
from ...text.wording import counted
from .answer import CompareAnswer, DuplicateDetails, ShownPair


def one_list(answer: CompareAnswer, view: View) -> Iterator[str]:
    if "duplicates" in answer:
        yield f"Duplicates: {counted(len(answer['duplicates']), 'group')}"
        for group, details in _duplicates(answer):
            yield from block(view, _with_differs(f"  {len(group)} texts", details["differs"]), group)
    for cut_off in answer.get("cut_offs", []):
        if "weakest" in cut_off:
            title = f"At {cut_off['duplicates_above']}, {cut_off['would_go']:,} would go; the weakest pair"
            yield from _pairs(view, title, [cut_off["weakest"]])
    if "weakest" in answer:
        yield from _pairs(view, f"{answer.get('would_go'):,} would go; the weakest pairs", answer["weakest"])
    if "pairs" in answer:
        yield from _pairs(view, "Closest pairs", answer["pairs"])
    if "least_similar" in answer:
        yield from _pairs(view, "Furthest pair", [answer["least_similar"]])
    if "odd_one_out" in answer:
        yield from block(view, "Odd one out", [answer["odd_one_out"]])
    if "accuracy" in answer:
        yield precision_line(answer["accuracy"])


def two_lists(answer: CompareAnswer, view: View, other: View) -> Iterator[str]:
    pairs = cast(list[ShownPair], answer.get("result")) or answer.get("examples", [])
    for pair in pairs:
        yield from _match(view, other, pair)
    if view.brief and answer.get("uncertain"):
        yield "Least sure"
        for pair in cast(list[ShownPair], answer.get("uncertain")):
            yield from _match(view, other, pair)
    yield f"{answer.get('matched'):,} matched, {answer.get('unmatched'):,} unmatched"
    if "accuracy" in answer:
        yield precision_line(answer["accuracy"])


def _match(view: View, other: View, pair: ShownPair) -> Iterator[str]:
    title = f"{pair['score']:.4f}"
    if pair["b"] is not None or pair.get("confidence"):
        title += f"  confidence {pair.get('confidence', 0):.2f}"
    yield from _pair(view, other, title, pair)
    for runner_up in pair.get("others", []):
        yield f"{INDENT}or {runner_up['score']:.4f}  {item_line(other, runner_up['b'])}"


def _pairs(view: View, title: str, pairs: list[ShownPair]) -> Iterator[str]:
    yield title
    for pair in pairs:
        confidence = f"  confidence {pair['confidence']:.2f}" if "confidence" in pair else ""
        yield from _pair(view, view, f"  {pair['score']:.4f}{confidence}", pair)


def _pair(view: View, other: View, title: str, pair: ShownPair) -> Iterator[str]:
    yield from block(view, _with_differs(title, pair.get("differs", [])), [pair["a"]])
    if pair["b"] is None:
        closest = pair.get("closest")
        yield INDENT + "no match" + ("" if closest is None else f"; closest: {item_line(other, closest)}")
    else:
        yield INDENT + item_line(other, pair["b"])


def _with_differs(title: str, differs: list[str]) -> str:
    if not differs:
        return title
    return f"{title}  (differs in {printable('; '.join(differs))})"


def _duplicates(answer: CompareAnswer) -> Iterator[tuple[list[int], DuplicateDetails]]:
    return zip(answer.get("duplicates", []), answer.get("duplicate_details", []), strict=True)


def duplicate_rows(answer: CompareAnswer, view: View) -> list[Cells]:
    rows: list[Cells] = []
    for number, (group, details) in enumerate(_duplicates(answer)):
        differs = "; ".join(details["differs"])
        for index in group:
            rows.append({"group": number, "differs": differs, **item_cells(view, index)})
    return rows


def pair_row(pair: ShownPair, view: View) -> Cells:
    # An answer that is not brief has indices here.
    return {
        "score": pair["score"],
        "differs": "; ".join(pair.get("differs", [])),
        **item_cells(view, cast(int, pair["a"]), "a"),
        **item_cells(view, cast(int, pair["b"]), "b"),
    }
