"""Tell a file's format from its first bytes, where its ending is missing or misleads."""

import codecs
import re

from . import formats
from .formats import Format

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


def needs_a_look(ending: str) -> bool:
    """Whether a file's first bytes may show another format than its ending does."""
    return ending not in _TRUSTED_ENDINGS and formats.format_of(ending) is not formats.ARCHIVE


def format_by_head(ending: str, head: bytes) -> Format:
    """The format of a file that has this ending and begins with these bytes."""
    by_ending = formats.format_of(ending)
    if not needs_a_look(ending):
        return by_ending
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if start.startswith(b"{\\rtf"):
        return formats.RTF
    if by_ending is formats.UNSUPPORTED and _PAGE.match(start):
        return formats.WEBPAGE
    by_headers = _format_by_headers(start if b"\n" in start else start.replace(b"\r", b"\n"), ending)
    if by_headers:
        return by_headers
    if ending in ("", ".txt") and _is_transcript(head):
        return formats.TRANSCRIPT
    return by_ending


def _format_by_headers(start: bytes, ending: str) -> Format | None:
    headers = _HEADERS.match(start)
    if not headers:
        return None
    separator = headers["separator"] or b""
    fields = {name.lower(): value.lower() for name, value in _FIELD.findall(headers["fields"])}
    if _FROM_SERVERS.intersection(fields) and len(fields) > 1:
        return formats.MAIL
    has_people = b"@" in fields.get(b"from", b"") or b"to" in fields
    if not has_people:
        return formats.WEBARCHIVE if not separator and _is_packed_page(fields) else None
    if b"from" not in fields or _GIT_PATCH_DATE in separator:
        return None
    if separator.startswith(b"From ") or _FROM_PROGRAMS.intersection(fields):
        return formats.MAIL
    # A memo that somebody typed begins like this too, so its ending decides.
    is_bare_mail = b"@" in fields[b"from"] and b"subject" in fields and b"date" in fields
    return formats.MAIL if is_bare_mail and ending != ".txt" else None


def _is_packed_page(fields: dict[bytes, bytes]) -> bool:
    content_type = fields.get(b"content-type", b"").strip()
    if content_type.startswith(b"multipart/related"):
        return True
    return b"mime-version" in fields and content_type.startswith(b"text/html")


def _is_transcript(head: bytes) -> bool:
    from .transcript.cues import cues_of

    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    return bool(cues_of(text.splitlines(), is_certain=False))
