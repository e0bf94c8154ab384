"""The answer of a search as lines to read, and as CSV."""

import itertools
from collections.abc import Iterator, Sequence
from typing import cast

from ...answers.table import Cells, csv_lines, with_users_cells
from ...answers.text_form import INDENT, place_details, side_by_side
from ...answers.view import View
from ...items.places import Address
from ...text.terminal import printable, without_controls
from ...text.wording import excerpt
from .answer import SearchAnswer, ShownHit

_QUESTION_CHARS = 100
_BESIDE = "  | "
"""Marks the lines of a hit's neighbours."""


def hits(answer: SearchAnswer, view: View, questions: Sequence[str], irrelevant_scores: set[float]) -> Iterator[str]:
    """A hit with one of `irrelevant_scores` is only pointed at."""
    by_query = sorted(answer["result"], key=lambda hit: hit.get("query", 0))
    for query, own in itertools.groupby(by_query, lambda hit: hit.get("query")):
        if query is not None:
            yield f"Query {query}: {printable(excerpt(questions[query], _QUESTION_CHARS))}"
        for hit in own:
            if hit["score"] in irrelevant_scores and "path" in hit:
                yield f"{_heading(hit)}  (not relevant)"
            else:
                yield from _hit(hit, is_brief=view.brief)
    for title, lines in (("Uses:", answer.get("uses")), ("More:", answer.get("more"))):
        if lines:
            yield title
            yield from map(printable, lines)
    if "absent" in answer:
        yield f"Nowhere in what was read: {printable(', '.join(answer['absent']))}"
    if "quality" in answer:
        yield f"Quality: {answer['quality']}"


def _hit(hit: ShownHit, *, is_brief: bool) -> Iterator[str]:
    yield _heading(hit)
    yield from _lines(hit.get("before", ""), _BESIDE)
    yield from _lines(hit["text"], INDENT) if is_brief else _numbered_lines(hit)
    yield from _lines(hit.get("after", ""), _BESIDE)
    if "also_at" in hit:
        yield f"{INDENT}also at {printable(', '.join(hit['also_at']))}"
    if "next" in hit:
        yield f"Read on at {printable(hit['next'])}"
    if not is_brief:
        yield ""


def _numbered_lines(hit: ShownHit) -> Iterator[str]:
    """Blank lines are left out. A text whose lines are not the file's, such as a row, has no numbers."""
    lines = without_controls(hit["text"]).split("\n")
    first = hit.get("text_line", hit.get("line"))
    is_line_for_line = first is not None and ("text_line" in hit or hit.get("end_line") == first + len(lines) - 1)
    if first is None or "row" in hit or not is_line_for_line:
        return _lines(hit["text"], INDENT)
    return (f"{number} {line}" for number, line in enumerate(lines, first) if line.strip())


def as_csv(answer: SearchAnswer) -> Iterator[str]:
    return csv_lines([_cells(hit) for hit in answer["result"]])


def _heading(hit: ShownHit) -> str:
    address = f"index {hit.get('index')}"
    if "path" in hit:
        last_line = None if "row" in hit or "text_line" in hit else hit.get("end_line")
        address = hit.get("at") or str(Address(hit["path"], hit.get("text_line", hit.get("line", 1)), None, last_line))
    # The scores of passages are only an order.
    score = f"{hit['score']:.4f}" if "row" in hit or "path" not in hit else ""
    section = printable(hit.get("section", ""))
    cut = "(cut)" if hit.get("cut") else ""
    return side_by_side(printable(address), section, score, hit.get("quality", ""), place_details(hit), cut)


def _lines(text: str, margin: str) -> Iterator[str]:
    for line in without_controls(text).split("\n"):
        if line.strip():
            yield margin + line


def _cells(hit: ShownHit) -> Cells:
    # Only these fields hold more than one value.
    cells = cast(Cells, dict(hit))
    cells.pop("columns", None)
    if "best_lines" in hit:
        cells["best_lines"] = "-".join(map(str, hit["best_lines"]))
    if "also_at" in hit:
        cells["also_at"] = " ".join(hit["also_at"])
    return with_users_cells(cells, hit.get("columns", {}))
