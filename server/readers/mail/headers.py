"""A message's headers as a mail program shows them.

The standard library's newer parser does that too, but takes ten times as long as all the rest of a message.
"""

import email.header
import email.utils
import re
from email.errors import HeaderParseError

from ..content import BinaryError
from ..decoding import decode_labelled
from ..documents.markdown import single_spaced

_ENCODED_WORDS = re.compile(r"=\?[^?\s]++\?[bBqQ]\?[^?]*+\?=(?:\s*+=\?[^?\s]++\?[bBqQ]\?[^?]*+\?=)*+")
_NEEDLESS_QUOTES = re.compile(r'"([^"()<>@,:;.\\\[\]]+)"(?= ?<)')
_BARE_ADDRESS = re.compile(r"(^|, )<([^<>\s]+)>")
_MAX_CHARS = 20_000


def header_text(raw: str, charset: str | None = None) -> str:
    """A header's value. `charset` is the body's, which careless programs use for the headers too."""
    if not raw.isascii():
        raw = _decoded(raw.encode("utf-8", "surrogateescape"), charset)
    text = single_spaced(raw)
    if "=?" not in text:
        return text
    # The library takes quadratic time over encoded words.
    decoded = _ENCODED_WORDS.sub(_decoded_words, text[:_MAX_CHARS]) + text[_MAX_CHARS:]
    return single_spaced(decoded)


def addresses(text: str) -> str:
    """A list of addresses, without the quotes and brackets that it can do without."""
    if "<" not in text:
        return text
    return _BARE_ADDRESS.sub(r"\1\2", _NEEDLESS_QUOTES.sub(r"\1", text))


def sortable_date(text: str) -> str:
    """A date as the sender's clock showed it, or else as it is written."""
    try:
        return email.utils.parsedate_to_datetime(text).isoformat(" ")[:19]
    except (ValueError, OverflowError):
        return text


def _decoded_words(words: re.Match[str]) -> str:
    try:
        parts = email.header.decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(part if isinstance(part, str) else _labelled(part, charset) for part, charset in parts)


def _decoded(data: bytes, charset: str | None) -> str:
    try:
        return data.decode()
    except ValueError:
        return _labelled(data, charset)


def _labelled(data: bytes, charset: str | None) -> str:
    try:
        return decode_labelled(data, charset).text
    except BinaryError:
        return data.decode(errors="replace")
