"""Print the answer of a search."""

from collections.abc import Iterator
from typing import cast

from ...answers.report import Report
from ...answers.table import Cells, csv_lines, with_users_cells
from ...answers.types.search import SearchAnswer, ShownHit
from ..terminal import printable, without_controls
from .items import INDENT, place_details, side_by_side


def as_text(answer: SearchAnswer, report: Report) -> Iterator[str]:
    for hit in answer["result"]:
        yield _heading(hit)
        for line in without_controls(hit["text"]).split("\n"):
            if line.strip():
                yield INDENT + line
        if "also_at" in hit:
            yield f"{INDENT}also at {printable(', '.join(hit['also_at']))}"
        if not report.view.brief:
            yield ""


def as_csv(answer: SearchAnswer, report: Report, notes: list[str]) -> Iterator[str]:
    return csv_lines([_cells(hit) for hit in answer["result"]])


def _heading(hit: ShownHit) -> str:
    line = hit.get("text_line", hit.get("line"))
    address = printable(f"{hit.get('path')}:{line}")
    section = printable(hit.get("section", ""))
    return side_by_side(address, f"{hit['score']:.4f}", place_details(hit), section)


def _cells(hit: ShownHit) -> Cells:
    # Only these two fields hold more than one value.
    cells = cast(Cells, dict(hit))
    cells.pop("columns", None)
    if "also_at" in hit:
        cells["also_at"] = " ".join(hit["also_at"])
    return with_users_cells(cells, hit.get("columns", {}))
