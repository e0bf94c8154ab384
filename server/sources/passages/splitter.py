"""Cut text into spans that fit the model, at the most natural places. No character but white space is lost."""

import re
import zlib
from collections.abc import Iterator

from ....workers.models.tokens import Tokens

Span = tuple[int, int]

PASSAGE_TOKENS = 64
"""For a file's prose, where a fuller passage drowns a relevant sentence. See docs/benchmarks.md."""
WINDOW_TOKENS = 128
"""For a long item, which is about one thing, and for code and logs, which spend many tokens on punctuation."""

_PARAGRAPH = re.compile(r"\n[ \t]*\n")
_LINE = re.compile(r"\n")
_SENTENCE = re.compile(r"[.!?][\"')\]]?\s(?![a-z])|[。！？؟।]|\n(?=[ \t]*(?:[-*+|]|\d+[.)])\s)")
_CLAUSE = re.compile(r"[,;:]\s|[，；、]")
_WORD = re.compile(r"\s+")
_CUTS = {
    "prose": (_PARAGRAPH, _SENTENCE, _LINE, _CLAUSE, _WORD),
    "code": (_PARAGRAPH, _LINE, _SENTENCE, _CLAUSE, _WORD),
}

_HEADING = r"(?:\#{1,6}[^\S\n]+\S[^\n]*|[^\n]{1,200}\n(?:={3,}|-{3,}|~{3,})[ \t]*)$"
# A fenced block is matched whole, so that nothing inside it starts a section.
_PROSE_SECTION = re.compile(
    rf"^(?P<fence>```|~~~(?!~))[^\n]*\n(?:[^\n]*\n){{0,400}}?(?P=fence)"
    rf"|^(?P<start>)(?={_HEADING})|\n[ \t]*\n(?P<after>)",
    re.MULTILINE,
)
_IS_HEADING = re.compile(_HEADING, re.MULTILINE)
_CODE_SECTION = re.compile(
    r"^(?P<start>)(?:[ \t]*+(?:@|\#|//|/\*|\*)[^\n]*+\n){0,30}+[ \t]*+"
    r"(?:(?:(?:export|default|async|pub(?:\(\w+\))?|abstract|final|static)[ ])*+"
    r"(?:def|class|fn|func|function|impl|interface|struct|enum|trait|sub)[ ]+[\w(<]"
    r"|(?:public|private|protected)[ ][^\n=;]{0,200}[({])"
    r"|\n[ \t]*\n(?P<after>)(?=[^\s})\]])",
    re.MULTILINE,
)
_INDENTED = re.compile(r"\n[ \t]+\S")
_TEXT = re.compile(r"\S")
_TINY_CHARS = 16
_LOOSE_CODE_CHARS = 200
_ANCHOR_ODDS = 32
_ANCHOR_AFTER = 64


class Splitter:
    def __init__(self, tokens: Tokens, size: int = PASSAGE_TOKENS) -> None:
        self.tokens = tokens
        self._size = size

    def windows(self, text: str, kind: str = "prose") -> list[Span] | None:
        """The windows of an item that is too long to embed whole, or None if it fits."""
        return (
            None if self.tokens.fits(text) else list(self._pack(text, (0, len(text)), kind, WINDOW_TOKENS)) or [(0, 0)]
        )

    def passages(self, text: str, kind: str) -> Iterator[Span]:
        """A section is a paragraph with its heading, or a definition with its comments. None is mixed with another."""
        for section in _sections(text, kind):
            yield from self._pack(text, section, kind, self._size if kind == "prose" else WINDOW_TOKENS)

    def _pack(self, text: str, span: Span, kind: str, size: int) -> Iterator[Span]:
        size = min(size, self.tokens.room)
        start = end = used = pieces = 0
        for number, (piece_start, piece_end, count) in enumerate(self._pieces(text, span, _CUTS[kind], size)):
            # In a long run such as a log, some cuts depend on the text alone, so an edit moves no later passage.
            anchor = number > _ANCHOR_AFTER and _is_anchor(text, piece_start, piece_end)
            if pieces and (anchor or used + count > size):
                yield from self._checked(text, (start, end), pieces, size)
                used = pieces = 0
            start, end, used, pieces = start if pieces else piece_start, piece_end, used + count, pieces + 1
        if pieces:
            yield from self._checked(text, (start, end), pieces, size)

    def _checked(self, text: str, span: Span, pieces: int, size: int) -> Iterator[Span]:
        """Token counts need not add up where pieces meet."""
        if pieces == 1 or self.tokens.fits(text[span[0] : span[1]]):
            yield span
        else:
            yield from ((start, end) for start, end, _ in self._pieces(text, span, (), size))

    def _pieces(
        self, text: str, span: Span, cuts: tuple[re.Pattern[str], ...], size: int
    ) -> Iterator[tuple[int, int, int]]:
        """Spans of at most `size` tokens, with their counts, cut with the first of `cuts` that is enough."""
        start, end = _trim(text, *span)
        if start == end:
            return
        count = self.tokens.count_span(text, start, end, size)
        if count <= size or end - start == 1:
            yield start, end, count
            return
        ends = (cut.end() for cut in cuts[0].finditer(text, start, end)) if cuts else [(start + end) // 2]
        for cut in ends:
            yield from self._pieces(text, (start, cut), cuts[1:], size)
            start = cut
        yield from self._pieces(text, (start, end), cuts[1:], size)


def _sections(text: str, kind: str) -> Iterator[Span]:
    start = 0
    for found in (_CODE_SECTION if kind == "code" else _PROSE_SECTION).finditer(text):
        cut = max(found.start("start"), found.start("after"))
        if cut > start and not _leads_in(text, _trim(text, start, cut), found, kind):
            yield start, cut
            start = cut
    yield start, len(text)


def _leads_in(text: str, span: Span, following: re.Match[str], kind: str) -> bool:
    """Whether a span means little without what follows: a heading, a line that ends in a colon, or a scrap."""
    start, end = span
    if start == end:
        return True
    if kind == "code":
        if following["start"] is not None:
            return text[end - 1] in ":{" and text.find("\n", start, end) < 0
        # A blank line at the margin ends a definition, but not a few loose lines such as a docstring's first.
        return end - start < _LOOSE_CODE_CHARS and not _INDENTED.search(text, start, end)
    last = max(start, text.rfind("\n\n", start, end) + 2)
    if end - start < 400 and _IS_HEADING.fullmatch(text, last, end):
        return True
    return (end - start < _TINY_CHARS or text[end - 1] == ":") and not _IS_HEADING.match(text, following.end())


def _is_anchor(text: str, start: int, end: int) -> bool:
    is_line = text[end : end + 1] == "\n" and end - start > _TINY_CHARS
    return is_line and zlib.crc32(text[start:end].encode()) % _ANCHOR_ODDS == 0


def _trim(text: str, start: int, end: int) -> Span:
    first = _TEXT.search(text, start, end)
    if first is None:
        return end, end
    while text[end - 1].isspace():
        end -= 1
    return first.start(), end
