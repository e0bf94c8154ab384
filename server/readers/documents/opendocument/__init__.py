"""ODT: the body with its tables, frames, notes and comments, then the page's header and footer."""

from collections.abc import Iterator

from ...content import HIDDEN_TEXT_NOTE, Block, Content, Source
from .. import markdown, runs
from ..archive import Element, attribute, member, open_archive, parse_xml, tag_of
from .numbering import NumberedList, Numbering
from .styles import Styles

_SIGNS = {"s": " ", "tab": " ", "line-break": "\n"}
_ASIDES = ("text-box", "note-body", "annotation", "custom-shape")
# A "number" is only a copy of what is counted here.
_UNSEEN = ("tracked-changes", "note-citation", "binary-data", "number")


class Story:
    """Goes through a document in order, since its numbers depend on all that comes before."""

    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self.has_hidden_text = False
        self._styles = styles
        self._numbering = numbering

    def paragraphs(self, parent: Element) -> Iterator[str]:
        for element in parent:
            yield from self._texts_of(element)

    def _texts_of(self, element: Element) -> Iterator[str]:
        tag = tag_of(element)
        if not tag or tag in _UNSEEN or self._leaves_out(element):
            return
        if tag == "p":
            yield from self._paragraph_and_asides(element, "")
        elif tag == "h":
            yield from self._paragraph_and_asides(element, self._heading_label(element))
        elif tag == "list":
            yield from self._list(element, self._numbering.open_list(element), level=1)
        elif tag == "table":
            yield markdown.lines(self.paragraphs(element))
        elif tag == "table-row":
            yield markdown.table_row(" ".join(self.paragraphs(cell)) for cell in element)
        else:
            yield from self.paragraphs(element)

    def _leaves_out(self, element: Element) -> bool:
        """Whether an element is hidden. That is remembered, if it has words."""
        is_hidden = attribute(element, "display") == "none" and tag_of(element) == "section"
        if not is_hidden and not self._styles.hides(attribute(element, "style-name")):
            return False
        self.has_hidden_text |= any(map(str.strip, element.itertext()))
        return True

    def _list(self, element: Element, numbered: NumberedList, level: int) -> Iterator[str]:
        """Only an entry's first paragraph has a number."""
        for entry in element:
            for position, child in enumerate(entry):
                tag = tag_of(child)
                is_first = position == 0 or (position == 1 and tag_of(entry[0]) in ("number", "soft-page-break"))
                if tag == "list":
                    yield from self._list(child, numbered, level + 1)
                elif tag not in ("p", "h"):
                    yield from self._texts_of(child)
                elif not self._leaves_out(child):
                    is_numbered = is_first and tag_of(entry) == "list-item"
                    label = self._entry_label(entry, child, numbered, level) if is_numbered else ""
                    yield from self._paragraph_and_asides(child, label)

    def _entry_label(self, entry: Element, paragraph: Element, numbered: NumberedList, level: int) -> str:
        if not numbered.style:
            numbered.style = self._styles.list_style_of(attribute(paragraph, "style-name")) or ""
        return self._numbering.next_label(numbered, level, attribute(entry, "start-value"))

    def _heading_label(self, heading: Element) -> str:
        list_style = self._styles.list_style_of(attribute(heading, "style-name"))
        if attribute(heading, "is-list-header") == "true" or list_style not in (None, self._styles.outline):
            return ""
        start = attribute(heading, "start-value")
        return self._numbering.next_label(self._numbering.outline, _outline_level(heading), start)

    def _paragraph_and_asides(self, paragraph: Element, label: str) -> Iterator[str]:
        asides: list[Element] = []
        text = runs.finished("".join(self._runs(paragraph, asides, ())))
        if label:
            text = f"{label} {text.lstrip()}"
        if tag_of(paragraph) == "h":
            yield markdown.heading(text, _outline_level(paragraph))
        else:
            yield markdown.body(text)
        for aside in asides:
            yield from self.paragraphs(aside)

    def _runs(self, parent: Element, asides: list[Element], outer_styles: tuple[str, ...]) -> Iterator[str]:
        """The pieces of a paragraph's text. What is anchored in it goes to `asides`."""
        styles = (attribute(parent, "style-name"), *outer_styles)
        yield self._as_seen(parent.text, styles)
        for element in parent:
            tag = tag_of(element)
            if tag in _ASIDES:
                asides.append(element)
            elif tag in ("title", "desc") and tag_of(parent) == "frame":
                yield f" {element.text or ''} "
            elif tag in _SIGNS:
                yield _SIGNS[tag]
            elif tag and tag not in _UNSEEN and not self._leaves_out(element):
                yield from self._runs(element, asides, styles)
            yield self._as_seen(element.tail, styles)

    def _as_seen(self, text: str | None, styles: tuple[str, ...]) -> str:
        """The first of the styles that says anything decides."""
        if not text:
            return ""
        font, shift, line = (
            next(filter(None, (self._styles.text_property(name, wanted) for name in styles)), "")
            for wanted in ("font-name", "text-position", "text-line-through-style")
        )
        is_lowered = shift.startswith(("sub", "-"))
        position = "lowered" if is_lowered else "" if shift.startswith("0") or not shift else "raised"
        # A font that is declared twice gets a number after its name.
        return runs.marked(runs.in_font(text, font.removesuffix("1")), position, is_struck=line not in ("", "none"))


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


def _outline_level(heading: Element) -> int:
    return int(attribute(heading, "outline-level") or 1)
