"""What a tool found, before it is fitted to a size: a main list, and ways to say the same more briefly."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..corpora.corpus import Corpus
from ..semantics.vectors import shown
from ..wording import excerpt

Record = dict[str, Any]

_HIGHLIGHT_CHARS = 400
_SPREAD = {"min": 0, "5%": 0.05, "10%": 0.1, "25%": 0.25, "50%": 0.5, "75%": 0.75, "max": 1}


@dataclass(frozen=True)
class Detail:
    text: int | None = None
    """The most characters of a text."""
    inner: int | None = None
    """The most entries of a list inside an entry."""
    highlights: int | None = None
    """The most examples, outliers or uncertain items."""
    keywords: int | None = None
    described: bool = True
    """Whether `items` describes what is highlighted."""
    counts: int | None = None
    """The most labels in `counts`, and values in `counts_by`."""
    matrix: bool = True


WHOLE = Detail()


@dataclass(frozen=True)
class View:
    """A corpus, and how the caller wants its items shown."""

    corpus: Corpus
    brief: bool = False
    names_root: bool = False
    columns: Sequence[str] = ()
    by: Sequence[str] | None = None
    """Each item's value of `by`."""

    def place(self, index: int, detail: Detail = WHOLE) -> Record:
        place, file = self.corpus.place(index), self.corpus.file(index)
        if "template" in place:
            place["template"] = cut(place["template"], detail)
        root = {"root": file.root} if file and self.names_root else {}
        return root | place | self.own_columns(index, detail)

    def own_columns(self, index: int, detail: Detail) -> Record:
        if not self.columns:
            return {}
        cells = {"text": self.corpus.texts[index]} | self.corpus.place(index) | self.corpus.cells(index)
        return {
            "columns": {
                name: excerpt(cells.get(name, ""), max(detail.text, 40)) if detail.text else cells.get(name, "")
                for name in self.columns
            }
        }

    def example(self, index: int, detail: Detail) -> Record:
        """An item as a summary shows it. Its file is named only if there are several."""
        place = self.corpus.place(index)
        kept = [
            *["path"] * (len(self.corpus.files) > 1),
            *("sheet", "page", "slide", "cell"),
            # Under a condition, an index no longer tells the row.
            *["row"] * (self.corpus.chosen is not None),
            *("line", "count") * ("row" not in place),
        ]
        text = cut(one_line(place.get("template") or self.corpus.texts[index]), detail)
        return (
            {"index": index, "text": text}
            | {name: place[name] for name in kept if name in place}
            | self.own_columns(index, detail)
        )

    def items(self, indices: Iterable[int], detail: Detail, name: str = "items") -> Record:
        """Describe items that are pointed at by index, unless the caller wrote them and sees them whole."""
        if not detail.described or (not self.corpus.files and detail.text is None):
            return {}
        limit = min(detail.text or _HIGHLIGHT_CHARS, _HIGHLIGHT_CHARS)
        described = [
            {"index": index, "text": excerpt(self.corpus.texts[index], limit), **self.place(index, detail)}
            for index in dict.fromkeys(indices)
        ]
        return {name: described} if described else {}

    def weights(self, indices: Sequence[int] | np.ndarray) -> np.ndarray:
        """What each item counts for: 1, or a template's lines."""
        return np.ones(len(indices), np.int64) if self.corpus.counts is None else self.corpus.counts[indices]


class Report(ABC):
    main = "result"
    for_more = ""
    """How to get a longer list."""
    briefer: ClassVar[tuple[Detail, ...]] = (Detail(600), Detail(300), Detail(150), Detail(80))
    """Tried in turn, to fit the whole list."""
    paged: ClassVar[tuple[Detail, ...]] = (Detail(80), Detail(24))
    """Tried in turn, until a page can be made."""
    summaries: ClassVar[tuple[Detail, ...]] = (Detail(80),)
    """Tried in turn for `brief`, to stay within `brief_bytes`."""
    brief_bytes = 2400
    has_table = False
    """Whether the answer names a table even if it is neither brief nor cut."""

    def __init__(self, view: View, length: int, *, complete: bool) -> None:
        self.view = view
        self.corpus = view.corpus
        self.length = length
        self.complete = complete

    @property
    def is_slight(self) -> bool:
        """Whether writing it out is sure to take no time to speak of."""
        return False

    @abstractmethod
    def entry(self, n: int, detail: Detail) -> Any:
        """Entry `n` of the main list."""

    def body(self, page: range, detail: Detail) -> Record:
        """The tool's own fields, with this page of the main list."""
        return {self.main: [self.entry(n, detail) for n in page]}

    def remarks(self, detail: Detail) -> list[str]:
        """What the tool leaves out at this detail, other than text."""
        return []

    def added_columns(self) -> dict[int, Record] | None:
        """What a table gains for each item. None if the tool writes no table."""
        return None


class NotReady(Report):
    """Too little is embedded to say anything yet."""

    def __init__(self, view: View, main: str = "result") -> None:
        super().__init__(view, 0, complete=False)
        self.main = main

    def entry(self, n: int, detail: Detail) -> Any:
        raise IndexError(n)


def cut(text: str, detail: Detail) -> str:
    return text if detail.text is None else excerpt(text, detail.text)


def one_line(text: str) -> str:
    return " ".join(text[:2000].split())


def spread(scores: np.ndarray) -> dict[str, float]:
    """Enough of how scores in ten-thousandths lie for a caller to choose a cut-off."""
    return dict(zip(_SPREAD, map(shown, np.quantile(scores, list(_SPREAD.values()), method="lower")), strict=True))
