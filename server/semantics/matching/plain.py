"""Texts in the plain form in which their spelling is compared."""

import re
import unicodedata
import zlib
from collections.abc import Sequence

import numpy as np

_CHARS_IN_ALL = 4_000_000
"""Of both lists together. In longer lists only the start of each text is spelled, which bounds time and memory."""
_LEAST_CHARS = 60

# 2.5 is not 25, but KX-TG/10 is KXTG10.
_INSIDE_A_WORD = re.compile(r"(?<=\w)[-'’](?=\w)|(?<=[^\W\d])[/.](?=\w)|(?<=\d)[/.](?=[^\W\d])|[\u0300-\u036f]")
_IN_A_PHONE_NUMBER = re.compile(r"(?<=\d{3})/(?=\d{3})")
_BEFORE_A_UNIT = re.compile(r"(?<=\d) (?=[a-z]{1,2}\b)")
# \w leaves out the vowel signs of Indic scripts. The marks at the end are those of C++ and C#.
_WORD = re.compile(r"(?:-(?=\d))?(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff]|(?<=\d)[./](?=\d))+(?:[+#]+(?!\w))?")
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_FIGURE = re.compile(r"(?<= )-?\d[\d./]*")


def plain_lists(first: Sequence[str], second: Sequence[str]) -> tuple[list[str], list[str]]:
    most_chars = _most_chars([*first, *second])
    return [_plain(text[:most_chars]) for text in first], [_plain(text[:most_chars]) for text in second]


def figure_bits(texts: Sequence[str]) -> np.ndarray:
    """For each plain text, one of 64 bits for each figure that begins a word."""
    masks: list[int] = []
    for text in texts:
        mask = 0
        for figure in _FIGURE.findall(text):
            mask |= 1 << zlib.crc32(figure.encode()) % 64
        masks.append(mask)
    return np.array(masks, np.uint64)


def _most_chars(texts: list[str]) -> int:
    """The length at which texts must be cut to stay within the bound."""
    lengths = np.array([len(text) for text in texts])
    most = int(lengths.max())
    while most > _LEAST_CHARS and np.minimum(lengths, most).sum() > _CHARS_IN_ALL:
        most = most * 4 // 5
    return most


def _plain(text: str) -> str:
    """The words of a text between spaces, without case and accents. `KX-TG 2,5 m` becomes ` kxtg 2.5m `."""
    text = unicodedata.normalize("NFKD", text).casefold().replace("⁄", "/").replace("−", "-")
    if "," in text:
        text = _DECIMAL_COMMA.sub(".", _THOUSANDS_COMMA.sub("", text))
    if "/" in text:
        text = _IN_A_PHONE_NUMBER.sub("", text)
    text = _BEFORE_A_UNIT.sub("", _INSIDE_A_WORD.sub("", text))
    return f" {' '.join(_WORD.findall(text))} "
