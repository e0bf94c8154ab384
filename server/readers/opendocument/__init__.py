"""ODT: the body with its tables, frames, notes and comments, then the page's header and footer."""

from .. import markdown
from ..archive import Element, member, open_archive, parse_xml
from ..content import HIDDEN_TEXT_NOTE, Block, Content, Source
from .numbering import Numbering
from .story import Story
from .styles import Styles


def read(source: Source) -> Content:
    archive = open_archive(source.data)
    document = parse_xml(archive.read("content.xml"))
    shared = parse_xml(member(archive, "styles.xml") or b"<none/>")
    styles = Styles([shared, document])
    story = Story(styles, Numbering(styles))
    parts = list(story.paragraphs(document.find("{*}body")))
    margins = _margins(shared, story)
    if margins:
        parts += [markdown.heading("Page header and footer", 1), *margins]
    notes = [HIDDEN_TEXT_NOTE] if story.has_hidden_text else []
    return Content([Block(markdown.paragraphs(parts))], notes=notes)


def _margins(shared: Element, story: Story) -> list[str]:
    """The texts of the headers and footers, each once. A bare page number is none."""
    texts: list[str] = []
    for page in shared.iter("{*}master-page"):
        texts += story.paragraphs(page)
    return [text for text in dict.fromkeys(texts) if any(map(str.isalpha, text))]
