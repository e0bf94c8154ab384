"""Two versions of a document or of code, cut into the items that are compared."""

import itertools
import re
from collections import defaultdict
from typing import Any

from .....errors import InputError
from ....items.corpus import Corpus
from ....items.document import Document, ItemKind
from ....text.wording import excerpt, listed
from .clauses import cut_alike
from .margins import without_margins
from .version import Version, Versions
from .whole_text import Clause, Line, WholeText
from .words import WordReader

_RULE = re.compile(r"[-=_*|:+~#`>\s]*")
_HEADING = re.compile(r"#{1,6} +(.*)")
_MARGIN_SECTION = re.compile(r"# Page (?:header|footer|header and footer)")
_MOST_MARGIN_LINES = 20
_SHOWN_MARGIN_CHARS = 40

_READER = WordReader(is_verbatim=True)


def versions_of_text(new: Corpus, old: Corpus) -> Versions:
    """Both corpora cut into clauses. Their items are lines or rows, or the new one's are inline texts."""
    margins: list[str] = []
    is_one_format = _endings(new) == _endings(old)
    new_whole_text = _whole_text(new, margins, is_one_format=is_one_format) if new.files else _whole_text_of_items(new)
    old_whole_text = _whole_text(old, margins, is_one_format=is_one_format)
    breaks_words = new_whole_text.breaks_words or old_whole_text.breaks_words
    both_have_cells = new_whole_text.has_cells and old_whole_text.has_cells
    reader = WordReader(ignores_hyphens=breaks_words, ignores_links=not is_one_format, counts_cells=both_have_cells)
    new_clauses, old_clauses = cut_alike(new_whole_text, old_whole_text, reader)
    if not old_clauses or not new_clauses:
        raise InputError("One of the versions has no words. Name two files that hold text.")
    old_version = _version(_corpus_of(old_clauses, old), old_clauses, reader)
    if new.files:
        new_version = _version(_corpus_of(new_clauses, new), new_clauses, reader)
    else:
        new_version = _version(new, new_whole_text.whole_lines(), reader)

    versions = Versions(new_version, old_version, reader, [""])
    if new_whole_text.has_cells != old_whole_text.has_cells and not is_one_format:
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
    new_version = _version(new, _whole_text_of_items(new).whole_lines(), reader)
    old_version = _version(old, _whole_text_of_items(old).whole_lines(), reader)
    return Versions(new_version, old_version, reader, [""])


def _endings(corpus: Corpus) -> set[str]:
    return {file.ending for file in corpus.files}


def _version(corpus: Corpus, clauses: list[Clause], reader: WordReader) -> Version:
    parts = [(clause.wording,) for clause in clauses]
    return Version(corpus, parts, [reader.identity(clause.wording) for clause in clauses])


def _verbatim_version(corpus: Corpus) -> Version:
    reader = WordReader(is_verbatim=True)
    return Version(corpus, [(text,) for text in corpus.texts], [reader.identity(text) for text in corpus.texts])


def _whole_text_of_items(corpus: Corpus) -> WholeText:
    """A whole_text in which no item runs on into the next."""
    return WholeText([[Line(text, True, None, index)] for index, text in enumerate(corpus.texts)])


def _whole_text(corpus: Corpus, margins: list[str], *, is_one_format: bool) -> WholeText:
    """A whole_text of the lines that have words. `margins` takes the headers and footers that are left out."""
    files: list[list[Line]] = []
    for _, indices in itertools.groupby(range(len(corpus)), corpus.owners.__getitem__):
        lines = _without_margins(_lines(corpus, list(indices)), margins)
        if not is_one_format:
            lines = _without_margin_sections(lines, margins)
        if lines:
            files.append(lines)
    return WholeText(files, is_one_format=is_one_format)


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


def is_code(corpus: Corpus) -> bool:
    return all(document.is_code and not document.is_table for document in corpus.documents if document.texts)


def versions_of_code(new: Corpus, old: Corpus) -> Versions:
    """Both corpora, whose items are whole files, as their lines."""
    return Versions(_version_of_code(new), _version_of_code(old), _READER, ["depth", ""])


def _version_of_code(files: Corpus) -> Version:
    texts_by_file = dict(zip(files.owners.tolist(), files.texts, strict=True))
    documents: list[Document] = []
    parts: list[tuple[str, str]] = []
    for file in range(len(files.files)):
        every_line = enumerate(texts_by_file.get(file, "").split("\n"), start=1)
        lines = {number: line for number, line in every_line if line.strip()}
        texts = [line.strip() for line in lines.values()]
        documents.append(Document(texts, ItemKind.LINE, {"line": list(lines), "end_line": list(lines)}, is_code=True))
        parts += zip(_depths(list(lines.values())), texts, strict=True)
    identities = [(depth, _READER.identity(text)) for depth, text in parts]
    return Version(Corpus((files.key, "lines"), documents, files.files), parts, identities)


def _depths(lines: list[str]) -> list[str]:
    """How many blocks each line lies in. That stays the same when two spaces become four."""
    open_blocks: list[int] = []
    depths: list[str] = []
    for line in lines:
        indent = len(line) - len(line.lstrip())
        while open_blocks and open_blocks[-1] >= indent:
            open_blocks.pop()
        depths.append(str(len(open_blocks)))
        open_blocks.append(indent)
    return depths
