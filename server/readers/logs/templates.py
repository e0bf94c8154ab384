"""Collapse log lines into templates: one for each kind of line, whatever its times, numbers and addresses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ....workers.memo import WordMemo
from ... import limits
from .levels import LEVEL, severity, status_places, with_plain_levels

VARIABLE = "<*>"

_CLASSES = "ⅠⅡⅢⅣⅤ"
_SIGNS = {ord(str(n)): sign.encode() for n, sign in enumerate(_CLASSES, 1)}
_NO_DIGITS = bytes.maketrans(b"123456789", b"000000000")
_TOKEN = re.compile(r"""[^\s|=,;()\[\]{}"'<>]+""")
_CALENDAR = frozenset("Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split())
_NAMED_PART = re.compile(r"[A-Za-z_]{3,}:(?!/)|(?:/[A-Za-z_-]+(?=/|\?))+[/?]")
_RUN = re.compile(r"<\*>(?:[ ,]+<\*>)+")
_HEX_WORD = re.compile(r"(?:[a-f]{2}:){3,}[a-f]{2}|[a-f]{6,}|[A-F]{6,}")
_MAX_SHAPES = 100_000
_MAX_CHARS = 1000
_MANY_VALUES = 6
_MANY_CAUSES = 25


@dataclass
class Template:
    text: str
    """Its first occurrence."""
    line: int
    last_line: int
    count: int = 0


class Templates:
    """Takes a log in parts, so that its memory follows the kinds of line and not their number."""

    def __init__(self) -> None:
        self._found: dict[str, Template] = {}
        self._by_shape: dict[bytes, str | list[int]] = {}
        """A shape's template, or where it has statuses."""
        self._masks = WordMemo(_masked)

    def add(self, text: str, numbers: Iterable[int]) -> None:
        """`numbers` has the line in the file of each line of `text`."""
        plain = with_plain_levels(text).encode()
        shapes, end = plain.translate(_NO_DIGITS).split(b"\n"), -1
        if len(self._by_shape) > _MAX_SHAPES:
            self._by_shape.clear()
        # Lines that differ only in digits have one shape, and so their statuses in the same places.
        for line, shape, number in zip(text.split("\n"), shapes, numbers, strict=False):
            start, end = end + 1, end + 1 + len(shape)
            if (key := self._by_shape.get(shape)) is None:
                key = self._by_shape[shape] = status_places(shape[: 4 * _MAX_CHARS]) or self._template_of(shape)
            if isinstance(key, list):
                key = self._with_statuses(shape, key, plain[start:end])
            if key:
                template = self._found.get(key) or self._found.setdefault(key, Template(line.strip(), number, number))
                template.count += 1
                template.last_line = number
        if len(self._found) > limits.ITEMS:
            self._found = self.result()
            if len(self._found) > limits.ITEMS:
                raise limits.too_many_items("kinds of line")

    def result(self) -> dict[str, Template]:
        merged: defaultdict[str, list[Template]] = defaultdict(list)
        for key, form in self.merged_forms().items():
            merged[form].append(self._found[key])
        return {
            key: Template(same[0].text, same[0].line, max(t.last_line for t in same), sum(t.count for t in same))
            for key, same in merged.items()
        }

    def merged_forms(self) -> dict[str, str]:
        """A word is a variable too, such as a user's name, if lines that are otherwise the same have many of them."""
        words = {key: key.split() for key in self._found}
        gaps = {
            key: [hash((*own[:n], None, *own[n + 1 :])) for n in range(len(own[:60]))] for key, own in words.items()
        }
        values = Counter(gap for own in gaps.values() for gap in own)
        for key, own in words.items():
            fixed = sum(VARIABLE not in word for word in own)
            for n, gap in enumerate(gaps[key] if fixed > 3 else ()):
                if values[gap] >= _MANY_VALUES and not _is_telling(own[n]) and not _is_cause(key, values[gap]):
                    own[n] = VARIABLE
                    break
        return {key: " ".join(own) for key, own in words.items()}

    def _with_statuses(self, shape: bytes, places: list[int], line: bytes) -> str:
        """A status keeps its class, in a sign that is no digit."""
        for place in reversed(places):
            if sign := _SIGNS.get(line[place]):
                shape = shape[:place] + sign + shape[place + 3 :]
        # With the mark, one whose number is no status is not taken for its plain shape.
        if not isinstance(key := self._by_shape.get(shape := shape + b"\n"), str):
            key = self._by_shape[shape] = self._template_of(shape)
        return key

    def _template_of(self, shape: bytes) -> str:
        masked = _TOKEN.sub(lambda token: self._masks[token[0]], shape.decode()[:_MAX_CHARS])
        return _RUN.sub(VARIABLE, " ".join(masked.split()))


def _masked(token: str) -> str:
    if token[0] in _CLASSES or token[-1] in _CLASSES:
        return re.sub(f"[{_CLASSES}]", lambda sign: f"{_CLASSES.index(sign[0]) + 1}xx", token.replace("0", "*"))
    if "0" not in token and token not in _CALENDAR and not _HEX_WORD.fullmatch(token):
        return token
    # A name in front of a value, a route in front of an id, and a level that is glued to either, all stay.
    named = _NAMED_PART.match(token)
    levels = [
        part for part in re.split(r"\W+", token[named.end() if named else 0 :]) if part[2:] and LEVEL.fullmatch(part)
    ]
    return ":".join([(named[0] if named else "") + VARIABLE, *levels])


def _is_cause(template: str, values: int) -> bool:
    """What varies in an error is likely its cause, unless it has very many values."""
    return values < _MANY_CAUSES and severity(template) == 2


def _is_telling(word: str) -> bool:
    return (
        bool(severity(word))
        or any(map(LEVEL.fullmatch, re.split(r"\W+", word)))
        or word.endswith(("Error", "Error:", "timeout"))
    )


def is_repetitive(lines: list[str]) -> bool:
    """Whether a sample of many lines has far fewer kinds than lines."""
    sample, templates = lines[:: len(lines) // 1000 + 1], Templates()
    templates.add("\n".join(sample), range(len(sample)))
    return len(sample) >= 200 and 4 * len(templates.result()) < len(sample)
