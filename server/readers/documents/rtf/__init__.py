"""RTF: the body with its tables and text boxes, then notes, comments, headers and footers.

striprtf would be shorter, but it shows hidden and deleted text, and drops footnotes and headers without a word.
"""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from ... import text
from ...content import HIDDEN_TEXT_NOTE, Block, Content, ScanError, Source, UnreadableError
from .. import markdown, runs
from .story import Story
from .tokens import Control, tokens

BODY = "Body"
_FONTS = "fonts"
_STYLES = "styles"
_NOWHERE = "nowhere"
_DESTINATIONS = {
    "shptxt": "Text boxes",
    "dptxbxtext": "Text boxes",
    "footnote": "Footnotes",
    "annotation": "Comments",
    **dict.fromkeys(("header", "headerl", "headerr", "headerf"), "Page header"),
    **dict.fromkeys(("footer", "footerl", "footerr", "footerf"), "Page footer"),
    "fonttbl": _FONTS,
    "stylesheet": _STYLES,
    **dict.fromkeys(
        """colortbl info pict sp shprslt fldinst listtable listoverridetable revtbl filetbl nonshppict nonesttables
        xe tc pn pntxta pntxtb objdata NeXTGraphic""".split(),
        _NOWHERE,
    ),
}
_OPTIONAL_WRAPPERS = ("shpinst", "do", "ud", "listtext")
"""They are marked as safe to pass over, but hold text that is shown."""
_SIGNS = {
    **dict.fromkeys(("tab", "~", "emspace", "enspace", "qmspace", "nestcell", "nestrow"), " "),
    "line": "\n",
    "_": "-",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "zwnj": "\u200c",
    "zwj": "\u200d",
}
_PARAGRAPH_ENDS = ("par", "\n", "\r", "sect", "page")
_DOCUMENT_ENCODINGS = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
_SYMBOLS = "symbols"
_FONT_ENCODINGS = {
    2: _SYMBOLS,
    77: "mac_roman",
    128: "cp932",
    129: "cp949",
    130: "johab",
    134: "gbk",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
}
_HEADING_NAME = re.compile(rb"\s*heading (\d)", re.IGNORECASE)
_POSITIONS: dict[str, runs.Position] = {"super": "raised", "up": "raised", "sub": "lowered", "dn": "lowered"}
_MAX_DEPTH = 2000
_BODY_TEXT_LEVEL = 9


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


@dataclass
class _Group:
    """The settings between a pair of braces. A group starts with those of the one around it."""

    destination: str = BODY
    font: int | None = None
    style: int = 0
    fallback_length: int = 1
    """How many characters follow a Unicode character, for readers that do not know it."""
    is_hidden: bool = False
    is_deleted: bool = False
    is_fallback: bool = False
    is_struck: bool = False
    position: runs.Position = ""


class Interpreter:
    def __init__(self) -> None:
        titles = (BODY, "Text boxes", "Footnotes", "Comments", "Page header", "Page footer")
        self.stories = {title: Story() for title in titles}
        self.has_hidden_text = False
        self.has_undecoded_text = False
        self.is_cut_short = False
        self._group = _Group()
        self._outer_groups: list[_Group] = []
        self._encoding = "cp1252"
        self._default_font: int | None = None
        self._font_encodings: dict[int | None, str] = {}
        self._font_names: dict[int | None, str] = {}
        self._starts_group = False
        self._heading_styles: dict[int, int] = {}
        self._is_utf8 = False
        self._is_optional = False
        self._chars_to_skip = 0

    def run(self, data: bytes) -> None:
        self._is_utf8 = _is_raw_utf8(data)
        for token in tokens(data):
            if isinstance(token, bytes):
                self._text(token)
                self._starts_group = False
                continue
            self._chars_to_skip = 0
            if token.name == "{":
                self._open_group()
            elif token.name == "}":
                self._close_group()
            elif self._group.destination != _NOWHERE:
                self._control(token)
            self._starts_group = token.name == "{"
        self.is_cut_short = bool(self._outer_groups)

    def _open_group(self) -> None:
        if len(self._outer_groups) > _MAX_DEPTH:
            raise UnreadableError("is damaged (its groups are nested too deeply); open it and save it again")
        self._outer_groups.append(self._group)
        self._group = replace(self._group)

    def _close_group(self) -> None:
        self._is_optional = False
        if not self._outer_groups:
            return
        closed = self._group
        self._group = self._outer_groups.pop()
        if closed.destination != self._group.destination and closed.destination in self.stories:
            self.stories[closed.destination].end_paragraph()

    def _control(self, control: Control) -> None:
        name, number = control
        is_optional = self._is_optional
        # Anywhere else, it marks only the next word, and not the rest of its group.
        self._is_optional = name == "*" and self._starts_group
        if name in _DESTINATIONS:
            self._group.destination = _DESTINATIONS[name]
        elif name in ("upr", "ud"):
            # The same text stands twice: first for readers without Unicode, then for the others.
            self._group.is_fallback = name == "upr"
        elif is_optional and name not in _OPTIONAL_WRAPPERS:
            self._group.destination = _NOWHERE
        elif name in _SIGNS:
            self._write(_SIGNS[name])
        elif name == "u" and number is not None:
            self._unicode(number % 0x10000)
        else:
            self._set_encoding(name, number)
            self._set_character(name, number)
            self._shape_paragraph(name, number)

    def _set_encoding(self, name: str, number: int | None) -> None:
        if name in _DOCUMENT_ENCODINGS:
            self._encoding = _DOCUMENT_ENCODINGS[name]
        elif name == "ansicpg":
            self._encoding = _code_page(number) or self._encoding
        elif name == "deff":
            self._default_font = number
        elif name == "fcharset" and number in _FONT_ENCODINGS:
            self._font_encodings[self._group.font] = _FONT_ENCODINGS[number]
        elif name == "uc":
            self._group.fallback_length = max(0, number or 0)

    def _set_character(self, name: str, number: int | None) -> None:
        group = self._group
        if name == "f":
            group.font = number
        elif name == "v":
            group.is_hidden = number != 0
        elif name == "deleted":
            group.is_deleted = number != 0
        elif name in ("strike", "striked"):
            group.is_struck = number != 0
        elif name in _POSITIONS or name == "nosupersub":
            group.position = _POSITIONS.get(name, "") if number != 0 else ""
        elif name == "plain":
            group.is_struck = False
            group.position = ""
            group.font = None
            group.is_hidden = False
            group.is_deleted = False
        elif name == "s":
            group.style = number or 0

    def _shape_paragraph(self, name: str, number: int | None) -> None:
        story = self.stories.get(self._group.destination)
        if story is None:
            return
        if name in _PARAGRAPH_ENDS:
            story.end_paragraph()
        elif name == "pard":
            story.heading_level = 0
            story.is_in_table = False
        elif name == "s":
            story.heading_level = self._heading_styles.get(self._group.style, 0)
        elif name == "outlinelevel" and (number or 0) < _BODY_TEXT_LEVEL:
            story.heading_level = (number or 0) + 1
        elif name == "intbl":
            story.is_in_table = True
        elif name == "cell":
            story.end_cell()
        elif name == "row":
            story.end_row()
            story.is_in_table = False

    def _unicode(self, code: int) -> None:
        self._write(runs.with_signs(runs.in_font(chr(code), self._symbol_font())))
        self._chars_to_skip = self._group.fallback_length

    def _text(self, data: bytes) -> None:
        kept = data[self._chars_to_skip :]
        self._chars_to_skip = max(0, self._chars_to_skip - len(data))
        if self._group.destination == _STYLES:
            heading = _HEADING_NAME.match(kept)
            if heading:
                self._heading_styles[self._group.style] = int(heading[1])
        elif self._group.destination == _FONTS and kept.strip(b"; "):
            self._font_names[self._group.font] = kept.decode("latin-1").strip("; ")
        elif kept and self._group.destination in self.stories:
            self._write(self._decoded(kept))

    @property
    def _font(self) -> int | None:
        return self._default_font if self._group.font is None else self._group.font

    def _symbol_font(self) -> str:
        name = self._font_names.get(self._font, "")
        return name if runs.is_symbol_font(name) else ""

    def _decoded(self, data: bytes) -> str:
        if self._symbol_font():
            return runs.in_font(data.decode("latin-1"), self._symbol_font())
        encoding = self._font_encodings.get(self._font, self._encoding)
        if encoding == _SYMBOLS:
            return data.decode("ascii", "ignore")
        if self._is_utf8:
            with suppress(ValueError):
                return data.decode()
        text = data.decode(encoding, "replace")
        self.has_undecoded_text |= "\ufffd" in text
        return text

    def _write(self, text: str) -> None:
        group = self._group
        if group.destination not in self.stories or group.is_deleted or group.is_fallback:
            return
        if group.is_hidden:
            self.has_hidden_text |= bool(text.strip())
        else:
            self.stories[group.destination].add(runs.marked(text, group.position, is_struck=group.is_struck))


def _is_raw_utf8(data: bytes) -> bool:
    """Whether a script has filled a template with UTF-8, which RTF does not provide for."""
    try:
        return len(data.decode()) < len(data)
    except ValueError:
        return False


def _code_page(number: int | None) -> str | None:
    try:
        return codecs.lookup("mac_roman" if number == 10000 else f"cp{number}").name
    except LookupError:
        return None
