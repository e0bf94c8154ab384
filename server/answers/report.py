"""A report: what a tool found, before it is fitted into an answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast

from .answer import Body
from .detail import Detail
from .table import AddedColumns, Cell, table_lines
from .view import View

HtmlContent = Callable[[list[str]], Mapping[str, object]]
"""Gives the data of the HTML page. Its argument hears of what the page leaves out."""


class Report(ABC):
    """A main list of `length` entries, and the fields around it, at any detail."""

    main = "result"
    """The name of the main list."""
    for_more = ""
    """How to get a longer list, if the caller chose its length."""
    brief_chars = 120
    """The longest text of a brief answer."""
    brief_bytes = 2400
    """The size that a brief answer aims at."""
    has_table = False
    """Whether the answer names a table even if it is neither brief nor cut."""
    has_matrix = False
    """Whether the answer has a matrix, which is shown whole or not at all."""

    def __init__(self, view: View, length: int, *, complete: bool) -> None:
        self.view = view
        self.total = view.source.count
        self.files = view.source.files
        self.length = length
        self.complete = complete
        self.model: str | None = None
        """The model that the answer names, where it is not the usual one."""
        self.html_content: HtmlContent | None = None
        self.html: str | None = None
        """The text of the HTML page, if the caller asked for one."""
        self.has_workbook = False

    @property
    def is_slight(self) -> bool:
        """Whether writing it out is sure to take no time to speak of."""
        return False

    def fuller_steps(self) -> list[Detail]:
        """The details to try before those that all tools share, if its texts are long."""
        return []

    @abstractmethod
    def entry(self, n: int, detail: Detail) -> object:
        """Entry `n` of the main list."""

    @abstractmethod
    def body(self, page: range, detail: Detail) -> Body:
        """The tool's fields, with this page of the main list."""

    def notes(self, detail: Detail) -> list[str]:
        """Sentences on what the body leaves out at this detail, other than text."""
        return []

    @abstractmethod
    def as_text(self, answer: Any) -> Iterator[str]:
        """One of its answers as lines to read."""

    def as_csv(self, answer: Any, notes: list[str]) -> Iterator[str]:
        """One of its answers as the command line's CSV."""
        return self.table(notes) or iter(())

    def table(self, notes: list[str]) -> Iterator[str] | None:
        """The lines of the CSV file that the answer names. None if the tool writes none."""
        return None

    def count_rows(self) -> list[list[Cell]]:
        """A header and rows, for the workbook's second sheet."""
        return []

    def every_entry(self) -> Iterator[object] | None:
        """The main list of a streamed job, which is too long for an answer. It is read from disk as it is printed."""
        return None


class ItemTableReport(Report):
    """One whose table is the caller's items, with its own columns beside them."""

    @abstractmethod
    def added_columns(self, part: View) -> AddedColumns: ...

    def table(self, notes: list[str]) -> Iterator[str]:
        return table_lines(self.view, self.added_columns, notes)


class NotReady(Report):
    """Too little is embedded to say anything yet."""

    def __init__(self, view: View, main: str = "result") -> None:
        super().__init__(view, 0, complete=False)
        self.main = main

    def entry(self, n: int, detail: Detail) -> object:
        raise IndexError(n)

    def body(self, page: range, detail: Detail) -> Body:
        return cast(Body, {self.main: []})

    def as_text(self, answer: Any) -> Iterator[str]:
        return iter(())
