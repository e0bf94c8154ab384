"""How grave a log's line is: its level, and the words of trouble."""

import re
from collections.abc import Iterator
from enum import IntEnum

from .verdicts import verdict_of

_ERROR_LEVELS = "fatal|panic|crit|critical|emerg|emergency|alert|severe|error|err|erro|fata|pani|ftl"
_OTHER_LEVELS = "warn|warning|wrn|notice|info|debug|trace"
_ANDROID_LEVEL = r"(?:^|<\*> ){}(?:/[\w.$-]+ ?[(:]| [\w.$-]+ ?:)"

_ERROR_WORDS = (
    _ERROR_LEVELS.upper(),
    # In another letter case, a level is known by what stands beside it.
    rf'(?<=[\[="|:])(?i:{_ERROR_LEVELS})',
    rf"(?:{_ERROR_LEVELS})(?=:)",
    r"(?<=<\*> )(?:fatal|panic|error)",
    # MongoDB's level.
    r's(?:=|":")[EF]',
    r"Traceback|\w{0,80}Exception|[A-Z]\w{1,80}Error|5xx",
    r"[Ss]egmentation fault|segfault|core dumped|[Oo]ut of memory|OOM\w*",
)
_WARNING_WORDS = (
    "warn|warning|wrn|4xx|errors?|fail|failed|failure|denied|refused|timed out",
    "killed|panic|crashed|corrupt(?:ed)?|aborted|unreachable",
)
_ERROR = re.compile(rf"\b(?:{'|'.join(_ERROR_WORDS)})\b|{_ANDROID_LEVEL.format('[EF]')}")
# "zero" is how `with_plain_levels` spells a count of no errors.
_IS_NONE = r'"?[=:] ?(?:zero|false)\b'
_WARNING = re.compile(
    rf"(?i:\b(?<!\bzero )(?:{'|'.join(_WARNING_WORDS)})\b(?!{_IS_NONE}))|{_ANDROID_LEVEL.format('W')}"
)
_LEVEL = re.compile(rf"{_ERROR_LEVELS}|{_OTHER_LEVELS}|[1-5]xx|[ewidfv]", re.IGNORECASE)

_GLOG = re.compile(r"\n([IWEF])(?=\d{4,8} \d\d:)")
_GLOG_LEVELS = {"I": "INFO", "W": "WARN", "E": "ERROR", "F": "FATAL"}
_PINO = re.compile(r'(level"?[:=] ?)([1-6])0\b')
_PINO_LEVELS = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")
_SYSLOG = re.compile(r"(\n)<(\d{1,3})>")
_JOURNAL = re.compile(r'(PRIORITY"?[:=] ?"?)([0-7])\b')
_SYSLOG_LEVELS = ("EMERG", "ALERT", "CRIT", "ERR", "WARNING", "NOTICE", "INFO", "DEBUG")
_NONE_FAILED_HINTS = (" 0 errors", " 0 fail", "errors=0", "failed=0")
_NONE_FAILED = (
    re.compile(r"( )0(?= (?:errors|fail))"),
    re.compile(r"(errors=|failed=)0(?![\w.])"),
)


class Severity(IntEnum):
    """How grave a template is. A graver one is greater."""

    NONE = 0
    WARNING = 1
    """A warning, or the words of one."""
    ERROR = 2


def severity(template: str) -> Severity:
    """How grave a template is, by its level or its words."""
    has_passed = verdict_of(template) if " " in template else None
    if has_passed and not template.lstrip("<*> [").startswith(("ERROR", "FATAL", "WARN")):
        return Severity.NONE
    if has_passed is False or _ERROR.search(template):
        return Severity.ERROR
    if _WARNING.search(template):
        return Severity.WARNING
    return Severity.NONE


def error_positions(template: str) -> Iterator[int]:
    return (match.start() for match in _ERROR.finditer(template))


def warning_positions(template: str) -> Iterator[int]:
    return (match.start() for match in _WARNING.finditer(template))


def is_level(word: str) -> bool:
    """Whether a word is a level, a level's first letter, or the class of an HTTP status."""
    return bool(_LEVEL.fullmatch(word))


def with_plain_levels(text: str) -> str:
    """The same lines with each level as a word, and a count of no errors as "zero"."""
    if any(hint in text for hint in _NONE_FAILED_HINTS):
        for regex in _NONE_FAILED:
            text = regex.sub(r"\1zero", text)
    # A pattern that begins with a newline is found far sooner than one that begins with ^.
    text = "\n" + text
    text = _GLOG.sub(_glog_level, text)
    text = _SYSLOG.sub(_syslog_level, text)
    text = _JOURNAL.sub(_syslog_level, text)
    text = _PINO.sub(_pino_level, text)
    return text[1:]


def _glog_level(match: re.Match[str]) -> str:
    return f"\n{_GLOG_LEVELS[match[1]]} "


def _syslog_level(match: re.Match[str]) -> str:
    level = _SYSLOG_LEVELS[int(match[2]) % len(_SYSLOG_LEVELS)]
    return f"{match[1]}{level} "


def _pino_level(match: re.Match[str]) -> str:
    return match[1] + _PINO_LEVELS[int(match[2]) - 1]
