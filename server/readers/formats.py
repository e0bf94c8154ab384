"""The table of formats: which reader a file gets, and what the rest of the program must know of that reader."""

import codecs
import re
from typing import NamedTuple

from . import ocr
from .chats.whatsapp import is_whatsapp

HEAD_BYTES = 16 << 10
"""The headers that servers add to a mail may be this long."""

# A repository has thousands of these, and nobody saves a mail or a document under them.
_TRUSTED_ENDINGS = frozenset(
    """.c .cc .cpp .cs .css .diff .go .h .hpp .java .js .json .jsx .kt .md .patch .php .py .rb .rs .rst .scala .sh .sql
    .swift .toml .ts .tsx .yaml .yml""".split()
)
_HEADERS = re.compile(
    rb"(?P<separator>From [^\n]*\n|\d+ *\n)?(?P<fields>(?:[A-Za-z][\w.-]*:[^\n]*+\n(?:[ \t]++\S[^\n]*+\n)*+)++)"
)
_FIELD = re.compile(rb"^([\w.-]+):([^\n]*+(?:\n[ \t][^\n]*+)*+)", re.MULTILINE)
_FROM_SERVERS = {b"received", b"return-path", b"delivered-to", b"x-mozilla-status"}
_FROM_PROGRAMS = {b"message-id", b"mime-version", b"content-type"}
_GIT_PATCH_DATE = b"Mon Sep 17 00:00:00 2001"
_PAGE = re.compile(rb"(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)


class Format(NamedTuple):
    """One way to read files."""

    name: str
    """The index knows it by this, so it never changes."""
    module: str
    """The module below this folder that has its `read(Source) -> Content`."""
    version: int = 1
    """Raise it whenever the same file would give other items, so that a stored document is not used."""
    is_packed: bool = False
    """It is not text on disk. What its parser extracts is stored, so that no file is parsed twice."""
    is_parsed: bool = False
    """It needs a parser, which runs in a process of its own."""
    has_attachments: bool = False
    """It may hold files of any other format."""


TEXT = Format("text", "text")
TEXT_TABLE = Format("text", "text", version=4)
LOG = Format("text", "text", version=2)
ASCIIDOC = Format("asciidoc", "documents.asciidoc", version=2)
TRANSCRIPT = Format("transcript", "documents.transcript", version=2)

# With OCR, the reader is another.
PDF = Format("pdf", "documents.pdf", version=103 if ocr.is_installed() else 3, is_packed=True, is_parsed=True)
IMAGE = Format("image", "ocr", version=PDF.version, is_packed=True, is_parsed=True)
SQLITE = Format("sqlite", "tables.sqlite", is_parsed=True)
CHAT = Format("chat", "chats.whatsapp", version=5)
WORD = Format("word", "documents.word", version=3, is_packed=True, is_parsed=True)
OPENDOCUMENT = Format("opendocument", "documents.opendocument", version=3, is_packed=True, is_parsed=True)
EPUB = Format("epub", "documents.epub", version=3, is_packed=True, is_parsed=True)
SLIDES = Format("slides", "documents.slides", version=3, is_packed=True, is_parsed=True)
WORKBOOK = Format("workbook", "tables.workbook", version=2, is_packed=True, is_parsed=True)
BINARY_WORKBOOK = WORKBOOK._replace(version=3)
PARQUET = Format("parquet", "tables.parquet", version=3, is_packed=True, is_parsed=True)
MAIL = Format("mail", "mail", version=3, is_parsed=True, has_attachments=True)
OUTLOOK = Format("mail.outlook", "mail.outlook", version=3, is_parsed=True, has_attachments=True)
RTF = Format("rtf", "documents.rtf", version=3, is_packed=True, is_parsed=True)
WEBARCHIVE = Format("webarchive", "documents.webarchive", version=3, is_packed=True, is_parsed=True)
WEBPAGE = Format("webpage", "documents.webpage", version=3, is_parsed=True)
NOTEBOOK = Format("notebook", "documents.notebook", is_parsed=True)
UNSUPPORTED = Format("unsupported", "documents", is_packed=True, is_parsed=True)
COMPRESSED = Format("compressed", "compressed", version=2, is_parsed=True)

ARCHIVE = Format("", "")
"""It has no reader, and is refused without being opened."""

SAVE_AS = {
    **dict.fromkeys((".doc", ".pages", ".wpd", ".one", ".xps", ".djvu", ".mobi"), "DOCX or PDF"),
    **dict.fromkeys((".ppt", ".pps", ".odp"), "PPTX or PDF"),
    ".numbers": "XLSX or CSV",
    ".pst": "EML or mbox",
}
"""The documents that no reader opens, each with the formats that its program can save."""

_IMAGE_ENDINGS = ".png .jpg .jpeg .tif .tiff .bmp .webp"
_ENDINGS = [
    (TEXT_TABLE, ".csv .tsv .tab .json .jsonl .ndjson"),
    (LOG, ".log .out .err"),
    (PDF, ".pdf"),
    (IMAGE, _IMAGE_ENDINGS),
    (WORD, ".docx .docm .dotx .dotm"),
    (OPENDOCUMENT, ".odt"),
    (EPUB, ".epub"),
    (SLIDES, ".pptx .pptm .ppsx .potx"),
    (WORKBOOK, ".xlsx .xlsm .xltx .xltm .xls .ods"),
    (BINARY_WORKBOOK, ".xlsb"),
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

_BINARY_ENDINGS = ".pyc .so .o .a .dll .dylib .exe .class .jar .whl .gif .ico .woff2 "
_BINARY_ENDINGS += "" if ocr.is_installed() else _IMAGE_ENDINGS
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


def needs_a_look(ending: str) -> bool:
    """Whether a file's first bytes may show another format than its ending does."""
    return ending not in _TRUSTED_ENDINGS and format_of(ending) is not ARCHIVE


def format_by_head(ending: str, head: bytes) -> Format:
    """The format of a file that has this ending and begins with these bytes."""
    by_ending = format_of(ending)
    if not needs_a_look(ending):
        return by_ending
    if head.startswith(b"SQLite format 3\0"):
        return SQLITE
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if start.startswith(b"{\\rtf"):
        return RTF
    if by_ending is UNSUPPORTED and _PAGE.match(start):
        return WEBPAGE
    by_headers = _format_by_headers(start if b"\n" in start else start.replace(b"\r", b"\n"), ending)
    if by_headers:
        return by_headers
    if ending in ("", ".txt") and is_whatsapp(start.decode(errors="ignore")):
        return CHAT
    if ending in ("", ".txt") and _is_transcript(head):
        return TRANSCRIPT
    return by_ending


def _format_by_headers(start: bytes, ending: str) -> Format | None:
    headers = _HEADERS.match(start)
    if not headers:
        return None
    separator = headers["separator"] or b""
    fields = {name.lower(): value.lower() for name, value in _FIELD.findall(headers["fields"])}
    if _FROM_SERVERS.intersection(fields) and len(fields) > 1:
        return MAIL
    has_people = b"@" in fields.get(b"from", b"") or b"to" in fields
    if not has_people:
        return WEBARCHIVE if not separator and _is_packed_page(fields) else None
    if b"from" not in fields or _GIT_PATCH_DATE in separator:
        return None
    if separator.startswith(b"From ") or _FROM_PROGRAMS.intersection(fields):
        return MAIL
    # A memo that somebody typed begins like this too, so its ending decides.
    is_bare_mail = b"@" in fields[b"from"] and b"subject" in fields and b"date" in fields
    return MAIL if is_bare_mail and ending != ".txt" else None


def _is_packed_page(fields: dict[bytes, bytes]) -> bool:
    content_type = fields.get(b"content-type", b"").strip()
    if content_type.startswith(b"multipart/related"):
        return True
    return b"mime-version" in fields and content_type.startswith(b"text/html")


def _is_transcript(head: bytes) -> bool:
    from .documents.transcript.cues import cues_of

    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    return bool(cues_of(text.splitlines(), is_certain=False))
