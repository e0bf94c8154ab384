"""The text that a browser shows of some HTML, as Markdown, with the lines where each part is written."""

import re
from html.parser import HTMLParser

from ..content import Block, LineRange
from ..decoding import Decoded, decode_labelled
from . import markdown, runs

_HEAD_BYTES = 64 << 10
_COMMENT_OR_SCRIPT = re.compile(r"<!--.*?(?:-->|\Z)|<script\b.*?(?:</script|\Z)", re.DOTALL | re.IGNORECASE)
_DECLARATION = re.compile(
    r"""<(?:meta\s[^<>]*?\bcharset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE
)
_UNSEEN = {"script", "style", "template", "svg", "noscript", "iframe", "object", "select"}
_VOID = set("area base br col embed hr img input link meta source track wbr".split())
_HEADING_LEVELS = {"title": 1, "h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
_PARAGRAPHS = set(
    """address article aside blockquote body dd details div dl fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6
    header hr main nav ol p pre section summary table title ul""".split()
)
_LINES = {"br", "li", "tr", "dt", "caption"}
_MAY_STAY_OPEN = ("p", "li", "td", "tr", "dt", "dd", "option")
_CONTROLS = ("a", "button", "label")
_STRUCK = {"s", "strike", "del"}
_STYLED = {"sup", "sub", *_STRUCK}
_SHORT_ROW_CHARS = 200
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none")

Attributes = list[tuple[str, str | None]]


class LenientParser(HTMLParser):
    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Older Pythons fail on a `<![` that they do not know. To a browser it is a comment."""
        try:
            return super().parse_marked_section(i, report)
        except AssertionError:
            return self.parse_bogus_comment(i)


def visible_text(html: str) -> Block:
    return Page(html).block()


def _tags_left_open(html: str) -> set[str]:
    lower = html.lower()
    left_open: set[str] = set()
    for tag in _MAY_STAY_OPEN:
        openings = re.findall(f"<{tag}[ >\n]", lower)
        if len(openings) > lower.count(f"</{tag}>"):
            left_open.add(tag)
    return left_open


def _is_hidden(attrs: Attributes) -> bool:
    values = dict(attrs)
    if values.get("hidden", "until-found") != "until-found":
        return True
    return bool(_HIDDEN_STYLE.search(values.get("style") or ""))


class Page(LenientParser):
    """Collects the lines of a page as its tags go by."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self._html = html
        self.texts: list[str] = []
        self.ranges: list[LineRange] = []
        # If an element that is never closed counted as hidden, so would all the rest.
        self._never_hidden = {*_tags_left_open(html), *_VOID, "body", "html"}
        self._unseen_tag = ""
        self._unseen_depth = 0
        self._is_in_cell = False
        self._is_preformatted = False
        self._is_after_control = False
        self._heading_level = 0
        self._styles: list[str] = []
        self._pieces: list[str] = []
        """Of the line that is being collected."""
        self._range: LineRange | None = None
        """Where that line's words are written. None until it has some."""

    def block(self) -> Block:
        """Go through the page, and give its text."""
        self.feed(without_open_tags(self._html))
        self.close()
        self._end_line()
        return Block("\n".join(self.texts).rstrip(), lines=self.ranges)

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        if self._unseen_depth:
            if tag == self._unseen_tag:
                self._unseen_depth += 1
        elif tag in _UNSEEN or (tag not in self._never_hidden and _is_hidden(attrs)):
            self._unseen_tag = tag
            self._unseen_depth = 1
        else:
            self._open(tag)

    def handle_endtag(self, tag: str) -> None:
        if not self._unseen_depth:
            self._close(tag)
        elif tag == self._unseen_tag:
            self._unseen_depth -= 1

    def handle_data(self, data: str) -> None:
        if self._unseen_depth:
            return
        first_line, _ = self.getpos()
        for line, text in enumerate(data.split("\n"), first_line):
            if line == first_line:
                self._add(text)
            elif self._is_preformatted:
                self._end_line()
                self._add(text)
            else:
                self._add(" " + text)
            if text.strip():
                start = self._range[0] if self._range else line
                self._range = (start, line)

    def _open(self, tag: str) -> None:
        self._break_at(tag)
        if tag == "pre":
            self._is_preformatted = True
        elif tag in ("td", "th"):
            self._add(" | ")
            self._is_in_cell = True
        elif tag in _CONTROLS and self._is_after_control:
            # Or a menu's links would run together.
            self._add(" ")
        elif tag in _HEADING_LEVELS:
            self._heading_level = _HEADING_LEVELS[tag]
        elif tag in _STYLED:
            self._styles.append(tag)

    def _close(self, tag: str) -> None:
        self._break_at(tag)
        if tag == "pre":
            self._is_preformatted = False
        elif tag in ("td", "th", "tr", "table"):
            self._is_in_cell = False
        elif tag in _CONTROLS and not self._is_preformatted:
            self._is_after_control = True
        elif tag in _HEADING_LEVELS:
            self._heading_level = 0
        elif tag in self._styles:
            self._styles.remove(tag)

    def _add(self, piece: str) -> None:
        if self._styles and piece.strip():
            position = "raised" if "sup" in self._styles else "lowered" if "sub" in self._styles else ""
            piece = runs.marked(piece, position, is_struck=not _STRUCK.isdisjoint(self._styles))
        self._pieces.append(piece)
        self._is_after_control = False

    def _break_at(self, tag: str) -> None:
        if tag in ("p", "div") and self._is_in_short_row():
            self._add(" ")
        elif tag in _LINES:
            self._end_line()
        elif tag in _PARAGRAPHS:
            self._end_line()
            self._end_paragraph()

    def _is_in_short_row(self) -> bool:
        """A short row stays whole. A table that lays out a page has long ones."""
        if not self._is_in_cell or len(self._pieces) >= _SHORT_ROW_CHARS:
            return False
        return sum(map(len, self._pieces)) < _SHORT_ROW_CHARS

    def _end_line(self) -> None:
        if self._range:
            self.texts.append(self.line_text())
            self.ranges.append(self._range)
            self._heading_level = 0
        self._pieces = []
        self._range = None
        self._is_after_control = False

    def _end_paragraph(self) -> None:
        if self.texts and self.texts[-1]:
            self.texts.append("")
            self.ranges.append(self.ranges[-1])

    def line_text(self) -> str:
        text = runs.finished("".join(self._pieces)).replace("\u200b", "").replace("\xad", "")
        if self._heading_level:
            return markdown.heading(text, self._heading_level)
        if self._is_preformatted:
            # With a space in front, a comment in shown code is no heading.
            return " " + text.rstrip()
        return markdown.body(markdown.single_spaced(text))


def without_open_tags(html: str) -> str:
    """The same page, with each `<` that is never closed as text. The parser takes quadratic time over those."""
    end = html.rfind(">") + 1
    return html[:end] + html[end:].replace("<", "&lt;")


def decode_page(data: bytes, label: str | None = None) -> Decoded:
    """The text of an HTML file, in the encoding that comes with it or that it declares. Raises BinaryError."""
    head = _COMMENT_OR_SCRIPT.sub("", data[:_HEAD_BYTES].decode("latin-1"))
    declaration = _DECLARATION.search(head)
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    if declaration and not label and not declaration[1].lower().startswith("utf-16"):
        label = declaration[1]
    return decode_labelled(data, label)
