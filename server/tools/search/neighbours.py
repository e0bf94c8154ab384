"""The items on each side of a hit, for `context`."""

from ...items.corpus import Corpus
from ...items.places import address_of


class Neighbours:
    """So many items on each side of a hit. They are its file's, whatever `where` chose, and of its sheet only."""

    def __init__(self, corpus: Corpus, item: int, positions: range, count: int) -> None:
        self._file = corpus.file(item)
        self._document = corpus.document(item)
        start = positions.start
        stop = positions.stop
        self._bounds = self._document.sheet_around(start)
        self._before = range(max(start - count, self._bounds.start), start)
        self._after = range(stop, min(stop + count, self._bounds.stop))

    @property
    def before(self) -> str:
        return self._joined(self._before)

    @property
    def after(self) -> str:
        return self._joined(self._after)

    @property
    def previous_address(self) -> str | None:
        """Of the item before all that is shown."""
        return self._address(self._before.start - 1)

    @property
    def next_address(self) -> str | None:
        """Of the item after all that is shown."""
        return self._address(self._after.stop)

    def _joined(self, positions: range) -> str:
        texts = [self._document.texts[position] for position in positions]
        has_several_lines = self._document.is_passages or any("\n" in text for text in texts)
        separator = "\n\n" if has_several_lines else "\n"
        return separator.join(texts)

    def _address(self, position: int) -> str | None:
        if self._file is None or position not in self._bounds:
            return None
        return str(address_of(self._file.shown, self._document, position))
