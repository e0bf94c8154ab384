"""The report of compare_texts for two versions."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from ....answers.detail import WHOLE, Detail
from ....answers.report import Report
from ....answers.table import Cells, csv_lines, with_users_cells
from ....answers.view import View
from ....html_page.data import MarkedPart, PagePair
from ....html_page.pairs import Pairing
from ....maths.vectors import shown
from ....text.wording import excerpt
from ..answer import CompareAnswer, ShownChange, TwoListsBody
from . import text_form
from .edits import Edit, EditedPart, edits_between
from .listing import Change, ChangeKind
from .version import Versions

_LEAST_EDITS = 5
_SHORT_CELL_CHARS = 40


class Changed(Report):
    """What was changed, added, removed or moved. `view` shows the new version, and `old_view` the old."""

    brief_chars = 100
    brief_bytes = 4000
    has_table = True

    def __init__(self, view: View, old_view: View, versions: Versions, changes: list[Change]) -> None:
        super().__init__(view, len(changes), complete=True)
        self.files = [*view.source.files, *old_view.source.files]
        self.old_view = old_view
        self.changes = changes
        self.has_columns = len(versions.part_names) > 1
        self._versions = versions
        self._edited_parts: dict[Change, list[EditedPart]] = {}
        counts = Counter(change.kind for change in changes)
        self.counts: dict[str, int] = {kind: counts[kind] for kind in get_args(ChangeKind)}
        self.same = len(view.corpus) - (len(changes) - counts["removed"])

    def entry(self, n: int, detail: Detail) -> ShownChange:
        change = self.changes[n]
        entry = ShownChange(change=change.kind, a=change.new, b=change.old, differs=self._differs(change, detail))
        if change.score is not None:
            entry["score"] = shown(change.score)
        if change.has_moved_too:
            entry["moved"] = True
        if self.view.brief and change.new is not None:
            entry["a"] = self.view.example(change.new, detail)
        if self.view.brief and change.old is not None:
            entry["b"] = self.old_view.example(change.old, detail)
        return entry

    def body(self, page: range, detail: Detail) -> TwoListsBody:
        body = TwoListsBody(same=self.same, counts=self.counts, result=[self.entry(n, detail) for n in page])
        if self.view.brief:
            return body
        changes = self.changes[page.start : page.stop]
        new_items = self.view.describe([change.new for change in changes if change.new is not None], detail)
        if new_items:
            body["items"] = new_items
        old_items = self.old_view.describe([change.old for change in changes if change.old is not None], detail)
        if old_items:
            body["against_items"] = old_items
        return body

    def as_text(self, answer: CompareAnswer) -> Iterator[str]:
        return text_form.changes(answer, self)

    def table(self, notes: list[str]) -> Iterator[str]:
        rows = [self._row(change) for change in self.changes]
        return csv_lines(rows) if rows else iter(["change,differs\r\n"])

    def edited_parts(self, change: Change) -> list[EditedPart]:
        """The parts of a changed item that differ, with their edits."""
        if change not in self._edited_parts:
            self._edited_parts[change] = list(self._compare_parts(change))
        return self._edited_parts[change]

    def _compare_parts(self, change: Change) -> Iterator[EditedPart]:
        if change.kind != "changed" or change.new is None or change.old is None:
            return
        versions = self._versions
        new_parts = versions.new.parts[change.new]
        old_parts = versions.old.parts[change.old]
        for name, old, new in zip(versions.part_names, old_parts, new_parts, strict=True):
            if old == new or (not name and versions.reader.identity(old) == versions.reader.identity(new)):
                continue
            edits = edits_between(versions.reader.wording(old), versions.reader.wording(new))
            # Of a price or a date, one changed digit says little.
            is_short_cell = self.has_columns and bool(name) and max(len(old), len(new)) <= _SHORT_CELL_CHARS
            has_other_cells = any("|" in old[edit.old] + new[edit.new] for edit in edits) and old.startswith("|")
            if is_short_cell or has_other_cells or not edits:
                edits = [Edit(slice(0, len(old)), slice(0, len(new)))]
            yield EditedPart(name, old, new, edits)

    def _differs(self, change: Change, detail: Detail) -> list[str]:
        """Phrases such as `must → may`, with the old words first."""
        phrases: list[str] = []
        for part in self.edited_parts(change):
            prefix = f"{part.name}: " if self.has_columns and part.name else ""
            for edit in part.edits:
                old_words = _words(part.old[edit.old], detail)
                new_words = _words(part.new[edit.new], detail)
                phrases.append(f"{prefix}{old_words} → {new_words}")
        if detail.chars is None:
            return phrases
        limit = max(_LEAST_EDITS, detail.chars // 15)
        if len(phrases) <= limit:
            return phrases
        return [*phrases[:limit], f"and {len(phrases) - limit:,} more"]

    def _row(self, change: Change) -> Cells:
        row: Cells = {"change": change.kind, "differs": "; ".join(self._differs(change, WHOLE))}
        sides = {"new": (self.view, change.new), "old": (self.old_view, change.old)}
        users_cells: dict[str, str] = {}
        for side, (view, index) in sides.items():
            place = {} if index is None else view.place(index)
            row[f"{side}_path"] = place.get("path")
            row[f"{side}_line"] = place.get("line")
            row[f"{side}_text"] = None if index is None else view.corpus.texts[index]
            if "page" in place:
                users_cells[f"{side}_page"] = str(place["page"])
            for name, cell in place.get("columns", {}).items():
                users_cells[f"{side}_{name}"] = cell
        return with_users_cells(row, users_cells)


def _words(text: str, detail: Detail) -> str:
    words = " ".join(text.split()) or "(none)"
    if detail.chars is None:
        return words
    return excerpt(words, detail.chars)


def pairing_of(report: Changed) -> Pairing:
    """For the HTML page."""
    pairs: list[PagePair] = []
    for change in report.changes:
        pair = PagePair(change=change.kind)
        if change.has_moved_too:
            pair["change"] = "changed and moved"
        if change.old is not None:
            pair["left"] = change.old
        if change.new is not None:
            pair["right"] = change.new
        if change.score is not None:
            pair["score"] = shown(change.score)
        pairs.append(pair)

    def details(position: int) -> PagePair:
        edited_parts = report.edited_parts(report.changes[position])
        parts = [_marked(part, is_cell=report.has_columns) for part in edited_parts]
        return PagePair(parts=parts, differs=report.entry(position, WHOLE)["differs"])

    counts = report.counts | {"the same": report.same}
    return Pairing("changes", report.old_view, report.view, pairs, details, counts)


def _marked(part: EditedPart, *, is_cell: bool) -> MarkedPart:
    return MarkedPart(
        name=part.name if is_cell else None,
        left=_pieces(part.old, [edit.old for edit in part.edits]),
        right=_pieces(part.new, [edit.new for edit in part.edits]),
    )


def _pieces(text: str, edited: list[slice]) -> list[str]:
    """The text, split before and after each edited stretch."""
    pieces: list[str] = []
    done = 0
    for stretch in edited:
        start = max(done, stretch.start)
        stop = max(start, stretch.stop)
        pieces += [text[done:start], text[start:stop]]
        done = stop
    return [*pieces, text[done:]]
