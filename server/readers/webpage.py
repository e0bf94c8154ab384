"""HTML as a reader sees it, with the lines of the file. A template is code, and is read as such."""

import re
from html.parser import HTMLParser

from . import text as plain
from .content import Block, Content, Source
from .decode import decode
from .markdown import body

_UNSEEN = {"script", "style", "template", "svg", "noscript", "iframe", "object", "select"}
_VOID = set("area base br col embed hr img input link meta source track wbr".split())
_PARAGRAPHS = set(
    """address article aside blockquote body dd details div dl fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6
    header hr main nav ol p pre section summary table title ul""".split()
)
_LINES = {"br", "li", "tr", "dt", "caption"}
_MAY_STAY_OPEN = ("p", "li", "td", "tr", "dt", "dd", "option")
_CONTROLS = ("a", "button", "label")
_ROW_CHARS = 200
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none")
_SHOWN_CODE = re.compile(r"(?is)<(script|style|pre|code|textarea|math)\b.*?(?:</\1|\Z)")
_TEMPLATE = re.compile(r"\{%[-\s]|\{\{[-~]? ?[\w.$#/>][^{}\\]*\}\}|<%|<\?php|\s(?:th:\w+|\*ng\w+|v-(?:if|for|model))=")


def read(source: Source) -> Content:
    text, guess = decode(source.data)
    block = None if _TEMPLATE.search(_SHOWN_CODE.sub("", text)) else visible(text)
    if block and block.text:
        return Content([block], guessed_encoding=guess)
    content = plain.read(source)
    content.notes += ["read as code, since it is a template or shows no text"] * source.named
    return content


def visible(html: str) -> Block:
    lower = html.lower()
    page = _Page({tag for tag in _MAY_STAY_OPEN if len(re.findall(f"<{tag}[ >\n]", lower)) > lower.count(f"</{tag}>")})
    page.feed(html)
    page.close()
    page.end_line()
    return Block("\n".join(page.texts).rstrip(), lines=page.lines)


class _Page(HTMLParser):
    def __init__(self, left_open: set[str]) -> None:
        """If an element that is `left_open` counted as hidden, so would all the rest."""
        super().__init__()
        self._never_hidden = {*left_open, *_VOID, "body", "html"}
        self._is_in_cell = False
        self.texts: list[str] = []
        self.lines: list[tuple[int, int]] = []
        self._parts: list[str] = []
        self._span: tuple[int, int] | None = None
        self._mark = ""
        self._unseen: list[str] = []
        self._is_verbatim = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        own = dict(attrs)
        is_hidden = own.get("hidden", "until-found") != "until-found" or _HIDDEN_STYLE.search(own.get("style") or "")
        if self._unseen or tag in _UNSEEN or (is_hidden and tag not in self._never_hidden):
            self._unseen += [tag] * (not self._unseen or tag == self._unseen[0])
            return
        self._break_at(tag)
        self._is_verbatim |= tag == "pre"
        if tag in ("td", "th"):
            self._parts.append(" | ")
            self._is_in_cell = True
        elif tag in _CONTROLS and self._parts[-1:] == [""]:
            self._parts.append(" ")
        elif re.fullmatch("h[1-6]|title", tag):
            self._mark = "#" * (1 if tag == "title" else int(tag[1])) + " "

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            del self._unseen[len(self._unseen) - (tag == self._unseen[0]) :]
        else:
            self._break_at(tag)
            self._is_verbatim &= tag != "pre"
            self._is_in_cell &= tag not in ("td", "th", "tr", "table")
            # An empty part marks the place, so that a menu's links do not run together.
            self._parts += [""] * (tag in _CONTROLS and not self._is_verbatim)
            self._mark *= not re.fullmatch("h[1-6]|title", tag)

    def handle_data(self, data: str) -> None:
        line = self.getpos()[0]
        for n, part in enumerate(() if self._unseen else data.split("\n")):
            if n and self._is_verbatim:
                self.end_line()
            self._parts.append(" " * (n and not self._is_verbatim) + part)
            if part.strip():
                self._span = (self._span[0] if self._span else line + n), line + n

    def end_line(self) -> None:
        if self._span:
            text = "".join(self._parts).replace("\u200b", "").replace("\xad", "")
            text = text.rstrip() if self._is_verbatim else " ".join(text.split())
            # A comment in shown code is no heading.
            self.texts.append(self._mark + text if self._mark else " " + text if self._is_verbatim else body(text))
            self.lines.append(self._span)
            self._mark = ""
        self._parts, self._span = [], None

    def _break_at(self, tag: str) -> None:
        # A short row stays whole. A table that lays out a page has long ones.
        if (
            self._is_in_cell
            and tag in ("p", "div")
            and len(self._parts) < 200
            and len("".join(self._parts)) < _ROW_CHARS
        ):
            self._parts.append(" ")
            return
        if tag in _LINES or tag in _PARAGRAPHS:
            self.end_line()
        if tag in _PARAGRAPHS and self.texts and self.texts[-1]:
            self.texts.append("")
            self.lines.append(self.lines[-1])
