"""Latin letters as people type them on a keyboard that lacks them."""

import re
import unicodedata

_LATIN_BLOCKS = (range(0xC0, 0x2B0), range(0x1D00, 0x1DC0), range(0x1E00, 0x1F00), range(0x2C60, 0x2C80))
_MORE_LATIN = (range(0xA720, 0xA800), range(0xAB30, 0xAB70))
_ACCENTS = range(0x300, 0x370)
_BASE_LETTER = re.compile(
    r"LATIN SMALL (?:LETTER|LIGATURE) (?:(?:DOTLESS|OPEN|BARRED) )?([A-Z]{1,2})(?: WITH .*| BAR)?"
)
_NAMED_OTHERWISE = {"þ": "th", "ð": "d", "ŋ": "n", "ə": "e", "ǝ": "e", "ĸ": "k", "ʒ": "z", "ɣ": "g"}


def _plain_letters() -> dict[int, str]:
    """The plain form of each small Latin letter that Unicode does not take apart, such as ø, by the letter's name."""
    plain = {ord(letter): typed for letter, typed in _NAMED_OTHERWISE.items()}
    for block in (*_LATIN_BLOCKS, *_MORE_LATIN):
        for code in block:
            base = _BASE_LETTER.fullmatch(unicodedata.name(chr(code), ""))
            if base and not unicodedata.decomposition(chr(code)):
                plain[code] = base[1].lower()
    return plain


_PLAIN_LETTERS = _plain_letters()
_TO_PLAIN = _PLAIN_LETTERS | dict.fromkeys(_ACCENTS, "")
_ONCE_KEPT = re.compile(f"[{''.join(map(chr, _PLAIN_LETTERS))}ǣǽǿ\u1e00-\u1eff]", re.IGNORECASE)


def without_accents(word: str) -> str:
    """A lower-case word in plain letters. One in another script stays, since its marks make other letters."""
    decomposed = unicodedata.normalize("NFD", word)
    if decomposed[0] < "\u0250" or ord(decomposed[0]) in _PLAIN_LETTERS:
        return decomposed.translate(_TO_PLAIN)
    return word


def has_newly_plain_letters(text: str) -> bool:
    """Whether a text may have had other terms in version 1 of the index, which kept letters such as ø."""
    return not text.isascii() and _ONCE_KEPT.search(re.sub(r"[\x00-\x7f]+", "", text)) is not None
