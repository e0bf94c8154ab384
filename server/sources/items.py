"""Cut what a reader found into the items of a document."""

import itertools
import json
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from .. import limits
from ..semantics.terms import name_ids, term_ids
from ..wording import counted, listed
from .document import Document
from .machine_made import without_base64
from .passages import code, events, prose
from .passages.logs import is_repetitive
from .passages.packing import Passage
from .readers.content import Block, Content, ReadOptions
from .readers.table import FieldError, Row, Table, named_fields, text_field

_LINE = re.compile(r"\S[^\n]*")


class Item(NamedTuple):
    text: str
    place: Mapping[str, Any]
    defines: tuple[str, ...] = ()
    record: int = 0


def document_of(content: Content, options: ReadOptions, besides: Iterable[str] = ()) -> Document:
    """`besides` are fields that cannot be the text. Raises InputError past a limit."""
    document = Document(notes=list(content.notes), guessed_encoding=content.guessed_encoding)
    document.is_table = bool(content.tables)
    split = "passages" if options.split == "auto" and options.text_split == "lines" else options.text_split
    split = options.text_split if content.is_verbatim else split
    if content.tables:
        items = _of_tables(content.tables, options, [options.besides, *besides], document)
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


def _of_tables(tables: list[Table], options: ReadOptions, besides: list[str], document: Document) -> list[Item]:
    """A sheet without the field is skipped, if another has it."""
    items, records, errors = list[Item](), list[dict[str, str]](), list[str]()
    for table in tables:
        before = len(records)
        try:
            rows = _rows(table, options, besides, records, document.notes)
            items += itertools.islice(_split_rows(rows, options.split), limits.ITEMS + 1)
        except FieldError as error:
            errors.append(str(error))
        if table.sheet and len(records) > before:
            document.sheets.append((table.sheet, len(records) - before))
    if errors and not items:
        document.field_error = errors[0]
    elif errors:
        document.notes.append(f"skipped {counted(len(errors), 'sheet')}. {errors[0].rstrip('.')}")
    runs = [(names, [list(row.values()) for row in rows]) for names, rows in itertools.groupby(records, tuple)]
    if options.split != "files":
        document.arrays["records"] = json.dumps(runs, ensure_ascii=False, separators=(",", ":")).encode()
    return items


def text_fields(table: Table, options: ReadOptions, besides: list[str]) -> list[str] | None:
    """None for the whole row, which is what a search reads unless it is told otherwise."""
    if options.field:
        return named_fields(table, options.field, options.argument)
    return list(table.text_fields) or (None if options.searching else [text_field(table, besides, options.argument)])


def row_text(row: Row, fields: list[str] | None) -> str:
    if fields is None and len(row.cells) > 1:
        return "\n".join([f"{name}: {cell}" for name, cell in row.cells.items() if cell])
    return "\n".join([cell for name in fields or row.cells if (cell := row.cells.get(name))])


def _rows(
    table: Table, options: ReadOptions, besides: list[str], records: list[dict[str, str]], notes: list[str]
) -> Iterator[Item]:
    has_rows = any(not row.broken for row in table.rows())
    fields = text_fields(table, options, besides) if has_rows else None
    broken, empty, blank = list[str](), 0, dict.fromkeys(table.header, "")
    for number, row in enumerate(table.rows(), 1):
        records.append(row.cells if len(row.cells) >= len(blank) else blank | row.cells)
        if row.broken:
            broken.append(f"{row.line}" if row.line == row.end_line else f"{row.line}-{row.end_line}")
        elif text := row_text(row, fields):
            place = {
                "line": row.line,
                "end_line": row.end_line,
                "row": number,
                "sheet": table.sheet,
                "section": row.section,
            }
            yield Item(text, place, (), len(records) - 1)
        else:
            empty += 1
    own = [table.note] if table.note else []
    if fields and not options.field and not table.text_fields and len(table.fields(1)) > 1:
        own.append(f"the text was taken from the field {listed(fields)}")
    if empty:
        own.append(f"skipped {counted(empty, 'row')} with nothing in {listed(fields or ['any field'])}")
    if broken:
        own.append(
            f"skipped {counted(len(broken), 'broken row')}, at line {listed(broken)} (check its quotes and separators)"
        )
    notes += [f"{note} (sheet {table.sheet})" if table.sheet else note for note in own]


def _split_rows(rows: Iterable[Item], split: str) -> Iterator[Item]:
    if split == "files":
        if every := list(rows):
            place = {
                "line": every[0].place["line"],
                "end_line": every[-1].place["end_line"],
                "sheet": every[0].place["sheet"],
            }
            yield Item("\n\n".join(row.text for row in every), place)
    elif split == "passages":
        for row in rows:
            yield from (
                row._replace(text=row.text[part.start : part.end]) for part in prose.Outline().passages(row.text)
            )
    else:
        yield from rows
