"""Collapse log lines into templates: one for each kind of line, whatever its times, numbers and addresses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ....workers.memo import WordMemo
from ... import limits
from ...wording import without_colours

VARIABLE = "<*>"

_ERRORS = "fatal|panic|crit|critical|emerg|emergency|alert|severe|error|err"
_ERROR = re.compile(
    rf"\b(?:{_ERRORS.upper()}|(?<=[\[=\"])(?:{_ERRORS})|(?:{_ERRORS})(?=:)|Traceback|\w*Exception|[A-Z]\w+Error|5xx"
    r"|[Ss]egmentation fault|segfault|core dumped|[Oo]ut of memory|OOM\w*)\b"
    # Android's levels.
    r"|(?:^|<\*> )[EF](?:/[\w.$-]+ ?[(:]| [\w.$-]+ ?:)"
)
_WARNING = re.compile(
    r"(?i:\b(?<!\bzero )(?:warn|warning|4xx|errors?|fail|failed|failure|denied|refused|timed out|killed|panic)\b"
    r"(?!=zero))"
    r"|(?:^|<\*> )W(?:/[\w.$-]+ ?[(:]| [\w.$-]+ ?:)"
)
_NO_TROUBLE = re.compile(r"0(?:(?<= 0)(?= (?:errors|failed|failures))|(?:(?<=errors=0)|(?<=failed=0))(?![\w.]))")
_LEVEL = re.compile(rf"(?i)(?:{_ERRORS}|warn|warning|notice|info|debug|trace|[1-5]xx|[ewidfv])")
_STATUS = re.compile(
    r"""(HTTP/[\d.]++"? ?|[Ss]tatus(?:_?[Cc]ode)?"?[:= ] ?"?|HTTP |-> |\[GIN\][^|\n]*\| *"""
    r"""|\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) /\S*+ )([1-5])\d\d(?![\w.])"""
)
# Where only its place tells: after Rails' verb, Squid's result, HAProxy's or a load balancer's timers, or IIS's fields.
_PLACED_STATUS = re.compile(
    r"((?:Completed|[Rr]espon(?:ded|se)(?: with| code)?:?) |TCP_\w+/| (?:-?\d++/){4}\+?\d++ | (?:\d++\.\d{3} |-1 ){3}"
    r"| (?:GET|POST|PUT|PATCH|DELETE|HEAD) /\S*+ \S++ \d++ (?:\S++ ){2,8}?(?=\d{3} \d++ \d))([1-5])\d\d(?![\w.])"
    r"(?! ?(?:m?s|bytes|of|rows|items|records|jobs)\b)"
)
_GLOG = re.compile(r"\n([IWEF])(?=\d{4,8} \d\d:)")
_LETTERS = {"I": "INFO", "W": "WARN", "E": "ERROR", "F": "FATAL"}
_PINO = re.compile(r'(level"?[:=] ?)([1-6])0\b')
_NUMBERED = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")
_CLASSES = "ⅠⅡⅢⅣⅤ"
_NO_DIGITS = bytes.maketrans(b"123456789", b"000000000")
_TOKEN = re.compile(r"""[^\s|=,;()\[\]{}"'<>]+""")
_CALENDAR = frozenset("Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split())
_NAMED_PART = re.compile(r"[A-Za-z_]{3,}:(?!/)|(?:/[A-Za-z_-]+(?=/|\?))+[/?]")
_RUN = re.compile(r"<\*>(?:[ ,]+<\*>)+")
_HEX_WORD = re.compile(r"(?:[a-f]{2}:){3,}[a-f]{2}|[a-f]{6,}|[A-F]{6,}")
_MAX_SHAPES = 100_000
_MAX_CHARS = 1000
_MANY_VALUES = 6


@dataclass
class Template:
    text: str
    """Its first occurrence."""
    line: int
    last_line: int
    count: int = 0


def severity(template: str) -> int:
    """2 for an error, 1 for a warning or the words of one, else 0."""
    return 2 if _ERROR.search(template) else 1 if _WARNING.search(template) else 0


class Templates:
    """Takes a log in parts, so that its memory follows the kinds of line and not their number."""

    def __init__(self) -> None:
        self._found: dict[str, Template] = {}
        self._by_shape: dict[bytes, str] = {}
        self._masks = WordMemo(_masked)

    def add(self, text: str, numbers: Iterable[int]) -> None:
        """`numbers` has the line in the file of each line of `text`."""
        lines = text.split("\n")
        text = _with_plain_levels(text)
        # A status keeps its class, in a sign that is no digit. Then lines that differ only in digits have one shape.
        if "HTTP" in text or "tatus" in text or " /" in text or "-> " in text or "[GIN]" in text:
            text = _STATUS.sub(_with_class, text)
        text = _PLACED_STATUS.sub(_with_class, text)
        shapes = text.encode().translate(_NO_DIGITS).split(b"\n")
        if len(self._by_shape) > _MAX_SHAPES:
            self._by_shape.clear()
        for line, shape, number in zip(lines, shapes, numbers, strict=False):
            if (key := self._by_shape.get(shape)) is None:
                key = self._by_shape[shape] = self._template_of(shape.decode()[:_MAX_CHARS])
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
                if values[gap] >= _MANY_VALUES and not _is_telling(own[n]):
                    own[n] = VARIABLE
                    break
        return {key: " ".join(own) for key, own in words.items()}

    def _template_of(self, shape: str) -> str:
        masked = _TOKEN.sub(lambda token: self._masks[token[0]], shape)
        return _RUN.sub(VARIABLE, " ".join(masked.split()))


def _with_class(status: re.Match[str]) -> str:
    return status[1] + _CLASSES[int(status[2]) - 1]


def _with_plain_levels(text: str) -> str:
    """Colours, glog's letters, pino's numbers and a count of no errors would be masked with the other digits."""
    text = without_colours(text)
    text = _NO_TROUBLE.sub("zero", text) if "errors" in text or "fail" in text else text
    text = _GLOG.sub(lambda found: f"\n{_LETTERS[found[1]]} ", "\n" + text)[1:]
    return _PINO.sub(lambda found: found[1] + _NUMBERED[int(found[2]) - 1], text) if "level" in text else text


def _masked(token: str) -> str:
    if token[0] in _CLASSES or token[-1] in _CLASSES:
        return re.sub(f"[{_CLASSES}]", lambda sign: f"{_CLASSES.index(sign[0]) + 1}xx", token.replace("0", "*"))
    if "0" not in token and token not in _CALENDAR and not _HEX_WORD.fullmatch(token):
        return token
    # A name in front of a value, a route in front of an id, and a level that is glued to either, all stay.
    named = _NAMED_PART.match(token)
    levels = [
        part for part in re.split(r"\W+", token[named.end() if named else 0 :]) if part[2:] and _LEVEL.fullmatch(part)
    ]
    return ":".join([(named[0] if named else "") + VARIABLE, *levels])


def _is_telling(word: str) -> bool:
    return (
        bool(severity(word)) or any(map(_LEVEL.fullmatch, re.split(r"\W+", word))) or word.endswith(("Error", "Error:"))
    )


def is_repetitive(lines: list[str]) -> bool:
    """Whether a sample of many lines has far fewer kinds than lines."""
    sample, templates = lines[:: len(lines) // 1000 + 1], Templates()
    templates.add("\n".join(sample), range(len(sample)))
    return len(sample) >= 200 and 4 * len(templates.result()) < len(sample)
