"""What a search chose, and the text and the place of each choice."""

from collections.abc import Sequence
from typing import NamedTuple

from ...items.corpus import Corpus
from ...items.places import Address, address_of
from ...items.units import Unit, Units, units_of
from ...readers.passages import Span
from ...text.wording import excerpt
from .relevance import Quality

_NAME_CHARS = 60
_START_CHARS = 40


class Hit(NamedTuple):
    """An item that a search chose. It counts through the corpus that was ranked."""

    item: int
    score: float
    """In ten-thousandths, as is the next."""
    similarity: float | None = None
    """The cosine, where the score is more than that."""
    part: Span | None = None
    """The best part of a long row or text."""
    copies: Sequence[int] = ()
    """The other passages with the same text."""
    relevance: float | None = None
    quality: Quality | None = None
    query: int | None = None
    """Which of several queries it is for."""
    unit: Unit | None = None
    """What is shown for a passage."""


class Claims:
    """The units that hits have taken. Passages in one unit are one hit."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._spans: dict[int, list[Span]] = {}

    def has(self, item: int) -> bool:
        spans = self._spans.get(int(self._corpus.owners[item]))
        if not spans:
            return False
        start, end = units_at(self._corpus, item).whole.span_of(int(self._corpus.positions[item]))
        return any(2 * (min(end, last) - max(start, first)) >= end - start for first, last in spans)

    def take(self, item: int) -> Unit | None:
        """The item's unit, up to those that were taken before. None for an item that is no passage."""
        unit = unit_of(self._corpus, item)
        if unit is None:
            return None
        units = units_at(self._corpus, item)
        spans = self._spans.setdefault(int(self._corpus.owners[item]), [])
        start = max([unit.span[0], *(last for _, last in spans if last <= unit.best[0])])
        end = min([unit.span[1], *(first for first, _ in spans if first >= unit.best[1])])
        unit = unit._replace(span=units.whole.trimmed(start, end))
        spans.append(units.claim(unit))
        return unit


def units_at(corpus: Corpus, item: int) -> Units:
    """Those of a passage's document."""
    return corpus.document(item).once(Units)


def unit_of(corpus: Corpus, item: int) -> Unit | None:
    """The unit of a passage. If `where` left out a part of that, it is the passage alone."""
    units = units_of(corpus.document(item))
    if units is None:
        return None
    position = int(corpus.positions[item])
    unit = units.around(position)
    if corpus.chosen is None:
        return unit
    positions = units.whole.positions_in(unit.span)
    first = item - (position - positions.start)
    is_all_chosen = first >= 0 and corpus.positions[first : first + len(positions)].tolist() == list(positions)
    return unit if is_all_chosen else unit._replace(span=unit.best)


def pointer(corpus: Corpus, hit: Hit) -> str:
    """A hit in one short string: a place that `at` takes, and a name."""
    file = corpus.file(hit.item)
    text = corpus.texts[hit.item]
    if file is None or hit.unit is None:
        return f"{corpus.address(hit.item)} {_start_of(text)}"
    shown = units_at(corpus, hit.item).excerpt(hit.unit)
    address = address_of(file.shown, corpus.document(hit.item), int(corpus.positions[hit.item]))
    if address.ordinal is None:
        address = Address(file.shown, shown.line, last_line=shown.end_line)
    return f"{address} {short_name(hit.unit.name) or _start_of(text)}"


def short_name(name: str) -> str:
    """Of a section, its own heading. Of a hunk, the hash stays too."""
    first, *others = name.split(" > ")
    word = first.partition(" ")[0]
    is_commit = len(word) >= 7 and not word.strip("0123456789abcdef")
    last = excerpt(others[-1] if others else first, _NAME_CHARS)
    return f"{word} {last}" if is_commit and others else last


def _start_of(text: str) -> str:
    return excerpt(" ".join(text[: 4 * _START_CHARS].split()), _START_CHARS)
