"""What changed between two versions, as lines to read. Edits are marked as in `git diff --word-diff`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....answers.text_form import INDENT, counts_line, page_of, place_details, side_by_side
from ....answers.view import View
from ....text.terminal import printable
from ....text.wording import excerpt
from ..answer import CompareAnswer
from .edits import EditedPart
from .listing import Change

if TYPE_CHECKING:
    from .report import Changed

_CONTEXT_WORDS = 10
_MOVED_CHARS = 100
_BRIEF_CHARS = 200


def changes(answer: CompareAnswer, report: "Changed") -> Iterator[str]:
    for change in report.changes[page_of(answer, report.length)]:
        yield _title(report, change)
        for line in _lines(report, change):
            yield INDENT + printable(line)
    yield counts_line({**report.counts, "same": report.same})


def _title(report: "Changed", change: Change) -> str:
    kind = "changed and moved" if change.has_moved_too else change.kind
    if change.new is None:
        return side_by_side(kind, _where(report.old_view, change.old))
    if change.old is None:
        return side_by_side(kind, _where(report.view, change.new))
    return side_by_side(kind, _where(report.view, change.new), f"(was {_where(report.old_view, change.old)})")


def _where(view: View, index: int | None) -> str:
    if index is None:
        return ""
    address = printable(view.corpus.address(index))
    details = place_details(view.place(index))
    return f"{address}, {details}" if details else address


def _lines(report: "Changed", change: Change) -> list[str]:
    if change.new is None:
        return [f"[-{_text(report.old_view, change.old)}-]"]
    text = _text(report.view, change.new)
    if change.kind == "added":
        return ["{+" + text + "+}"]
    if change.kind == "moved":
        return [excerpt(text, _MOVED_CHARS)]
    parts = report.edited_parts(change)
    if len(parts) == 1 and not (report.has_columns and parts[0].name):
        # A clause's wording has spaces in the place of its number.
        wording = parts[0].new
        number_length = len(wording) - len(wording.lstrip())
        return [text[:number_length] + _marked(parts[0])]
    # The changed cells alone would not say which row this is.
    return [excerpt(text, _MOVED_CHARS), *map(_named, parts)]


def _named(part: EditedPart) -> str:
    return f"{part.name}: {_marked(part)}" if part.name else _marked(part)


def _text(view: View, index: int | None) -> str:
    if index is None:
        return ""
    text = view.corpus.texts[index].replace("\n", ", ")
    return excerpt(text, _BRIEF_CHARS) if view.brief else text


def _marked(part: EditedPart) -> str:
    """The new text, with what went in `[-…-]` and what came in `{+…+}`."""
    pieces: list[str] = []
    position = 0
    for edit in part.edits:
        pieces.append(_context(part.new[position : edit.new.start]))
        went = part.old[edit.old]
        came = part.new[edit.new]
        if went:
            pieces.append(f"[-{went}-]")
        pieces.append("{+" + came + "+}" if came else " ")
        position = edit.new.stop
    pieces.append(_context(part.new[position:]))
    return " ".join("".join(pieces).split())


def _context(unchanged: str) -> str:
    words = unchanged.split(" ")
    if len(words) <= 3 * _CONTEXT_WORDS:
        return unchanged
    return " ".join([*words[:_CONTEXT_WORDS], "…", *words[-_CONTEXT_WORDS:]])
