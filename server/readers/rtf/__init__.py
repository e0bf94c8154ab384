"""RTF: the body with its tables and text boxes, then notes, comments, headers and footers.

striprtf would be shorter, but it shows hidden and deleted text, and drops footnotes and headers without a word.
"""

import codecs

from .. import markdown, text
from ..content import HIDDEN_TEXT_NOTE, Block, Content, ScanError, Source
from .interpreter import BODY, Interpreter


def read(source: Source) -> Content:
    data = source.data.removeprefix(codecs.BOM_UTF8).lstrip()
    if not data.startswith(b"{\\rtf"):
        return text.read(source._replace(ending=""))
    content = rtf_content(data)
    if not content.printed() and b"\\pict" in data:
        raise ScanError
    return content


def rtf_content(data: bytes) -> Content:
    interpreter = Interpreter()
    interpreter.run(data)
    parts: list[str] = []
    for title, story in interpreter.stories.items():
        paragraphs = story.finished()
        if title == BODY:
            parts += paragraphs
        elif paragraphs:
            parts += [markdown.heading(title, 1), *dict.fromkeys(paragraphs)]
    content = Content([Block(markdown.paragraphs(parts))])
    if interpreter.has_hidden_text:
        content.notes.append(HIDDEN_TEXT_NOTE)
    if interpreter.is_cut_short:
        content.notes.append("it ends too early, so the rest may be missing")
    if interpreter.has_undecoded_text:
        content.notes.append("some letters could not be decoded")
    return content
