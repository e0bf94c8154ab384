"""Which writing system a text is in."""

import re
import unicodedata
from collections import Counter

# Scripts that are written without spaces count one character as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")

_EAST_ASIAN = {"Cjk", "Hiragana", "Katakana", "Katakana-Hiragana", "Ideographic"}


def count_scripts(text: str) -> Counter[str]:
    """How many of the text's letters each script has."""
    scripts = Counter[str]()
    for letter, count in Counter(text).items():
        if letter.isalpha():
            name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "LATIN").split()[0].title()
            scripts["Chinese or Japanese" if name in _EAST_ASIAN else name] += count
    return scripts
