"""Divide a message's body into what its sender wrote, what it quotes, and what it forwards."""

import re
from dataclasses import dataclass, field

from . import phrases

_FROM_LINE = re.compile(rf"\*?{phrases.FROM_LABEL}\s?\*?[:：]", re.IGNORECASE)
_LATER_LINE = re.compile(rf"\*?{phrases.LATER_LABEL}\s?\*?[:：]", re.IGNORECASE)
_SET_OFF = re.compile(r"[-_=]{2,}[^-_=].{2,100}[-_=]{2}")
_ADDRESS = re.compile(r"@\w")
_TIME = re.compile(r"\d[:.h]\d\d")
_YEAR = re.compile(r"(?:19|20)\d\d|\d[/.-]\d\d?[/.-]\d")
_ON = ("On ", "Am ", "Le ", "El ", "Il ", "Op ", "Em ", "Den ", "Dne ", "W dniu ", "在 ")
_OPENINGS = ("-", "_", "=", *_ON)
_OPENS_ATTRIBUTION = re.compile(rf"(?:{'|'.join(_ON)})\D{{0,20}}\d|.{{0,25}}20\d\d.{{0,20}}\d[:.]\d\d")
_ATTRIBUTION_LINES = 3
_ATTRIBUTION_CHARS = 400
_HEADER_LINES = 10
_MARKER_CHARS = 120


@dataclass
class Parts:
    """A body without the mail that it quotes."""

    written: list[list[str]] = field(default_factory=lambda: [[]])
    """The runs of lines that the sender wrote, between the quotes."""
    passed_on: list[str] = field(default_factory=list[str])
    """The lines of a forwarded message, or of one that the sender wrote answers into."""
    has_quotes: bool = False


def divide(body: str, *, is_reply: bool, is_forward: bool) -> Parts:
    lines = body.split("\n")
    parts = Parts()
    # In a new mail, lines after ">" are a pasted prompt or an extract.
    expects_quotes = is_reply
    index = 0
    while index < len(lines):
        line = lines[index].strip()
        is_quoted = line.startswith(">")
        if not is_quoted and not _may_introduce(line):
            parts.written[-1].append(lines[index])
            index += 1
            continue
        introduction = 0 if is_quoted else _introduction_length(lines, index, is_reply=is_reply)
        # An answer to a forward quotes the line that introduced it.
        starts_forward = not (is_quoted and expects_quotes) and _is_forward_marker(line)
        if starts_forward or (is_forward and (introduction or is_quoted)):
            parts.passed_on = lines[index:]
            break
        if introduction and not _is_followed_by_quote(lines, index + introduction):
            # Outlook sets a forward off as it does the mail that a reply answers.
            if not is_reply or phrases.ANSWERS_BELOW.search(" ".join(parts.written[0])):
                parts.passed_on = lines[index:]
            else:
                parts.has_quotes = True
            break
        if introduction or (is_quoted and expects_quotes):
            expects_quotes = True
            parts.has_quotes = True
            if parts.written[-1]:
                parts.written.append([])
        else:
            parts.written[-1].append(lines[index])
        index += introduction or 1
    return parts


def _may_introduce(line: str) -> bool:
    """A quick test that most of a sender's own lines fail."""
    return ":" in line or "：" in line or "20" in line or line.startswith(_OPENINGS)


def _is_forward_marker(line: str) -> bool:
    """Such as "--- Forwarded message ---" and "Begin forwarded message:"."""
    if not line.endswith((":", "：", "--")) or len(line) > _MARKER_CHARS:
        return False
    return bool(phrases.FORWARDED.search(line) and (line.endswith("--") or phrases.MESSAGE.search(line)))


def _is_followed_by_quote(lines: list[str], index: int) -> bool:
    return _next_text(lines, index).startswith(">")


def _next_text(lines: list[str], index: int) -> str:
    """The first line from there on that is not blank, if it is near."""
    for line in lines[index : index + _HEADER_LINES]:
        if line.strip():
            return line.strip()
    return ""


def _introduction_length(lines: list[str], index: int, *, is_reply: bool) -> int:
    """How many lines from there on a mail program wrote to introduce an earlier message. Mostly none."""
    line = lines[index].strip()
    if line[0] in "-_=" and _is_original_marker(line):
        return 1 + _header_length(lines, index + 1)
    if _FROM_LINE.match(line):
        return _header_length(lines, index)
    if is_reply and _LATER_LINE.match(line) and _starts_reordered_header(lines, index):
        return _header_length(lines, index)
    return _attribution_length(lines, index, is_reply=is_reply)


def _is_original_marker(line: str) -> bool:
    """Such as "-----Original Message-----" and "---- On Monday, ana@example.org wrote ----"."""
    if not _SET_OFF.fullmatch(line):
        return False
    return bool(phrases.WROTE.search(line.lower()) or (phrases.ORIGINAL.search(line) and phrases.MESSAGE.search(line)))


def _header_length(lines: list[str], index: int) -> int:
    """The lines of Outlook's From, Sent, To and Subject. A journey's "From:" and "To:" are none."""
    block = [line.strip() for line in lines[index : index + _HEADER_LINES]]
    labelled = [offset for offset, line in enumerate(block) if _LATER_LINE.match(line)]
    if len(labelled) < 2 or labelled[0] > 2:
        return 0
    text = " ".join(block[: labelled[-1] + 1])
    return labelled[-1] + 1 if _is_header_of_mail(text) else 0


def _is_header_of_mail(text: str) -> bool:
    if _ADDRESS.search(text):
        return True
    # Windows puts marks of direction around each number of a date.
    has_time = bool(_TIME.search(text.replace("\u200e", "")))
    return bool(_YEAR.search(text)) and has_time


def _starts_reordered_header(lines: list[str], index: int) -> bool:
    """Whether "From:" is only the second or third line of a header, as Hotmail writes it."""
    for line in lines[index + 1 : index + 3]:
        if _FROM_LINE.match(line):
            return bool(_ADDRESS.search(line))
        if not _LATER_LINE.match(line):
            break
    return False


def _attribution_length(lines: list[str], index: int, *, is_reply: bool) -> int:
    """The lines of "On Monday at 9:00, Ana <ana@example.org> wrote:", which may be wrapped."""
    line = lines[index].strip()
    most_lines = _ATTRIBUTION_LINES if _OPENS_ATTRIBUTION.match(line) and not line.endswith((".", "!", "?")) else 1
    for count, last in enumerate(lines[index : index + most_lines], 1):
        last = last.strip()
        if not last or (count > 1 and _is_whole_opening(last)):
            break
        if last.endswith((":", "：")):
            text = " ".join(lines[index : index + count])
            is_before_quote = _is_followed_by_quote(lines, index + count)
            return count if _is_attribution(text, is_reply=is_reply, is_before_quote=is_before_quote) else 0
    return 0


def _is_whole_opening(line: str) -> bool:
    """Whether a line starts an attribution by itself, so that the line above is no part of it."""
    return bool(_OPENS_ATTRIBUTION.match(line) and _YEAR.search(line))


def _is_attribution(text: str, *, is_reply: bool, is_before_quote: bool) -> bool:
    if len(text) > _ATTRIBUTION_CHARS:
        return False
    has_verb = bool(phrases.WROTE.search(text.lower()))
    if has_verb and is_before_quote and is_reply:
        return True
    details = sum(bool(pattern.search(text)) for pattern in (_ADDRESS, _TIME, _YEAR))
    # Gmail has no verb in some languages.
    ends_in_address = text.rstrip(":： ").endswith(">") and bool(_ADDRESS.search(text))
    if is_before_quote:
        return (has_verb and details > 0) or ends_in_address or details > 2
    # All the rest of the mail hangs on this, and "In 2019 the auditor wrote:" is the sender's own.
    return (has_verb and details > 1) or (ends_in_address and details > 2)
