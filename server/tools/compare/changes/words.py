"""The words of a text, without what belongs to its format: markup, wrapping, and the shapes of quotes and dashes."""

import re
import unicodedata
from typing import NamedTuple

from ....text.terms import UNSPACED

_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff\xad])"
_SIGN = r"(?:(?<![\w-])[-−–](?=[$€£]?\d)|(?:^|(?<=\n))[-−–] (?=[$€£]?\d))?"
_JOINT = r"(?:['’_]+|(?<=\d)[.,:](?=\d)|(?<!\d)[-‐‑](?!\d))"
_WORD = rf"{_SIGN}[$€£]?{_LETTER}+(?:{_JOINT}{_LETTER}+)*"
# The last range is where fonts keep their own bullets.
_MARK = r"[^\s*_`|\[\]\\\-‐‑–—•◦▪●\u200b\ufeff\ue000-\uf8ff]"
_LINK_TARGET = r"(?<=\])\([^\s()]{1,2000}\)"
_IN_CODE = r"(\w+|\S)"
_PLAIN_SHAPES = str.maketrans("‘’‚“”„«»‐‑−–", '\'\'\'"""""----', "\xad")
_INNER_HYPHEN = re.compile(r"(?<=\w)-")
_CLOSING_MARKS = (".", ",", ";", ":", "。")


class Word(NamedTuple):
    """A word or a mark of punctuation, and where the text has it."""

    form: str
    start: int
    end: int


class WordReader(NamedTuple):
    """Reads both versions in the same way."""

    is_verbatim: bool = False
    """For code and cells, in which every character but white space counts."""
    ignores_hyphens: bool = False
    """For versions that break words at the ends of lines, where a hyphen may or may not belong to the word."""
    ignores_links: bool = False
    """For versions in two formats, of which only one may show where a link leads."""
    counts_cells: bool = False
    """For versions that both show the borders of cells, so that a value which moves to another column is a change."""

    def words(self, text: str) -> list[Word]:
        matches = self._pattern().finditer(text)
        return [Word(self._form(match[1]), *match.span()) for match in matches if match[1]]

    def wording(self, text: str) -> list[Word]:
        """The words of one item. The mark that closes it is left out, as it changes with its place in a list."""
        words = self.words(text)
        return words[: self._length_of_wording([word.form for word in words])]

    def identity(self, text: str) -> str:
        """A string that is equal for texts of the same wording."""
        forms = [self._form(written) for written in self._pattern().findall(text) if written]
        return " ".join(forms[: self._length_of_wording(forms)])

    def _length_of_wording(self, forms: list[str]) -> int:
        has_closing_mark = len(forms) > 1 and forms[-1] in _CLOSING_MARKS and not self.is_verbatim
        return len(forms) - 1 if has_closing_mark else len(forms)

    def _pattern(self) -> re.Pattern[str]:
        if self.is_verbatim:
            return re.compile(_IN_CODE)
        skipped = f"{_LINK_TARGET}|" if self.ignores_links else ""
        border = r"|\|" if self.counts_cells else ""
        return re.compile(f"{skipped}({_WORD}|{_MARK}{border})")

    def _form(self, written: str) -> str:
        if self.is_verbatim:
            return written
        form = written
        if not form.isascii():
            # Not NFKC, which would make 10² the same as 102.
            form = unicodedata.normalize("NFC", form).translate(_PLAIN_SHAPES)
        if self.ignores_hyphens and "-" in form:
            form = _INNER_HYPHEN.sub("", form)
        return form
