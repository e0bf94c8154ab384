"""Take the signature and the legal footer from the lines that a sender wrote."""

import itertools
import re

from . import phrases

_DELIMITER = re.compile(r"--|__+|-{3,}|—+|={3,}|\*{3,}")
_STANDARD_DELIMITER = "-- "
_CONTACT = re.compile(r"\w@\w|www\.|https?://|\+?\d[\d ()./-]{7,}\d")
_AFTER_NAME = re.compile(r"[|,(]| [-–] ")
_LIST_ENTRY = re.compile(r"[-*•]\s|\d{1,2}[.)]\s")
_SIGNATURE_LINES = 15
_SHORT_LINE_CHARS = 80
_CLOSING_CHARS = 32
_NAME_WORDS = 4
_SENTENCE_WORDS = 3
_WRAPPED_WORDS = 7
_LEAST_FOOTER_CHARS = 50


def without_signatures(runs: list[list[str]], sender: str) -> list[list[str]]:
    """The runs of lines that a sender wrote between quotes. A signature may stand above a quote or below it."""
    name = sender.partition("<")[0].strip('" ')
    names = {name, " ".join(reversed(name.split(", ")))}
    unsigned: list[list[str]] = []
    has_text_above = False
    for run in runs:
        if not any(run):
            unsigned.append(run)
            continue
        lines = _without_footers([line for line in run if not _is_sent_from(line)], name)
        start = _signature_start(lines, names, has_text_above=has_text_above)
        if start is not None:
            lines = [*lines[:start], *_afterthoughts(lines[start:])]
        unsigned.append(lines)
        has_text_above = has_text_above or any(map(str.strip, lines))
    return unsigned


def _is_sent_from(line: str) -> bool:
    """Such as "Sent from my iPhone", but not a sentence that begins so."""
    if not phrases.SENT_FROM.match(line):
        return False
    words = line.partition("<")[0].split()
    return len(words) <= _WRAPPED_WORDS and bool(phrases.DEVICE.search(line))


def _without_footers(lines: list[str], sender_name: str) -> list[str]:
    """Each paragraph up to the line where a lawyer's words begin."""
    if not phrases.FOOTER_FORMULA.search(" ".join(lines).lower()):
        return lines
    kept: list[str] = []
    is_below_footer = False
    paragraphs = [list(group) for _, group in itertools.groupby(lines, lambda line: bool(line.strip()))]
    for number, paragraph in enumerate(paragraphs):
        start = _footer_start(paragraph, is_below_footer=is_below_footer)
        # Every second paragraph is of empty lines.
        following = paragraphs[number + 2][0].strip() if number + 2 < len(paragraphs) else ""
        if any(map(str.strip, kept)) and _signs_off(following, sender_name):
            # What stands above the signature is the sender's, however formal.
            start = len(paragraph)
        kept += paragraph[:start]
        # A warning above the text is no reason to doubt the text.
        is_below_footer |= start < len(paragraph) and any(map(str.strip, kept))
    return kept


def _signs_off(line: str, sender_name: str) -> bool:
    """Whether a line is a closing, or the sender's first name."""
    return bool(phrases.CLOSING.fullmatch(line)) or [line] == sender_name.split()[:1]


def _footer_start(paragraph: list[str], *, is_below_footer: bool) -> int:
    text = " ".join(line.strip() for line in paragraph).lower()
    formulas = list(phrases.FOOTER_FORMULA.finditer(text))
    words = list(phrases.FOOTER_WORD.finditer(text))
    distinct = {match[0] for match in (*formulas, *words)}
    is_formal = formulas and len(distinct) > 1 and len(text) >= _LEAST_FOOTER_CHARS and "?" not in text
    if not is_formal and not (is_below_footer and distinct):
        return len(paragraph)
    first_phrase = min(match.start() for match in (*formulas, *words))
    start = 0
    position = 0
    for index, line in enumerate(paragraph):
        position += len(line.strip()) + 1
        if position > first_phrase:
            break
        # A footer may follow with no empty line, so it starts only after the last line that is not wrapped.
        if not _is_wrapped(line):
            start = index + 1
    return start


def _signature_start(lines: list[str], names: set[str], *, has_text_above: bool) -> int | None:
    """The line where a signature starts, if there is one. `names` are the spellings of the sender's."""
    filled = [index for index, line in enumerate(lines) if line.strip()]
    if _STANDARD_DELIMITER in lines:
        filled = filled[: filled.index(lines.index(_STANDARD_DELIMITER)) + 1]
    texts = [lines[index].strip() for index in filled]
    first = 0 if has_text_above else _lines_of_opening(texts)
    for number in range(max(first, len(filled) - _SIGNATURE_LINES), len(filled)):
        index = filled[number]
        if lines[index] == _STANDARD_DELIMITER:
            return index
        is_after_gap = index == 0 or not lines[index - 1].strip()
        if not is_after_gap and len(texts[number]) > _CLOSING_CHARS and texts[number][0].isalpha():
            continue
        is_introduced = number > 0 and texts[number - 1].endswith(":")
        if is_introduced or len(texts[number]) > _SHORT_LINE_CHARS:
            continue
        if _starts_signature(texts[number], texts[number + 1 :], names, is_after_gap=is_after_gap):
            return index
    return None


def _lines_of_opening(texts: list[str]) -> int:
    """How many lines come before a signature at the least: any greeting, and one more."""
    has_greeting = bool(texts) and texts[0].endswith(",") and len(texts[0].split()) <= _NAME_WORDS
    return 2 if has_greeting else 1


def _starts_signature(line: str, below: list[str], names: set[str], *, is_after_gap: bool) -> bool:
    if _DELIMITER.fullmatch(line):
        is_card = bool(below) and (_is_name(below[0]) or below[0].endswith("mailing list")) and _has_contact(below)
        return not below or line == "--" or is_card
    if phrases.CLOSING.fullmatch(line):
        return not below or _is_name(below[0]) or bool(_DELIMITER.fullmatch(below[0]))
    closing, _, signed = line.partition(", ")
    if signed and phrases.CLOSING.fullmatch(closing) and _is_name(signed):
        # "Thanks, Ben" may also open a paragraph that is addressed to him.
        return not below or not _is_sentence(below[0])
    if not is_after_gap or not _is_name(line):
        return False
    # A business card with no closing above it. Under a name that is not the sender's, it may be a place or an order.
    name = _name_part(line)
    has_position = phrases.POSITION.search(" ".join([line, *below[:2]]))
    return name in names or bool(" " in name and has_position and _has_contact([line, *below]))


def _afterthoughts(signature: list[str]) -> list[str]:
    """What the sender wrote below a signature: postscripts, and sentences below a mere name."""
    kept: list[str] = []
    is_keeping = False
    is_after_gap = False
    # Nobody types below what their program adds, and the sentences there are slogans.
    is_automatic = False
    for line in signature:
        text = line.strip()
        if not text:
            is_keeping = False
        elif phrases.POSTSCRIPT.match(text) or (is_after_gap and not is_automatic and _is_sentence(text)):
            is_keeping = True
        elif not is_keeping and (line == _STANDARD_DELIMITER or _CONTACT.search(text[:200])):
            is_automatic = True
        if is_keeping:
            kept.append(line)
        is_after_gap = not text
    return kept


def _has_contact(lines: list[str]) -> bool:
    """Whether the first lines are a name's details, with a number or an address among them."""
    details = list(itertools.takewhile(lambda line: not _is_sentence(line), lines))
    return any(_CONTACT.search(line[:200]) for line in details)


def _is_name(line: str) -> bool:
    """Whether a line is a person's name, perhaps with a title or a firm behind it."""
    words = _name_part(line).split()
    if not 0 < len(words) <= _NAME_WORDS or line.endswith((":", "?", "!")) or _is_sentence(line):
        return False
    if len(words) == 1:
        return words[0].isalpha()
    return words[0][0].isalpha() and not words[0].islower() and not words[-1].islower()


def _name_part(line: str) -> str:
    return _AFTER_NAME.split(line)[0].strip("-*~/ ")


def _is_sentence(line: str) -> bool:
    if _LIST_ENTRY.match(line) or (line.endswith(("。", "？", "！")) and len(line) > 10):
        return True
    words = line.split()
    lower_case = sum(word[0].islower() for word in words)
    if line.endswith((".", "?", "!", ":")):
        return len(words) >= _SENTENCE_WORDS and 2 * lower_case >= len(words) - 1
    return _is_wrapped(line)


def _is_wrapped(line: str) -> bool:
    words = line.split()
    lower_case = sum(word[0].islower() for word in words)
    return len(words) >= _WRAPPED_WORDS and 2 * lower_case > len(words) and not line.rstrip().endswith(".")
