"""AsciiDoc: text on disk, whose headings and blocks have rules of their own."""

from .. import text
from ..content import Content, Source


def read(source: Source) -> Content:
    content = text.read(source)
    content.blocks = [block._replace(genre="asciidoc") for block in content.blocks]
    return content
