"""The report of compare_texts for two versions."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, get_args

from ..corpora.versions.version import Versions
from ..semantics.changes.edits import Edit, edits_between
from ..semantics.changes.listing import Change, ChangeKind
from ..semantics.vectors import shown
from ..wording import excerpt
from .detail import WHOLE, Detail
from .report import Report
from .table import Cells, csv_lines, with_users_cells
from .types.compare import ShownChange, TwoListsBody
from .view import View

_LEAST_EDITS = 5
_SHORT_CELL_CHARS = 40


class EditedPart(NamedTuple):
    """A cell or a clause that was changed."""

    name: str
    old: str
    new: str
    edits: list[Edit]


class Changed(Report):
    """What was changed, added, removed or moved. `view` shows the new version, and `old_view` the old."""

    brief_chars = 100
    brief_bytes = 4000
    has_table = True

    def __init__(self, view: View, old_view: View, versions: Versions, changes: list[Change]) -> None:
        super().__init__(view, len(changes), complete=True)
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
