"""One version of a document as a single text, with what its own layout tells."""

import bisect
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from .numbering import Number, Standing, clause_numbers, number_at

_SIGNATURE_CHARS = 24
_SOFT_HYPHEN = "\xad"
_WRAP_AFTER_HYPHEN = re.compile(r"(?<=[^\W\d]-)\n(?=[^\W\d])")
_BEFORE_A_NUMBER = re.compile(r"(?:(?<=[.:;!?)\]>\"”’…\d])|(?<=[;,] and)|(?<=[;,] or)) +(?=\S)| (?=\(\w{1,4}\))")
_BEFORE_A_SENTENCE = re.compile(r"[.:;!?][)\"”]* +")
_BULLET = re.compile(r"[•◦▪●\ue000-\uf8ff] ")
_SIGN_OF_AN_AMOUNT = re.compile(r"[-+>] ?[$€£]?\d+(?![.)] )\b")
_AFTER_A_NUMBER = re.compile(r"[ *_]*")

MARKUP = re.compile(r"(?:>+ ?)*(?:#{1,6} +|={1,6} +|[-*+•◦▪●\ue000-\uf8ff] +)?[*_]*")
"""What may stand before the first word of a line."""

_SENTENCE_END = re.compile(r"[.!?:;。！？…\]][)\"'”’*_]*$")
_STARTS_A_BLOCK = re.compile(r"#{1,6} |\||[*+•◦▪●\ue000-\uf8ff] ")
_ENDS_A_BLOCK = re.compile(r"#{1,6} |\|")
_WIDEST_WRAP = 130
_FULL_LINE = 0.7
_LEAST_SENTENCE_LINES = 0.05
_LEAST_BROKEN_LINES = 0.3


class Line(NamedTuple):
    """A line that is not blank."""

    text: str
    follows_a_gap: bool
    """An empty line stands before it."""
    page: int | None
    item: int
    """Its index in its corpus."""


class Clause(NamedTuple):
    """One item of a version: a paragraph, a heading, an entry of a list or a row of a table."""

    text: str
    wording: str
    """The same text, with spaces in the place of its number and its markup."""
    first_line: Line
    last_line: Line


class WholeText:
    """A version before it is cut into clauses. All positions count characters of `text`."""

    def __init__(self, files: list[list[Line]], *, is_one_format: bool = True) -> None:
        """`is_one_format` says that the other version has this one's format, and so the same kind of bullets."""
        self._is_one_format = is_one_format
        self._lines = list(itertools.chain.from_iterable(files))
        self._starts_paragraph = list(itertools.chain.from_iterable(map(paragraph_starts, files)))
        lengths = [len(line.text) + 1 for line in self._lines]
        self._line_starts = [0, *itertools.accumulate(lengths)][:-1]
        joined = "\n".join(line.text for line in self._lines)
        # A soft hyphen takes the line break's place, so that the word is whole and no position shifts.
        self.text = _WRAP_AFTER_HYPHEN.sub(_SOFT_HYPHEN, joined)
        self.breaks_words = self.text != joined or any(line.page for line in self._lines)
        self.has_cells = any(line.text.startswith("|") for line in self._lines)
        self._possible_numbers = list(self._find_numbers())
        self._numbers = clause_numbers(self._possible_numbers)

    def numbers_taken_for_words(self) -> set[str]:
        """The signatures of all that looks like the number of a clause and is none, such as the `(a)` in a sentence."""
        return self._signatures_of(self._possible_numbers) - self._signatures_of(self._numbers)

    def take_for_words(self, signatures: set[str]) -> None:
        """Read as words what the other version does, or they would count as a change."""
        self._numbers = [number for number in self._numbers if signatures.isdisjoint(self._signatures_of([number]))]

    def wording(self) -> str:
        """The text with spaces in the place of numbers and markup."""
        spans = [(number.start, number.end) for number in self._numbers]
        spans += [(start, self._after_markup(start)) for start in self._line_starts]
        parts: list[str] = []
        position = 0
        for start, end in sorted(spans):
            parts.append(self.text[position:start].ljust(end - position))
            position = end
        parts.append(self.text[position:])
        return "".join(parts)

    def sure_cuts(self) -> list[int]:
        cuts = list(itertools.compress(self._line_starts, self._starts_paragraph))
        cuts += [bullet.start() for bullet in _BULLET.finditer(self.text)]
        for number in self._numbers:
            line_start = self._line_starts[self._line_at(number.start)]
            is_first = self._after_markup(line_start) == number.start
            cuts.append(line_start if is_first else number.start)
        return cuts

    def possible_cuts(self) -> list[int]:
        """Where a paragraph may begin without the layout showing it."""
        cuts = list(self._line_starts)
        for line, start in zip(self._lines, self._line_starts, strict=True):
            if line.page:
                cuts += [start + space.end() for space in _BEFORE_A_SENTENCE.finditer(line.text)]
        return cuts

    def clauses(self, cuts: list[int]) -> list[Clause]:
        """The clauses that begin at these ascending positions."""
        wording = self.wording()
        clauses: list[Clause] = []
        for start, following in itertools.pairwise([*cuts, len(self.text)]):
            end = start + len(self.text[start:following].rstrip())
            first_line = self._lines[self._line_at(start)]
            last_line = self._lines[self._line_at(max(start, end - 1))]
            clauses.append(
                Clause(_unwrapped(self.text[start:end]), _unwrapped(wording[start:end]), first_line, last_line)
            )
        return clauses

    def whole_lines(self) -> list[Clause]:
        """Each line as one clause."""
        return self.clauses(self._line_starts)

    def _find_numbers(self) -> Iterator[Number]:
        for position, line in enumerate(self._lines):
            start = self._line_starts[position]
            openings = [(self._after_markup(start), self._standing_of_line(position))]
            # The reader of a PDF may have joined two paragraphs.
            in_line = Standing.DOUBTFUL if line.page else Standing.IN_A_LINE
            openings += [(start + space.end(), in_line) for space in _BEFORE_A_NUMBER.finditer(line.text)]
            taken_to = 0
            for opening, standing in openings:
                if opening < taken_to:
                    continue
                for number in self._stacked_numbers(opening, standing):
                    taken_to = number.end + 2
                    yield number

    def _stacked_numbers(self, position: int, standing: Standing) -> Iterator[Number]:
        """The numbers from here on, such as both in `3. (a)`."""
        number = number_at(self.text, position, standing)
        while number:
            yield number
            number = number_at(self.text, _end_of(_AFTER_A_NUMBER, self.text, number.end), standing)

    def _standing_of_line(self, position: int) -> Standing:
        if self._starts_paragraph[position] or ends_a_sentence(self._lines[position - 1].text):
            return Standing.AT_A_START
        return Standing.DOUBTFUL

    def _signatures_of(self, numbers: list[Number]) -> set[str]:
        """What the other version knows them by: each with the letters that follow it.

        One that opens a paragraph is also known by those letters alone, since it may be the word that was edited.
        """
        signatures: set[str] = set()
        for number in numbers:
            signatures.add(self._letters_from(number.start))
            if number.standing is Standing.AT_A_START and number.has_parts:
                rest_of_line = self.text[number.end : number.end + 4 * _SIGNATURE_CHARS].partition("\n")[0]
                signatures.add(f"after a number: {rest_of_line.strip()[:_SIGNATURE_CHARS]}")
        return signatures

    def _letters_from(self, start: int) -> str:
        following = self.text[start : start + 4 * _SIGNATURE_CHARS]
        letters = "".join(filter(str.isalnum, following))
        return letters[:_SIGNATURE_CHARS]

    def _after_markup(self, line_start: int) -> int:
        if self._is_one_format and _SIGN_OF_AN_AMOUNT.match(self.text, line_start):
            return line_start
        return _end_of(MARKUP, self.text, line_start)

    def _line_at(self, position: int) -> int:
        return bisect.bisect(self._line_starts, position) - 1


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _unwrapped(text: str) -> str:
    return text.replace("\n", " ").replace(_SOFT_HYPHEN, "")


def ends_a_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-6:]))


def paragraph_starts(lines: list[Line]) -> list[bool]:
    """For each line of one file, whether it surely begins a paragraph."""
    sentence_lines = sum(ends_a_sentence(line.text) for line in lines)
    is_list = sentence_lines <= _LEAST_SENTENCE_LINES * len(lines)
    if is_list:
        return [True for _ in lines]
    full_length = _full_length(lines)
    later = [_starts_paragraph(previous, line, full_length) for previous, line in itertools.pairwise(lines)]
    return [True, *later]


def _full_length(lines: list[Line]) -> float:
    """How long a line is at least that was wrapped. Infinite if the file is not wrapped."""
    followed = [previous.text for previous, line in itertools.pairwise(lines) if not line.follows_a_gap]
    if not followed:
        return float("inf")
    lengths = sorted(map(len, followed))
    width = lengths[len(lengths) * 9 // 10]
    full_lines = [text for text in followed if len(text) >= _FULL_LINE * width]
    broken = [text for text in full_lines if not ends_a_sentence(text)]
    if width > _WIDEST_WRAP or len(broken) < _LEAST_BROKEN_LINES * len(full_lines):
        return float("inf")
    return _FULL_LINE * width


def _starts_paragraph(previous: Line, line: Line, full_length: float) -> bool:
    if _ENDS_A_BLOCK.match(previous.text) or _STARTS_A_BLOCK.match(line.text):
        return True
    is_in_a_sentence = not ends_a_sentence(previous.text)
    if line.page != previous.page:
        return False
    if line.follows_a_gap:
        return True
    if line.text.startswith("- "):
        return not is_in_a_sentence or previous.text.startswith("- ") or len(previous.text) < full_length
    if is_in_a_sentence and line.text[0].islower():
        return False
    return len(previous.text) < full_length
