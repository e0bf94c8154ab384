"""The answer of a search as lines to read, and as CSV."""

from collections.abc import Iterator
from typing import cast

from ...answers.table import Cells, csv_lines, with_users_cells
from ...answers.text_form import INDENT, place_details, side_by_side
from ...answers.view import View
from ...text.terminal import printable, without_controls
from .answer import SearchAnswer, ShownHit

_BESIDE = "  | "
"""Marks the lines of a hit's neighbours."""


def hits(answer: SearchAnswer, view: View) -> Iterator[str]:
    for hit in answer["result"]:
        yield _heading(hit)
        yield from _lines(hit.get("before", ""), _BESIDE)
        yield from _lines(hit["text"], INDENT)
        yield from _lines(hit.get("after", ""), _BESIDE)
        if "also_at" in hit:
            yield f"{INDENT}also at {printable(', '.join(hit['also_at']))}"
        if "next" in hit:
            yield f"Read on at {printable(hit['next'])}"
        if not view.brief:
            yield ""
    if "quality" in answer:
        yield f"Quality: {answer['quality']}"
    if "occurrences" in answer:
        yield f"Occurrences: {answer['occurrences']:,}"


def as_csv(answer: SearchAnswer) -> Iterator[str]:
    return csv_lines([_cells(hit) for hit in answer["result"]])


def _heading(hit: ShownHit) -> str:
    line = hit.get("text_line", hit.get("line"))
    address = hit.get("at", f"{hit.get('path')}:{line}")
    query = f"query {hit['query']}" if "query" in hit else ""
    section = printable(hit.get("section", ""))
    score = f"{hit['score']:.4f}"
    return side_by_side(printable(address), score, query, hit.get("quality", ""), place_details(hit), section)


def _lines(text: str, margin: str) -> Iterator[str]:
    for line in without_controls(text).split("\n"):
        if line.strip():
            yield margin + line


def _cells(hit: ShownHit) -> Cells:
    # Only these two fields hold more than one value.
    cells = cast(Cells, dict(hit))
    cells.pop("columns", None)
    if "also_at" in hit:
        cells["also_at"] = " ".join(hit["also_at"])
    return with_users_cells(cells, hit.get("columns", {}))
