"""A report: what a tool found, before it is fitted into an answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import cast

import numpy as np

from ..semantics.vectors import shown
from .detail import Detail
from .table import AddedColumns, table_lines
from .types.common import Body
from .view import View

QUANTILES = {"min": 0, "5%": 0.05, "10%": 0.1, "25%": 0.25, "50%": 0.5, "75%": 0.75, "max": 1}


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

    written_table: Path | None = None
    """The table of a streamed job, which wrote it as it went."""

    def __init__(self, view: View, length: int, *, complete: bool) -> None:
        self.view = view
        self.corpus = view.corpus
        self.length = length
        self.complete = complete
        self.model: str | None = None
        """The model that the answer names, where it is not the usual one."""
        self.html: Callable[[], Iterable[str]] | None = None
        """Gives the text of the result page, if the caller asked for one."""

    @property
    def is_slight(self) -> bool:
        """Whether writing it out is sure to take no time to speak of."""
        return False

    @abstractmethod
    def entry(self, n: int, detail: Detail) -> object:
        """Entry `n` of the main list."""

    @abstractmethod
    def body(self, page: range, detail: Detail) -> Body:
        """The tool's fields, with this page of the main list."""

    def remarks(self, detail: Detail) -> list[str]:
        """Sentences on what the body leaves out at this detail, other than text."""
        return []

    def streamed_entries(self) -> Iterator[object] | None:
        """The main list of a streamed job, which is too long for an answer. It is read from disk as it is printed."""
        return None

    def added_columns(self) -> AddedColumns | None:
        """What a table gains for each item. None if the tool writes no table."""
        return None

    def table(self, notes: list[str]) -> Iterator[str] | None:
        """The lines of the CSV file that the answer names. None if the tool writes none."""
        added = self.added_columns()
        if added is None:
            return None
        return table_lines(self.corpus, added, notes)


class NotReady(Report):
    """Too little is embedded to say anything yet."""

    def __init__(self, view: View, main: str = "result") -> None:
        super().__init__(view, 0, complete=False)
        self.main = main

    def entry(self, n: int, detail: Detail) -> object:
        raise IndexError(n)

    def body(self, page: range, detail: Detail) -> Body:
        return cast(Body, {self.main: []})


def spread(scores: np.ndarray) -> dict[str, float]:
    """The quantiles of scores in ten-thousandths: enough for a caller to choose a cut-off."""
    values = np.quantile(scores, list(QUANTILES.values()), method="lower")
    return {name: shown(value) for name, value in zip(QUANTILES, values, strict=True)}
