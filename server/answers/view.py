"""Show a corpus's items in the way that the caller asked for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.item import ItemKind
from ..corpora.place import PARTS_OF_A_FILE, Place
from ..wording import excerpt
from .detail import WHOLE, Detail
from .types.common import Body, ShownItem

_DESCRIBED_CHARS = 400
_LEAST_CELL_CHARS = 40
_ONE_LINE_CHARS = 2000
_LAST_PART = re.compile(" [↵…] (?!.* [↵…] )")


@dataclass(frozen=True)
class View:
    """A corpus, and how the caller wants its items shown."""

    corpus: Corpus
    brief: bool = False
    names_root: bool = False
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict[str, Sequence[str]])
    """The columns to show, each with its cell for every item."""
    by: Sequence[str] | None = None
    """Each item's value of `by`."""

    def is_row(self, index: int) -> bool:
        return self.corpus.kind(index) is ItemKind.ROW

    def place(self, index: int, detail: Detail = WHOLE) -> Place:
        """Where an item is, with the columns that the caller chose."""
        file = self.corpus.file(index)
        if file is None:
            return {}
        place = cast(Place, self.corpus.place(index))
        if self.names_root:
            place = Place(root=file.root) | place
        if "template" in place:
            place["template"] = _cut_template(place["template"], detail)
        if self.columns:
            place["columns"] = self._chosen_cells(index, detail)
        return place

    def example(self, index: int, detail: Detail) -> ShownItem:
        """An item as a brief answer shows it: on one line, with only as much of its place as finds it."""
        place = self.corpus.place(index)
        if place.get("template"):
            text = _cut_template(one_line(place["template"]), detail)
        else:
            text = detail.cut(one_line(self.corpus.texts[index]))
        short_place = {name: place[name] for name in self._finding_fields(index) if name in place}
        example: ShownItem = {"index": index, "text": text, **cast(Place, short_place)}
        if self.columns:
            example["columns"] = self._chosen_cells(index, detail)
        return example

    def describe(self, indices: Iterable[int], detail: Detail) -> list[ShownItem]:
        """The items that an answer points at by index. None, if the caller wrote them and sees them whole."""
        is_known_to_caller = not self.corpus.files and detail.chars is None
        if detail.is_bare or is_known_to_caller:
            return []
        limit = min(detail.chars or _DESCRIBED_CHARS, _DESCRIBED_CHARS)
        items: list[ShownItem] = []
        for index in dict.fromkeys(indices):
            text = excerpt(self.corpus.texts[index], limit)
            items.append({"index": index, "text": text, **self.place(index, detail)})
        return items

    def weights(self, indices: Sequence[int] | np.ndarray) -> np.ndarray:
        """What each item counts for: 1, or a template's lines."""
        if self.corpus.counts is None:
            return np.ones(len(indices), np.int64)
        return self.corpus.counts[indices]

    def _finding_fields(self, index: int) -> list[str]:
        fields: list[str] = list(PARTS_OF_A_FILE)
        if len(self.corpus.files) > 1:
            fields.insert(0, "path")
        if not self.is_row(index):
            fields += ["line", "count"]
        elif self.corpus.chosen is not None:
            # Under a condition, an index no longer tells the row.
            fields.append("row")
        return fields

    def _chosen_cells(self, index: int, detail: Detail) -> dict[str, str]:
        chosen = {name: cells[index] for name, cells in self.columns.items()}
        if detail.chars is None:
            return chosen
        limit = max(detail.chars, _LEAST_CELL_CHARS)
        return {name: excerpt(cell, limit) for name, cell in chosen.items()}


def items_field(items: Sequence[ShownItem]) -> Body:
    """The field `items`, which is absent where it would be empty."""
    if not items:
        return {}
    return {"items": list(items)}


def one_line(text: str) -> str:
    return " ".join(text[:_ONE_LINE_CHARS].split())


def _cut_template(template: str, detail: Detail) -> str:
    """A short form of a template. Of one in parts, the last has the cause, and is kept beside the first."""
    joint = _LAST_PART.search(template)
    if joint is None or detail.chars is None or len(template) <= detail.chars:
        return detail.cut(template)
    start = excerpt(template[: joint.start()], detail.chars * 2 // 3)
    return start + joint[0] + detail.cut(template[joint.end() :])
