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
            scripts[_script_of(letter)] += count
    return scripts


def _script_of(letter: str) -> str:
    """The first word of the letter's Unicode name, such as `Greek`."""
    plain_letter = unicodedata.normalize("NFKC", letter)[0]
    name = unicodedata.name(plain_letter, "LATIN")
    script = name.split()[0].title()
    return "Chinese or Japanese" if script in _EAST_ASIAN else script
