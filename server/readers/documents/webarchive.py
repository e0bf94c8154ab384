"""MHTML: a web page packed as a MIME message, as browsers, Word and Confluence save it."""

from email.message import Message

from ...text.wording import counted
from .. import read_content
from ..content import Block, Content, Source, UnreadableError
from ..decoding import Decoded
from ..mail.mime import as_sent, parse_parts, payload
from .visible_text import decode_page, visible_text

_DECORATION = ("image", "font", "audio", "video", "multipart", "text")


def read(source: Source) -> Content:
    message = parse_parts(as_sent(source.data).lstrip())
    parts = list(message.walk())
    pages = [_decoded(part) for part in parts if part.get_content_type() in ("text/html", "application/xhtml+xml")]
    if not pages:
        raise UnreadableError("holds no web page; open it and save it again")
    if source.ending == ".xls":
        html = "\n".join(page.text for page in pages)
        return read_content(source._replace(data=html.encode("utf-8-sig")))
    content = Content()
    for page in pages:
        text = visible_text(page.text).text
        if text:
            content.blocks.append(Block(text))
    guess = next((page.guess for page in pages if page.guess), None)
    if guess:
        content.notes.append(f"guessed the encoding: {guess}")
    files = [part for part in parts if part.get_filename() and part.get_content_maintype() not in _DECORATION]
    if files:
        content.notes.append(f"skipped {counted(len(files), 'file')} packed with the page")
    return content


def _decoded(part: Message) -> Decoded:
    data = payload(part)
    label = part.get_content_charset()
    return decode_page(data, label)
