"""The table of formats: which reader a file gets, and what the rest of the program must know of that reader."""

import re
from typing import NamedTuple


class Format(NamedTuple):
    """One way to read files."""

    module: str
    """The file in this folder that has its `read(Source) -> Content`."""
    version: int = 1
    """Raise it whenever the same file would give other items, so that a stored document is not used."""
    is_packed: bool = False
    """It is not text on disk. What its parser extracts is stored, so that no file is parsed twice."""
    is_parsed: bool = False
    """It needs a parser, which runs in a process of its own."""
    has_attachments: bool = False
    """It may hold files of any other format."""


TEXT = Format("text")
TEXT_TABLE = Format("text", version=2)
LOG = Format("text", version=2)
ASCIIDOC = Format("asciidoc", version=2)
TRANSCRIPT = Format("transcript", version=2)

PDF = Format("pdf", version=2, is_packed=True, is_parsed=True)
WORD = Format("word", version=2, is_packed=True, is_parsed=True)
OPENDOCUMENT = Format("opendocument", version=2, is_packed=True, is_parsed=True)
EPUB = Format("epub", version=2, is_packed=True, is_parsed=True)
SLIDES = Format("slides", version=2, is_packed=True, is_parsed=True)
WORKBOOK = Format("workbook", version=2, is_packed=True, is_parsed=True)
PARQUET = Format("parquet", version=2, is_packed=True, is_parsed=True)
MAIL = Format("mail", version=2, is_parsed=True, has_attachments=True)
OUTLOOK = Format("mail.outlook", version=2, is_parsed=True, has_attachments=True)
RTF = Format("rtf", version=2, is_packed=True, is_parsed=True)
WEBARCHIVE = Format("webarchive", version=2, is_packed=True, is_parsed=True)
WEBPAGE = Format("webpage", version=2, is_parsed=True)
NOTEBOOK = Format("notebook", is_parsed=True)
UNSUPPORTED = Format("unsupported", is_packed=True, is_parsed=True)
COMPRESSED = Format("compressed", version=2, is_parsed=True)

ARCHIVE = Format("")
"""It has no reader, and is refused without being opened."""

SAVE_AS = {
    **dict.fromkeys((".doc", ".pages", ".wpd", ".one", ".xps", ".djvu", ".mobi"), "DOCX or PDF"),
    **dict.fromkeys((".ppt", ".pps", ".odp"), "PPTX or PDF"),
    ".numbers": "XLSX or CSV",
    ".pst": "EML or mbox",
}
"""The documents that no reader opens, each with the formats that its program can save."""

_ENDINGS = [
    (TEXT_TABLE, ".csv .tsv .tab .json .jsonl .ndjson"),
    (LOG, ".log .out .err"),
    (PDF, ".pdf"),
    (WORD, ".docx .docm"),
    (OPENDOCUMENT, ".odt"),
    (EPUB, ".epub"),
    (SLIDES, ".pptx .pptm .ppsx"),
    (WORKBOOK, ".xlsx .xlsm .xlsb .xls .ods"),
    (PARQUET, ".parquet"),
    (MAIL, ".eml .emlx .mbox"),
    (OUTLOOK, ".msg"),
    (RTF, ".rtf"),
    (WEBARCHIVE, ".mht .mhtml"),
    (ASCIIDOC, ".adoc .asciidoc"),
    (TRANSCRIPT, ".vtt .srt .sbv"),
    (WEBPAGE, ".html .htm .xhtml"),
    (NOTEBOOK, ".ipynb"),
    (UNSUPPORTED, " ".join(SAVE_AS)),
    (ARCHIVE, ".zip .tgz .tar .7z .rar"),
    (COMPRESSED, ".gz .bz2 .xz .lzma .zst"),
]
_FORMATS = {ending: form for form, endings in _ENDINGS for ending in endings.split()}

_BINARY_ENDINGS = ".pyc .so .o .a .dll .dylib .exe .class .jar .whl .png .jpg .jpeg .gif .webp .ico .woff2"
_ARCHIVE_ENDINGS = [ending for ending, form in _FORMATS.items() if form is ARCHIVE]
_COMPRESSED_ARCHIVES = (".tar.gz", ".tar.bz2", ".tar.xz", ".tar.lzma", ".tar.zst")
_NEVER_TEXT = (*_BINARY_ENDINGS.split(), *_ARCHIVE_ENDINGS, *_COMPRESSED_ARCHIVES)
_ROTATED_ENDING = re.compile(r"\.(?:log[-_])?\d[\d_-]*")
"""What rotation gives a log: .1, .2026-12-01 or .log-20261201."""


def format_of(ending: str) -> Format:
    """The format that an ending stands for."""
    if _ROTATED_ENDING.fullmatch(ending):
        return LOG
    return _FORMATS.get(ending, TEXT)


def is_never_text(name: str) -> bool:
    """Whether a file's name alone shows that no reader gets text from it."""
    return name.lower().endswith(_NEVER_TEXT)
