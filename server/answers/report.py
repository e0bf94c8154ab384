"""An answer before it is fitted to a size: a main list, and ways to say the same more briefly."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from ..context import Call
from ..index.corpus import Corpus
from ..wording import excerpt

_HIGHLIGHT_CHARS = 400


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
    """The most labels in `counts`."""
    matrix: bool = True


WHOLE = Detail()


class Report(ABC):
    main = "result"
    for_more = ""
    """How to get a longer list."""
    briefer: ClassVar[tuple[Detail, ...]] = (Detail(600), Detail(300), Detail(150), Detail(80))
    """Tried in turn, to fit the whole list."""
    paged: ClassVar[tuple[Detail, ...]] = (Detail(80), Detail(24))
    """Tried in turn, until a page can be made."""

    def __init__(self, call: Call, corpus: Corpus, length: int, *, complete: bool) -> None:
        self.corpus = corpus
        self.length = length
        self.complete = complete
        self._names_root = len(call.roots.folders) > 1

    @property
    def is_slight(self) -> bool:
        """Whether writing it out is sure to take no time to speak of."""
        return False

    @abstractmethod
    def entry(self, n: int, detail: Detail) -> Any:
        """Entry `n` of the main list."""

    def body(self, page: range, detail: Detail) -> dict[str, Any]:
        """The tool's own fields, with this page of the main list."""
        return {self.main: [self.entry(n, detail) for n in page]}

    def remarks(self, detail: Detail) -> list[str]:
        """What the tool leaves out at this detail, other than text."""
        return []

    def text(self, text: str, detail: Detail) -> str:
        return text if detail.text is None else excerpt(text, detail.text)

    def place(self, index: int) -> dict[str, Any]:
        item = self.corpus.items[index]
        if item.file is None:
            return {}
        root = {"root": item.file.root} if self._names_root else {}
        row = {} if item.row is None else {"row": item.row}
        return {**root, "path": item.file.shown, "line": item.line, "end_line": item.end_line, **row}

    def items(self, indices: Iterable[int], detail: Detail) -> dict[str, Any]:
        """Describe items that are pointed at by index, unless the caller wrote them and sees them whole."""
        if not detail.described or (self.corpus.items[0].file is None and detail.text is None):
            return {}
        limit = min(detail.text or _HIGHLIGHT_CHARS, _HIGHLIGHT_CHARS)
        described = [
            {"index": index, "text": excerpt(self.corpus.items[index].text, limit), **self.place(index)}
            for index in dict.fromkeys(indices)
        ]
        return {"items": described} if described else {}


class NotReady(Report):
    """Too little is embedded to say anything yet."""

    def __init__(self, call: Call, corpus: Corpus, main: str = "result") -> None:
        super().__init__(call, corpus, 0, complete=False)
        self.main = main

    def entry(self, n: int, detail: Detail) -> Any:
        raise IndexError(n)
