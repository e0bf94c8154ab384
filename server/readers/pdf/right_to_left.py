"""Hebrew and Arabic in a PDF, which stores glyphs as they stand and not as they are read."""

import re
from typing import Any

import pypdfium2.raw as raw

NOTE = "its right-to-left text may not be in reading order, above all beside numbers and Latin words"

_WORD = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]{2,}")
_REVERSED_LIGATURE = re.compile("[اأإآ]ل")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_WORD.search(text))


def with_ligatures_mended(text: str, page: Any) -> str:
    """A page's text with lam and alef in order. PDFium reverses the two letters of that one glyph with the rest."""
    if not _REVERSED_LIGATURE.search(text):
        return text
    text_page = page.get_textpage()
    letters = "".join(_letter(text_page, index) for index in range(text_page.count_chars()))
    mended = {word[0]: _mended(word, text_page) for word in _WORD.finditer(letters)}
    return _WORD.sub(lambda word: mended.get(word[0], word[0]), text)


def _letter(text_page: Any, index: int) -> str:
    return chr(min(raw.FPDFText_GetUnicode(text_page, index), 0xFFFF))


def _mended(word: re.Match[str], text_page: Any) -> str:
    def in_order(pair: re.Match[str]) -> str:
        index = word.start() + pair.start()
        is_one_glyph = text_page.get_charbox(index) == text_page.get_charbox(index + 1)
        return pair[0][::-1] if is_one_glyph else pair[0]

    return _REVERSED_LIGATURE.sub(in_order, word[0])
