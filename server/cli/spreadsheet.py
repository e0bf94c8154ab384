"""Answers as CSV. Labels and groups are written back beside the user's own columns."""

import csv
import sys
from collections.abc import Iterator
from typing import Any

from ..index.corpus import Corpus
from ..sources.document import ReadOptions, read_table, read_text
from ..sources.readers.table import fold
from ..tools.arguments import Arguments
from .terminal import spreadsheet_cell

Record = dict[str, Any]


def write_csv(command: str, answer: dict[str, Any], corpus: Corpus, arguments: Arguments) -> None:
    if command == "search":
        records = answer["result"]
    elif command == "compare":
        records = list(_comparison(answer, corpus))
    else:
        added = _labels(answer) if command == "classify" else _groups(answer)
        is_table = all(item.row for item in corpus.items) and arguments.split in ("auto", "rows")
        if is_table:
            records = _written_back(corpus, arguments, added)
        else:
            records = [_item(corpus, index) | added[index] for index in sorted(added)]
    columns = list(dict.fromkeys(name for record in records for name in record))
    writer = csv.writer(sys.stdout)
    writer.writerows([map(spreadsheet_cell, columns)] if columns else [])
    writer.writerows([spreadsheet_cell(record.get(name, "")) for name in columns] for record in records)


def _item(corpus: Corpus, index: int, side: str = "") -> Record:
    item = corpus.items[index]
    fields = {"path": item.file.shown if item.file else "", "line": item.line, "text": item.text}
    return {side or "index": index} | {f"{side}_{name}" if side else name: value for name, value in fields.items()}


def _comparison(answer: dict[str, Any], corpus: Corpus) -> Iterator[Record]:
    if "duplicates" in answer:
        for number, (group, details) in enumerate(zip(answer["duplicates"], answer["duplicate_details"], strict=True)):
            yield from ({"group": number, "differs": "; ".join(details["differs"])} | _item(corpus, n) for n in group)
        return
    for pair in answer["pairs"]:
        sides = _item(corpus, pair["a"], "a") | _item(corpus, pair["b"], "b")
        yield {"score": pair["score"], "differs": "; ".join(pair["differs"])} | sides


def _labels(answer: dict[str, Any]) -> dict[int, Record]:
    names = ("label", "score", "runner_up", "margin")
    return {row["index"]: {name: row[name] for name in names} for row in answer["result"]}


def _groups(answer: dict[str, Any]) -> dict[int, Record]:
    return {
        index: {"group": group["group"], "keywords": " ".join(group["keywords"])}
        for group in answer["result"]
        for index in group["indices"]
    }


def _written_back(corpus: Corpus, arguments: Arguments, added: dict[int, Record]) -> list[Record]:
    """Every row of the tables, those without text too. A new column never replaces one of the user's."""
    by_row = {(item.file, item.row): added.get(index, {}) for index, item in enumerate(corpus.items)}
    files = list(dict.fromkeys(item.file for item in corpus.items if item.file))
    rows: list[tuple[Record, Record]] = []
    own: dict[str, str] = {}
    for file in files:
        decoded = read_text(file)
        table = (
            read_table(file, decoded[0], ReadOptions(arguments.field, arguments.split, "lines")) if decoded else None
        )
        if table:
            own |= dict.fromkeys(table.fields(), "")
            source = {"path": file.shown} if len(files) > 1 else {}
            rows += [(row.cells, source | by_row.get((file, n), {})) for n, row in enumerate(table.rows(), 1)]
    taken, names = set(map(fold, own)), dict[str, str]()
    for name in dict.fromkeys(name for _, new in rows for name in new):
        names[name] = name
        while fold(names[name]) in taken:
            names[name] = "predicted_" + names[name]
    return [own | cells | {names[name]: value for name, value in new.items()} for cells, new in rows]
