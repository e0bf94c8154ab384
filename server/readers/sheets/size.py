"""The limit on a workbook's cells. A small file can stand for very many."""

from ..content import UnreadableError

MOST_CELLS = 30_000_000
"""In the rows and columns that a sheet uses."""


class TooManyCellsError(UnreadableError):
    def __init__(self) -> None:
        super().__init__(f"has a sheet of over {MOST_CELLS:,} cells; split it, or save it as CSV")
