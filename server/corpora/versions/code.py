"""Two versions of code. Their items are lines, and a line's depth is part of what it says."""

from ...semantics.changes.words import WordReader
from ..corpus import Corpus
from ..document import Document
from ..item import ItemKind
from .version import Version, Versions

_READER = WordReader(is_verbatim=True)


def is_code(corpus: Corpus) -> bool:
    return all(document.is_code and not document.is_table for document in corpus.documents if document.texts)


def versions_of_code(new: Corpus, old: Corpus) -> Versions:
    """Both corpora, whose items are whole files, as their lines."""
    return Versions(_version(new), _version(old), _READER, ["depth", ""])


def _version(files: Corpus) -> Version:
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
