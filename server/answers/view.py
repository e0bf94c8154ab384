"""Show a corpus's items in the way that the caller asked for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from ..items.corpus import Corpus
from ..items.document import ItemKind
from ..items.places import PARTS_OF_A_FILE, Place
from ..items.source import Chunk, ItemSource
from ..text.wording import excerpt
from .answer import Body, ShownItem
from .detail import WHOLE, Detail

_DESCRIBED_CHARS = 400
_LEAST_CELL_CHARS = 40
_ONE_LINE_CHARS = 2000
_LAST_PART = re.compile(" [↵…] (?!.* [↵…] )")


@dataclass(frozen=True)
class View:
    """The items of a source that are at hand, and how the caller wants them shown. Each is named by its index."""

    source: ItemSource
    chunk: Chunk
    brief: bool = False
    lists_every_entry: bool = False
    """The answer is brief only because the job is streamed, and the caller wants its whole list."""
    names_root: bool = False
    by: str | None = None
    by_values: Sequence[str] = ()
    """The value of `by` at every offset."""
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict[str, Sequence[str]])
    """The columns to show, each with its cell at every offset."""
    own_words: Sequence[str] = ()
    """What to show at every offset, where that is not the item's text."""

    @property
    def corpus(self) -> Corpus:
        return self.chunk.corpus

    def of(self, chunk: Chunk, *, counts_by: bool = False) -> "View":
        """The view of other items. `counts_by` asks for their values of `by`. It blocks."""
        if chunk is self.chunk:
            return self
        view = replace(self, chunk=chunk, by_values=(), own_words=())
        if self.columns or (self.by and counts_by):
            return view.with_columns(self.columns, counts_by=counts_by)
        return view

    def showing(self, indices: Iterable[int]) -> "View":
        """The view that has these items at hand. It blocks."""
        return self.of(self.source.take(indices))

    def parts(self, *, counts_by: bool = False) -> Iterator["View"]:
        """The view of each chunk in turn. It blocks."""
        return (self.of(chunk, counts_by=counts_by) for chunk in self.source.chunks())

    def with_columns(self, wanted: Iterable[str], *, counts_by: bool) -> "View":
        """The view with these columns, and perhaps the values of `by`. It blocks, and raises InputError."""
        table = self.source.columns_of(self.chunk)
        names = [name for written in wanted for name in table.resolve([written], "columns")]
        values: list[str] = []
        if self.by and counts_by and self.corpus.counts_by:
            values = [counts.most_common(1)[0][0] for counts in self.corpus.counts_by]
        elif self.by and counts_by:
            values = table.labels(self.by)
        return replace(self, columns={name: table.shown(name) for name in names}, by_values=values)

    def text(self, index: int) -> str:
        return (self.own_words or self.corpus.texts)[self.chunk.offset_of(index)]

    def address(self, index: int) -> str:
        return self.corpus.address(self.chunk.offset_of(index))

    def kind(self, index: int) -> ItemKind:
        return self.corpus.kind(self.chunk.offset_of(index))

    def place(self, index: int, detail: Detail = WHOLE) -> Place:
        """Where an item is, with the columns that the caller chose."""
        offset = self.chunk.offset_of(index)
        file = self.corpus.file(offset)
        if file is None:
            return {}
        place = cast(Place, self.corpus.place(offset))
        if self.names_root:
            place = Place(root=file.root) | place
        if "template" in place:
            place["template"] = _cut_template(place["template"], detail)
        if self.columns:
            place["columns"] = self._chosen_cells(offset, detail)
        return place

    def example(self, index: int, detail: Detail) -> ShownItem:
        """An item as a brief answer shows it: on one line, with only as much of its place as finds it."""
        offset = self.chunk.offset_of(index)
        place = self.corpus.place(offset)
        if place.get("template"):
            text = _cut_template(one_line(place["template"]), detail)
        else:
            text = detail.cut(one_line(self.text(index)))
        short_place = {name: place[name] for name in self._finding_fields(index) if name in place}
        example: ShownItem = {"index": index, "text": text, **cast(Place, short_place)}
        if self.columns:
            example["columns"] = self._chosen_cells(offset, detail)
        return example

    def describe(self, indices: Iterable[int], detail: Detail) -> list[ShownItem]:
        """The items that an answer points at by index. None, if the caller wrote them and sees them whole."""
        is_known_to_caller = not self.source.files and detail.chars is None
        if detail.is_bare or is_known_to_caller:
            return []
        limit = min(detail.chars or _DESCRIBED_CHARS, _DESCRIBED_CHARS)
        items: list[ShownItem] = []
        for index in dict.fromkeys(indices):
            items.append({"index": index, "text": excerpt(self.text(index), limit), **self.place(index, detail)})
        return items

    def weights(self, indices: Sequence[int] | np.ndarray) -> np.ndarray:
        """What each item counts for: 1, or a template's lines."""
        if self.corpus.counts is None:
            return np.ones(len(indices), np.int64)
        return self.corpus.counts[indices]

    def _finding_fields(self, index: int) -> list[str]:
        fields: list[str] = list(PARTS_OF_A_FILE)
        if len(self.source.files) > 1:
            fields.insert(0, "path")
        if self.kind(index) is not ItemKind.ROW:
            fields += ["line", "count"]
        elif self.source.is_narrowed:
            fields.append("row")
        return fields

    def _chosen_cells(self, offset: int, detail: Detail) -> dict[str, str]:
        chosen = {name: cells[offset] for name, cells in self.columns.items()}
        if detail.chars is None:
            return chosen
        limit = max(detail.chars, _LEAST_CELL_CHARS)
        return {name: excerpt(cell, limit) for name, cell in chosen.items()}


class CountsBy:
    """For each value of `by`, how many items have each label or group, in the order in which those first occur."""

    def __init__(self) -> None:
        self.pairs = Counter[tuple[str, int]]()
        self.items = Counter[str]()
        """How many items have each value. An item with several tags counts once."""

    def add_templates(self, counts_by: list[Counter[str]], categories_of_items: list[list[int]]) -> None:
        """Each counts for its lines, which have many values."""
        for counts, categories in zip(counts_by, categories_of_items, strict=True):
            self.items.update(counts)
            self.pairs.update({(value, category): count for value, count in counts.items() for category in categories})

    def add(self, values: list[str], categories_of_items: list[list[int]]) -> None:
        self.items.update(values)
        both = zip(values, categories_of_items, strict=True)
        self.pairs.update((value, category) for value, categories in both for category in categories)

    def of_values(self) -> dict[str, Counter[int]]:
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for (value, category), count in self.pairs.items():
            counts[value][category] = count
        return counts

    def of_categories(self) -> dict[int, Counter[str]]:
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for (value, category), count in self.pairs.items():
            counts[category][value] = count
        return counts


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
