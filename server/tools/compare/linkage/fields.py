"""The cells of each item that are compared."""

import re
from collections.abc import Sequence

from ....items.corpus import Corpus
from ....pipeline.vectors import Embedded
from ....readers.tables.names import matching_fields
from .records import Records

_SAMPLED_ROWS = 500
_LONG_TEXT_CHARS = 120
_ID_NAME = re.compile(r"(?i)(?:^|[ _.])(?:id|uuid|guid|key|index|row|ref|no|nr)\.?$|^#$|(?-i:[a-z]I[dD]$)")


def field_names(corpus: Corpus, *asked: str | None) -> list[str]:
    """The columns that the first of these arguments names, if it names several of a table. Else none."""
    records = next((document.records for document in corpus.documents if document.texts and document.record_of), None)
    names = list(records[0]) if records else []
    for field in filter(None, asked):
        if matching_fields(names, field):
            return []
        found = [matching_fields(names, part.strip())[:1] for part in field.split(",")]
        if all(found):
            return [name for [name] in found]
    return []


def rows_at(corpus: Corpus, offsets: Sequence[int], names: list[str]) -> list[tuple[str, ...]]:
    if not names:
        return [(corpus.texts[offset],) for offset in offsets]
    return [tuple(cells.get(name, "") for name in names) for cells in map(corpus.cells, offsets)]


def records_of(embedded: Embedded, names: list[str]) -> Records:
    return Records(rows_at(embedded.chunk.corpus, embedded.offsets.tolist(), names), embedded.vectors)


def telling_columns(tables: list[list[dict[str, str]]]) -> list[str]:
    """The columns that all these tables have, without those of ids. None if one has long texts, which say it all."""
    samples = [records[:_SAMPLED_ROWS] for records in tables if records]
    names = [name for name in samples[0][0] if all(name in rows[0] for rows in samples)] if samples else []
    cells = {name: [row.get(name, "") for row in samples[0]] for name in names}
    if any(sum(map(len, own)) > _LONG_TEXT_CHARS * len(own) for own in cells.values()) or any(
        "," in name for name in names
    ):
        return []
    return [name for name in names if any(cells[name]) and not _is_of_ids(name, cells[name])]


def _is_of_ids(name: str, cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and _ID_NAME.search(name) is not None
