"""Cut what a reader found into the items of a document."""

import itertools
import re
from array import array
from collections.abc import Iterable, Iterator

from .. import limits
from ..files.machine_made import without_base64
from ..readers.content import Block, Content, ReadOptions
from ..readers.logs import events
from ..readers.logs.templates import is_repetitive
from ..readers.passages import code, prose
from ..readers.passages.packing import Passage
from ..semantics.terms import name_ids, term_ids
from .document import Document
from .item import Item
from .row_items import items_of_tables

_LINE = re.compile(r"\S[^\n]*")


def document_of(content: Content, options: ReadOptions, besides: Iterable[str] = ()) -> Document:
    """`besides` are fields that cannot be the text. Raises InputError past a limit."""
    document = Document(notes=list(content.notes), guessed_encoding=content.guessed_encoding)
    document.is_table = bool(content.tables)
    split = "passages" if options.split == "auto" and options.text_split == "lines" else options.text_split
    split = options.text_split if content.is_verbatim else split
    if content.tables:
        items = items_of_tables(content.tables, options, [options.besides, *besides], document)
    else:
        document.is_passages, document.is_code = split == "passages", any(b.kind == "code" for b in content.blocks)
        items = _whole(content) if split == "files" else _of_blocks(content.blocks, split, document.notes)
    metadata = prose.front_matter(content.blocks[0].text)[1] if content.blocks and document.is_passages else ""
    fill(document, items, options, metadata)
    if split == "lines" and not content.tables and is_repetitive(document.texts):
        document.notes.append("most lines repeat but for their numbers; `split` set to templates counts each kind once")
    return document


def fill(document: Document, items: Iterable[Item], options: ReadOptions, metadata: str = "") -> None:
    taken = list(itertools.islice(items, limits.ITEMS + 1))
    if len(taken) > limits.ITEMS:
        raise limits.too_many_items()
    document.texts = [item.text for item in taken]
    names = dict.fromkeys(itertools.chain.from_iterable(dict.fromkeys(tuple(item.place) for item in taken)))
    columns = {name: [item.place.get(name) for item in taken] for name in names}
    document.places = {name: column for name, column in columns.items() if any(column)}
    document.record_of = [item.record for item in taken] if "records" in document.arrays else []
    if options.searching:
        sections = document.places.get("section") or [""] * len(taken)
        about = term_ids(re.sub(r"(?m)^[\w-]+ ?[:=]", "", metadata))
        known = {section: term_ids(section or "") + about for section in set(sections)}
        for name, terms in (
            ("text", list(map(term_ids, document.texts if document.is_code else map(_under_heading, taken)))),
            ("section", list(map(known.__getitem__, sections))),
            ("defined", [name_ids(item.defines) for item in taken]),
        ):
            document.arrays[name] = b"".join(terms)
            document.arrays[f"{name} counts"] = array("I", [len(own) // 4 for own in terms]).tobytes()


def _under_heading(item: Item) -> str:
    """Only a section's first passage has the heading in it, and would win by that alone."""
    title = "" if "row" in item.place else (item.place.get("section") or "").rpartition(" > ")[2]
    return item.text if title[:20] in item.text else f"{title}\n{item.text}"


def _whole(content: Content) -> Iterator[Item]:
    # It keeps its leading blank lines, so that lines inside it can be counted.
    if (text := content.printed().rstrip()).strip():
        spans = [span for block in content.blocks for span in block.lines or ()] or [(1, text.count("\n") + 1)]
        yield Item(text, {"line": spans[0][0], "end_line": spans[-1][1]})


def _of_blocks(blocks: list[Block], split: str, notes: list[str]) -> Iterator[Item]:
    outline, first_line = prose.Outline(), 1
    for block in blocks:
        text = block.text if split == "lines" else without_base64(block.text)
        if len(text) < len(block.text) and (note := 'base64 was left out, and stands as "…"') not in notes:
            notes.append(note)
        line = position = 0
        for start, end, section, defines in _passages(text, block, split, outline):
            line, position = line + text.count("\n", position, start), start
            last = line + text.count("\n", start, end)
            spans = block.lines[line : last + 1] if block.lines else [(first_line + line, first_line + last)]
            lines = min(spans)[0], max(end for _, end in spans)
            yield Item(
                text[start:end], {"line": lines[0], "end_line": lines[1], "section": section, **block.place}, defines
            )
        first_line += text.count("\n") + 2


def _passages(text: str, block: Block, split: str, outline: prose.Outline) -> Iterable[Passage]:
    if split == "lines":
        return (Passage(line.start(), line.start() + len(line[0].rstrip())) for line in _LINE.finditer(text))
    if len(text) > (most := limits.ITEMS * code.PASSAGE_BYTES) and len(text) - sum(map(text.count, " \t\n")) > most:
        raise limits.too_many_items("passages")
    if block.kind == "log":
        return events.passages(text)
    return code.passages(text) if block.kind == "code" else outline.passages(text)
