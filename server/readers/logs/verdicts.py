"""The output of a test run. A test's name may hold any word, so only its verdict says how it went."""

import re

_PASSED = re.compile(
    r"""(?x) \b(?:PASSED|SKIPPED|XFAIL|XPASS)\b | ^\s*(?:---\ (?:PASS|SKIP):|===\ RUN|PASS\ |[✓✔√]\ |ok\ (?:\d|<\*>))
    | \ \.\.\.\ (?:ok|ignored)$"""
)
_FAILED = re.compile(r"\bFAILED\b|^\s*(?:--- FAIL:|FAIL[: ]|[✕✗×] |not ok )| \.\.\. FAIL$")
_PYTEST_NAME = re.compile(r"(?<=\.py::)[\w:]+(?:\[.*\](?= [A-Z]{5}| - |$))?", re.MULTILINE)
_SECTION = re.compile(r"_{3,} \S.* _{3,}$")
_BANNER = re.compile(r"={3,}(?: .* ={3,})?$")
_PLACE = re.compile(r"^(\S+\.py):\d+: (\w*)", re.MULTILINE)
_CAUSE = re.compile(r"^E +(.*)", re.MULTILINE)


def verdict_of(template: str) -> bool | None:
    """Whether a line says that a test passed. None if it is no verdict."""
    if _FAILED.search(template):
        return False
    return True if _PASSED.search(template) else None


def without_test_names(lines: str) -> str:
    """So that tests of one file with one outcome are one kind of event."""
    return _PYTEST_NAME.sub("0", lines) if ".py::" in lines else lines


def with_failures_whole(starts: list[int], lines: list[str]) -> list[int]:
    """The starts of events, without those inside pytest's report of one failure."""
    if not any(lines[start].startswith("___") for start in starts):
        return starts
    kept: list[int] = []
    is_in_a_failure = False
    candidates = set(starts)
    for number, line in enumerate(lines):
        opens = _SECTION.match(line) is not None
        closes = is_in_a_failure and _BANNER.match(line) is not None
        if opens or closes or (number in candidates and not is_in_a_failure):
            kept.append(number)
            is_in_a_failure = opens
    return kept


def failure_headline(event: str) -> str | None:
    """The place and the exception of pytest's report of one failure. None for any other event."""
    places = _PLACE.findall(event) if _SECTION.match(event.partition("\n")[0]) else []
    cause = _CAUSE.search(event)
    if not places or not cause:
        return None
    path, exception = places[-1]
    kind = exception if exception not in ("", "in") else cause[1].partition(":")[0]
    return f"FAILED in {path}: {'AssertionError' if kind.startswith('assert') else kind}"
