"""Two versions of a text. Their items are clauses, made of the lines that were read."""

import itertools
import re
from collections import defaultdict
from typing import Any

from ....errors import InputError
from ...semantics.changes.clauses import cut_alike
from ...semantics.changes.draft import Clause, Draft
from ...semantics.changes.layout import Line
from ...semantics.changes.margins import without_margins
from ...semantics.changes.words import WordReader
from ...wording import excerpt, listed
from ..corpus import Corpus
from ..document import Document
from ..item import ItemKind
from .code import is_code
from .version import Version, Versions

_RULE = re.compile(r"[-=_*|:+~#`>\s]*")
_HEADING = re.compile(r"#{1,6} +(.*)")
_MARGIN_SECTION = re.compile(r"# Page (?:header|footer|header and footer)")
_MOST_MARGIN_LINES = 20
_SHOWN_MARGIN_CHARS = 40


def versions_of_text(new: Corpus, old: Corpus) -> Versions:
    """Both corpora cut into clauses. Their items are lines or rows, or the new one's are inline texts."""
    margins: list[str] = []
    is_one_format = _endings(new) == _endings(old)
    new_draft = _draft(new, margins, is_one_format=is_one_format) if new.files else _draft_of_items(new)
    old_draft = _draft(old, margins, is_one_format=is_one_format)
    breaks_words = new_draft.breaks_words or old_draft.breaks_words
    both_have_cells = new_draft.has_cells and old_draft.has_cells
    reader = WordReader(ignores_hyphens=breaks_words, ignores_links=not is_one_format, counts_cells=both_have_cells)
    new_clauses, old_clauses = cut_alike(new_draft, old_draft, reader)
    if not old_clauses or not new_clauses:
        raise InputError("One of the versions has no words. Name two files that hold text.")
    old_version = _version(_corpus_of(old_clauses, old), old_clauses, reader)
    if new.files:
        new_version = _version(_corpus_of(new_clauses, new), new_clauses, reader)
    else:
        new_version = _version(new, new_draft.whole_lines(), reader)

    versions = Versions(new_version, old_version, reader, [""])
    if new_draft.has_cells != old_draft.has_cells and not is_one_format:
        versions.notes.append("Only one format shows the cells of tables, so a value in another column is not seen.")
    if margins:
        shown = [repr(excerpt(margin, _SHOWN_MARGIN_CHARS)) for margin in dict.fromkeys(margins)]
        versions.notes.append(f"The headers and footers of pages were not compared: {listed(shown)}.")
    return versions


def versions_of_items(new: Corpus, old: Corpus) -> Versions:
    """Both corpora with the items that they have."""
    if is_code(new) and is_code(old):
        return Versions(_verbatim_version(new), _verbatim_version(old), WordReader(is_verbatim=True), [""])
    reader = WordReader(counts_cells=True)
    new_version = _version(new, _draft_of_items(new).whole_lines(), reader)
    old_version = _version(old, _draft_of_items(old).whole_lines(), reader)
    return Versions(new_version, old_version, reader, [""])


def _endings(corpus: Corpus) -> set[str]:
    return {file.ending for file in corpus.files}


def _version(corpus: Corpus, clauses: list[Clause], reader: WordReader) -> Version:
    parts = [(clause.wording,) for clause in clauses]
    return Version(corpus, parts, [reader.identity(clause.wording) for clause in clauses])


def _verbatim_version(corpus: Corpus) -> Version:
    reader = WordReader(is_verbatim=True)
    return Version(corpus, [(text,) for text in corpus.texts], [reader.identity(text) for text in corpus.texts])


def _draft_of_items(corpus: Corpus) -> Draft:
    """A draft in which no item runs on into the next."""
    return Draft([[Line(text, True, None, index)] for index, text in enumerate(corpus.texts)])


def _draft(corpus: Corpus, margins: list[str], *, is_one_format: bool) -> Draft:
    """A draft of the lines that have words. `margins` takes the headers and footers that are left out."""
    files: list[list[Line]] = []
    for _, indices in itertools.groupby(range(len(corpus)), corpus.owners.__getitem__):
        lines = _without_margins(_lines(corpus, list(indices)), margins)
        if not is_one_format:
            lines = _without_margin_sections(lines, margins)
        if lines:
            files.append(lines)
    return Draft(files, is_one_format=is_one_format)


def _lines(corpus: Corpus, indices: list[int]) -> list[Line]:
    lines: list[Line] = []
    previous_line = 0
    for index in indices:
        text = corpus.texts[index]
        if _RULE.fullmatch(text):
            continue
        place = corpus.place(index)
        is_row = corpus.kind(index) is ItemKind.ROW
        follows_a_gap = is_row or place["line"] != previous_line + 1
        lines.append(Line(text, follows_a_gap, place.get("page"), index))
        previous_line = place["end_line"]
    return lines


def _without_margins(lines: list[Line], margins: list[str]) -> list[Line]:
    pages: defaultdict[int, list[str]] = defaultdict(list)
    for line in lines:
        if line.page:
            pages[line.page].append(line.text)
    if not pages:
        return lines
    margins += without_margins(pages)
    remaining = {number: iter(texts) for number, texts in pages.items()}
    trimmed = [line._replace(text=next(remaining[line.page])) if line.page else line for line in lines]
    return [line for line in trimmed if line.text]


def _without_margin_sections(lines: list[Line], margins: list[str]) -> list[Line]:
    """The lines before the sections in which a word processor's file has its headers and footers."""
    for position, line in enumerate(lines):
        if _MARGIN_SECTION.fullmatch(line.text) and len(lines) - position <= _MOST_MARGIN_LINES:
            margins += [later.text for later in lines[position:] if not _MARGIN_SECTION.fullmatch(later.text)]
            return lines[:position]
    return lines


def _corpus_of(clauses: list[Clause], lines: Corpus) -> Corpus:
    """The corpus whose items are these clauses."""
    by_file: list[list[Clause]] = [[] for _ in lines.files]
    for clause in clauses:
        by_file[lines.owners[clause.first_line.item]].append(clause)
    documents = [_document_of(file_clauses, lines) for file_clauses in by_file]
    return Corpus((lines.key, "clauses"), documents, lines.files)


def _document_of(clauses: list[Clause], lines: Corpus) -> Document:
    places: list[dict[str, Any]] = []
    section = None
    for clause in clauses:
        heading = _HEADING.fullmatch(clause.text)
        if heading:
            section = heading[1]
        place = lines.place(clause.first_line.item)
        del place["path"]
        place["end_line"] = lines.place(clause.last_line.item)["end_line"]
        place["section"] = section
        places.append(place)
    names = dict.fromkeys(itertools.chain.from_iterable(places))
    columns = {name: [place.get(name) for place in places] for name in names}
    return Document([clause.text for clause in clauses], ItemKind.PASSAGE, columns)
