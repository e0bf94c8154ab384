"""`at` with no line: a file's definitions or headings, or a folder's files with their chief ones."""

from collections.abc import Iterator
from functools import partial

from ....errors import InputError
from ...answers.detail import Detail
from ...answers.report import Report
from ...answers.table import csv_lines
from ...answers.view import View
from ...items import splits
from ...items.corpora import walk_paths
from ...items.corpus import Corpus
from ...items.document import Document
from ...items.places import Address
from ...items.source import CorpusSource
from ...items.units import Entry, units_of
from ...pipeline.call import ToolCall
from ...pipeline.opening import in_memory, open_view
from ...readers.content import ReadOptions
from ...text.terminal import printable
from ...text.wording import counted, excerpt
from .answer import SearchAnswer, SearchBody
from .arguments import SearchArguments
from .hits import short_name
from .places import screen_as_a_walk

_CHIEF_NAMES = 6
_LEAST_LINE_CHARS = 150


class Outline(Report):
    """One line for each entry: a place that `at` takes, and a name."""

    main = "outline"

    def __init__(self, view: View, lines: list[str]) -> None:
        super().__init__(view, len(lines), complete=True)
        self._lines = lines

    def entry(self, n: int, detail: Detail) -> str:
        if detail.chars is None:
            return self._lines[n]
        return excerpt(self._lines[n], max(detail.chars, _LEAST_LINE_CHARS))

    def body(self, page: range, detail: Detail) -> SearchBody:
        return SearchBody(result=[], outline=[self.entry(n, detail) for n in page])

    def as_text(self, answer: SearchAnswer) -> Iterator[str]:
        return map(printable, answer.get("outline", []))

    def as_csv(self, answer: SearchAnswer, notes: list[str]) -> Iterator[str]:
        return csv_lines([{"outline": line} for line in answer.get("outline", [])])


async def outline(call: ToolCall, arguments: SearchArguments) -> Outline:
    walk = await walk_paths(call, [arguments.at or ""], "at")
    if not walk.files:
        advice = "Give a file or a folder, or a place such as plan.md:12."
        raise InputError(" ".join(["`at` cannot be opened.", *walk.problems[:1], advice]))
    is_one_file = walk.is_one_file
    if is_one_file and walk.files[0].shown not in (arguments.paths or ()):
        await screen_as_a_walk(call, walk)
    options = ReadOptions(arguments.field or None, searching=True)
    corpus = in_memory(await call.corpora.read(call, walk, splits.for_first_list(walk, options)))
    call.note_once(*corpus.notes)
    lines = await call.in_thread(partial(_of_file if is_one_file else _of_folder, corpus), items=len(corpus))
    return Outline(await open_view(call, arguments, CorpusSource(corpus)), lines)


def _of_file(corpus: Corpus) -> list[str]:
    path = corpus.files[0].shown
    document = corpus.documents[0]
    if document.is_table:
        return list(_of_tables(path, document))
    lines = [
        f"{Address(path, entry.line, last_line=entry.end_line)} {_name_of(entry, document)}"
        for entry in _entries(document)
    ]
    return lines or _of_folder(corpus)


def _of_folder(corpus: Corpus) -> list[str]:
    lines: list[str] = []
    for file, document in zip(corpus.files, corpus.documents, strict=True):
        if document.is_table:
            lines += _of_tables(file.shown, document)
        elif document.texts:
            address = Address(file.shown, 1, last_line=document.places["end_line"][-1])
            lines.append(f"{address} {_chief_names(_entries(document))}".rstrip())
    return lines


def _of_tables(path: str, document: Document) -> Iterator[str]:
    position = 0
    while position < len(document.texts):
        rows = document.sheet_around(position)
        sheet = document.place(position).get("sheet")
        first = document.places["line"][position]
        last = document.places["end_line"][rows[-1]]
        address = Address(f"{path}#{sheet}" if sheet else path, first, last_line=last)
        columns = document.records[document.record_of[position]]
        yield f"{address} {counted(len(rows), 'row')}: {', '.join(columns)}"
        position = rows.stop


def _entries(document: Document) -> list[Entry]:
    units = units_of(document)
    return units.outline() if units else []


def _name_of(entry: Entry, document: Document) -> str:
    if document.genre == "code":
        return entry.name
    return "> " * entry.depth + short_name(entry.name)


def _chief_names(entries: list[Entry]) -> str:
    """The longest at the top level, in their order. Below a lone class or title, those of the next level too."""
    if not entries:
        return ""
    top = min(entry.depth for entry in entries)
    is_alone = sum(entry.depth == top for entry in entries) == 1
    upper = [entry for entry in entries if entry.depth <= top + is_alone]
    longest = sorted(upper, key=lambda entry: (entry.depth, entry.line - entry.end_line))[:_CHIEF_NAMES]
    names = list(dict.fromkeys(short_name(entry.name) for entry in sorted(longest)))
    rest = len(upper) - len(longest)
    return ", ".join(names) + (f" and {rest:,} more" if rest else "")
