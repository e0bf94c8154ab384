"""How raised, lowered and struck text and the signs of symbol fonts are written, the same for every format."""

import re
from typing import Literal

Position = Literal["", "raised", "lowered"]

# These stand around a run until its paragraph is whole. No document's text holds them.
_MARKS = {"": "", "raised": "\ufdd0", "lowered": "\ufdd1"}
_STRUCK = "\ufdd2"
_SHIFTED = re.compile("([\ufdd0\ufdd1])([^\ufdd0\ufdd1]*)\\1")
_NUMBER_START = re.compile(r"[-−–+]?\d")

_FONT_CODES = range(0xF000, 0xF100)
"""Where programs put the 256 signs of a symbol font."""
_SYMBOL = dict(
    zip(
        [*range(0x20, 0x7F), *range(0xA0, 0xE6)],
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
        "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
        strict=True,
    )
)
_WINGDINGS = dict(zip(b" JKLoqx\xa8\xdf\xe0\xe1\xe2\xe8\xfb\xfc\xfd\xfe", " ☺😐☹☐☐☒☐←→↑↓→✗✓☒☑", strict=True))
_WINGDINGS_2 = dict(zip(b" OPQRST\xa3", " ✗✓☒☑☒☒☐", strict=True))
_SIGNS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS, "wingdings 2": _WINGDINGS_2, "wingdings 3": {}, "webdings": {}}
_OTHER_SIGN = "•"


def marked(text: str, position: Position = "", *, is_struck: bool = False) -> str:
    """A run's text, to be joined with the others of its paragraph and then given to `finished`."""
    if not text:
        return ""
    text = _MARKS[position] + text + _MARKS[position]
    return _STRUCK + text + _STRUCK if is_struck else text


def finished(paragraph: str) -> str:
    """Unmarked, 10⁴ would be 104, and struck words would say the opposite of what a reader sees."""
    if paragraph.isascii():
        return paragraph
    for mark in (_STRUCK, _MARKS["raised"], _MARKS["lowered"]):
        paragraph = paragraph.replace(2 * mark, "")
    return _SHIFTED.sub(_shifted, paragraph).replace(_STRUCK, "~~")


def _shifted(run: re.Match[str]) -> str:
    """Only numbers get a sign: 1st and H2O read well as they are."""
    text = run[2]
    before = run.string[run.start() - 1 : run.start()]
    if _NUMBER_START.match(text) and run[1] == _MARKS["raised"] and before.strip():
        text = "^" + text
    elif _NUMBER_START.match(text) and before.isdigit():
        text = "_" + text
    would_fuse = text[-1:].isdigit() and run.string[run.end() : run.end() + 1].isdigit()
    return text + " " if would_fuse else text


def is_symbol_font(font: str) -> bool:
    return font.lower() in _SIGNS


def in_font(text: str, font: str) -> str:
    """What a reader sees of this text. In Symbol, "m" is the µ of µg."""
    signs = _SIGNS.get(font.lower())
    if signs is None:
        return text
    return "".join(
        signs.get(code & 0xFF, _OTHER_SIGN) if code in _FONT_CODES or 0x20 <= code <= 0xFF else chr(code)
        for code in map(ord, text)
    )


def with_signs(text: str, font: str = "Symbol") -> str:
    """For text in which only the codes of symbol fonts are signs, and letters are letters."""
    return text if text.isascii() else re.sub("[\uf020-\uf0ff]+", lambda signs: in_font(signs[0], font), text)
