"""Collect the paragraphs and table rows of one flow of text in RTF, as Markdown."""

from ....text.wording import with_halves_joined
from .. import markdown, runs


class Story:
    def __init__(self) -> None:
        self.heading_level = 0
        """Of the paragraph that is being collected."""
        self.is_in_table = False
        self._paragraphs: list[str] = []
        self._rows: list[str] = []
        self._cells: list[str] = []
        self._pieces: list[str] = []

    def add(self, text: str) -> None:
        self._pieces.append(text)

    def end_paragraph(self) -> None:
        if self.is_in_table:
            self.add(" ")
            return
        text = self._take_text()
        if not text.strip():
            return
        self._end_table()
        self._paragraphs.append(
            markdown.heading(text, self.heading_level) if self.heading_level else markdown.body(text)
        )

    def end_cell(self) -> None:
        self._cells.append(self._take_text())

    def end_row(self) -> None:
        self._rows.append(markdown.table_row(self._cells))
        self._cells = []

    def finished(self) -> list[str]:
        """All paragraphs and tables, with whatever was left open."""
        self.is_in_table = False
        self.end_row()
        self.end_paragraph()
        self._end_table()
        return self._paragraphs

    def _end_table(self) -> None:
        table = markdown.lines(self._rows)
        if table:
            self._paragraphs.append(table)
        self._rows = []

    def _take_text(self) -> str:
        text = runs.finished("".join(self._pieces))
        self._pieces = []
        return with_halves_joined(text)
