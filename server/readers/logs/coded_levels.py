"""Spell out the levels that are written as numbers or glued to one. They would be masked with the other digits."""

import re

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
