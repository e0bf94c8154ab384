"""The blocks of prose, code and logs as items."""

import re
from collections.abc import Iterable, Iterator

from .. import limits
from ..files.machine_made import without_base64
from ..readers.content import Block, Content, LineRange
from ..readers.logs import passages as log_passages
from ..readers.passages import Passage, asciidoc, code, diff
from ..readers.passages.prose import Outline
from .document import Item

_LINE = re.compile(r"\S[^\n]*")
_BASE64_NOTE = 'base64 was left out, and stands as "…"'


def whole_file_items(content: Content) -> list[Item]:
    """One item with all of the text, or none if there is no text."""
    # It keeps its leading blank lines, so that lines inside it can be counted.
    text = content.printed().rstrip()
    if not text:
        return []
    ranges = [line_range for block in content.blocks for line_range in block.lines or ()]
    if not ranges:
        return [Item(text, {"line": 1, "end_line": text.count("\n") + 1})]
    return [Item(text, {"line": ranges[0][0], "end_line": ranges[-1][1]})]


def items_of_blocks(blocks: list[Block], split: str, notes: list[str], *, is_search: bool) -> Iterator[Item]:
    """Lines or passages, as `split` says. What is left out is added to `notes`."""
    outline = Outline()
    printed_line = 1
    for block in blocks:
        if split == "lines":
            text = block.text
            passages = _lines(text)
        else:
            text = without_base64(block.text)
            passages = _passages(text, block, outline)
        if len(text) < len(block.text) and _BASE64_NOTE not in notes:
            notes.append(_BASE64_NOTE)
        items = _located(passages, text, block, printed_line)
        # A speaker's name helps a search, but would make a group of all that one person says.
        yield from _with_speaker(items, block.speaker) if is_search and block.speaker else items
        # An empty line is printed between two blocks.
        printed_line += text.count("\n") + 2


def event_items(log: Block) -> Iterator[Item]:
    """The lines of a log, each with those that continue it."""
    return _located(log_passages.events(log.text), log.text, log, printed_line=1)


def _lines(text: str) -> Iterator[Passage]:
    for line in _LINE.finditer(text):
        yield Passage(line.start(), line.start() + len(line[0].rstrip()))


def _passages(text: str, block: Block, outline: Outline) -> Iterable[Passage]:
    _refuse_if_too_long(text)
    if block.genre == "log":
        return log_passages.passages(text)
    if block.genre == "code":
        return code.passages(text)
    if block.genre == "diff":
        return diff.passages(text)
    if block.genre == "speech":
        return [Passage(0, len(text))]
    if block.genre == "asciidoc":
        return outline.passages(text, find=asciidoc.landmarks)
    return outline.passages(text)


def _refuse_if_too_long(text: str) -> None:
    """Raise at once for a text that even the largest passages cannot hold within the limit."""
    most_chars = limits.ITEMS * code.PASSAGE_BYTES
    if len(text) > most_chars:
        white_space = sum(map(text.count, " \t\n"))
        if len(text) - white_space > most_chars:
            raise limits.too_many_items("passages")


def _located(passages: Iterable[Passage], text: str, block: Block, printed_line: int) -> Iterator[Item]:
    """Each passage as an item with its place. `printed_line` is where the block starts in the printed text."""
    first = 0
    counted_to = 0
    last_end = None
    for start, end, section, defines in passages:
        first += text.count("\n", counted_to, start)
        counted_to = start
        last = first + text.count("\n", start, end)
        if block.lines:
            line, end_line = _covering(block.lines[first : last + 1])
        else:
            line = printed_line + first
            end_line = printed_line + last
        place = {"line": line, "end_line": end_line, "section": section, **block.place}
        item = Item(text[start:end], place, defines, gap=_gap_before(text, start, last_end))
        last_end = end
        yield _as_speech(item, block.speaker, block.times[first]) if block.times else item


def _gap_before(text: str, start: int, last_end: int | None) -> str:
    if last_end is not None:
        return text[last_end:start]
    line_start = text.rfind("\n", 0, start) + 1
    return "\n\n" + text[line_start:start]


def _as_speech(item: Item, speaker: str, time: str) -> Item:
    place = {**item.place, "section": speaker or None, "time": time}
    return Item(item.text.replace("\n", " "), place)


def _with_speaker(items: Iterable[Item], speaker: str) -> Iterator[Item]:
    for item in items:
        yield item._replace(text=f"{speaker}: {item.text}")


def _covering(ranges: list[LineRange]) -> LineRange:
    firsts, lasts = zip(*ranges, strict=True)
    return min(firsts), max(lasts)
