"""What one line of a log is, by its looks alone: the start of an event, a frame of a stack trace, and so on."""

import functools
import re
from enum import Enum, auto
from typing import NamedTuple

from .levels import Severity, severity
from .masking import shapes_of


class Role(Enum):
    STAMPED = auto()
    """It has a time."""
    LEVELLED = auto()
    """It begins with a level, or is an object of JSON."""
    CRASH = auto()
    """The first line that a runtime prints when a program dies."""
    TRACEBACK = auto()
    """The first line of Python's trace, whose exception comes last."""
    EXCEPTION = auto()
    CAUSE = auto()
    """An exception behind the one before."""
    CHAIN = auto()
    """Python's sentence between two traces."""
    FRAME = auto()
    """A frame, or another line that only a trace has."""
    CALL = auto()
    """A function with its arguments, as in Go's frames."""
    INDENTED = auto()
    BLANK = auto()
    LOOSE = auto()
    """None of these."""


class Look(NamedTuple):
    """What a line is."""

    role: Role
    is_wrapped: bool = False
    """Whether something else wrote it as an entry of its own, as Docker and syslog do with every line."""


TRACE_ROLES = (Role.CRASH, Role.TRACEBACK, Role.EXCEPTION, Role.CAUSE, Role.CHAIN, Role.FRAME)

_SEEN_BYTES = 400
_REMEMBERED_SHAPES = 20_000

_ISO_TIME = r"\d{4}-\d\d-\d\dT[\d:.]++(?:Z|[+-][\d:]++)?"
_WRAPPING = re.compile(
    rf"""
      (?: {_ISO_TIME} | \w{{3}}\ [ \d]\d\ [\d:]{{8}} ) \ (?:[\w.-]++\ )?
          (?!\S*(?:Error|Exception):|panic:) [\w./-]++ (?:\[[\w.]++\])? : (?:\ |$)    # syslog, journald, Heroku
    | {_ISO_TIME} (?:\ std(?:out|err)\ [FP])? (?:\ |$)                                # Docker, Kubernetes, CI
    | [a-z][\w.-]*[-_]\d+ \ ++ \| (?:\ |$)                                            # Docker Compose
    | \d\d-\d\d\ [\d:.]++ \ ++\d++ \ ++\d++ \ [A-Z]\ [\w.]++\ *+ : (?:\ |$)           # Android
    """,
    re.VERBOSE,
)
_EXCEPTION_NAME = r"(?:[\w$]++\.)*+[\w$]*(?:Exception|Error|Throwable|Fault)(?:\$\w+)?"
_FRAMES = (
    # Java, Node and .NET, which translates its "at".
    r"(?:at|bei|à|en|em|в|在|場所) (?:\S++ ){0,3}?\S*(?:\(.*\)|:\d+:\d+)",
    r"\.\.\. \d+ (?:more|common frames omitted|lines matching)",
    r"--- (?:End of|Fin de|Ende der) ",
    r"Node\.js v\d",
    # Python
    r'File ".*", line \d',
    r"\[Previous line repeated",
    # Go
    r"goroutine \d+ .*\]:$",
    r"\S+\.(?:go|s):\d+(?: \+0x\w+.*)?$",
    r"created by \S+\.\S+(?: in goroutine \d+)?$",
    r"\[signal SIG",
    r"exit status \d+$",
    # Ruby, PHP and Rust
    r"from \S+:\d+:in ",
    r"#\d+ (?:\S+\(\d+\): |\{main\})",
    r"(?i:stack ?(?:back)?trace):$",
)
_CRASHES = (
    r"panic: |fatal error: ",
    r"Exception in thread |Unhandled [Ee]xception[.:]",
    r"thread '.*' panicked at ",
    # Node shows where it was thrown before it shows what.
    r"(?:\S+\.[cm]?[jt]s|node:\S+):\d+$",
)
# Python draws a margin around the traces in a group. Syslog writes a tab as #011.
_MARGIN = r"(?:[\s|+]|#\d\d\d(?=\S))*+"
_TRACE_LINES = {
    Role.FRAME: _MARGIN + f"(?:{'|'.join(_FRAMES)})",
    Role.TRACEBACK: _MARGIN + r"(?:Exception Group )?Traceback \(most recent call last\):",
    Role.CAUSE: _MARGIN + r"(?:Caused by:|Suppressed:|---> |\[cause\]: )",
    Role.CHAIN: _MARGIN + r"(?:During handling of the above exception|The above exception was the direct cause)",
    Role.CRASH: "|".join(_CRASHES),
    Role.EXCEPTION: _MARGIN + rf"(?:Uncaught )?{_EXCEPTION_NAME}(?:$|:| [\[(].{{1,40}}[\])]:)",
}
_TRACE_LINE = re.compile("|".join(f"(?P<{role.name}>{regex})" for role, regex in _TRACE_LINES.items()))
_TIME = r"\d\d?:\d\d?:\d\d?|\d{4}[-/.]\d\d[-/.]\d\d|\d\d[-/.]\d\d[-/.]\d{4}"
_STAMP = re.compile(
    rf"""
      \ ?\W? (?: \d{{10}} | \d{{6,8}}[\ T-]\d{{6}} | \ *\d+\.\d{{3,6}}\] | \d\d:\d\d\b )   # seconds, digits alone
    | \ ?\W? (?:{_TIME})
    | (?![\s"]) (?:[^'\n]{{0,80}}?) (?:{_TIME})                                             # after a level or a host
    """,
    re.VERBOSE,
)
_LEVELS = "trace|trce|debug|dbug|info|notice|warn|warning|error|err|fail|severe|fatal|crit|critical|panic"
_LEVEL_FIRST = re.compile(
    rf"""
      (?:\S++\ ++){{0,3}}? \W? (?:{_LEVELS.upper()}) \b     # perhaps after a thread or a name
    | \W? (?i:{_LEVELS}) \ ?[\]:|]
    | \{{" | <\d+> | [VDIWEF]/\w | level=                   # JSON, syslog, Android, logfmt
    """,
    re.VERBOSE,
)
_CALL = re.compile(r"(?:panic|[\w./-]+\.[\w.*()\[\]·-]+)\(.*\)$")
_INDENT_OR_BRACKET = re.compile(r"\s|#\d\d\d\S|[\])}]+[,;]?$")


def looks_of(lines: list[str]) -> list[Look]:
    """What each line is. None of them may hold a newline."""
    shapes = shapes_of("\n".join(lines).encode()) if lines else []
    return [_look_of(shape[:_SEEN_BYTES]) for shape in shapes]


def unwrapped(line: str) -> str:
    """A line without what a collector of logs has put in front of it."""
    wrapping = _WRAPPING.match(line)
    return line[wrapping.end() :] if wrapping else line


def is_troubled(line: str) -> bool:
    """Whether a line has the level or the words of a warning or an error."""
    [shape] = shapes_of(line.encode()[:_SEEN_BYTES])
    return _is_troubled_shape(shape)


@functools.lru_cache(_REMEMBERED_SHAPES)
def _is_troubled_shape(shape: bytes) -> bool:
    return severity(shape.decode(errors="ignore")) is not Severity.NONE


@functools.lru_cache(_REMEMBERED_SHAPES)
def _look_of(shape: bytes) -> Look:
    line = shape.decode(errors="ignore").rstrip()
    inner = unwrapped(line)
    return Look(_role_of(inner), is_wrapped=len(inner) < len(line))


def _role_of(line: str) -> Role:
    if not line:
        return Role.BLANK
    trace_line = _TRACE_LINE.match(line)
    if trace_line:
        return Role[trace_line.lastgroup or ""]
    if _STAMP.match(line):
        return Role.STAMPED
    if _INDENT_OR_BRACKET.match(line):
        return Role.INDENTED
    if _LEVEL_FIRST.match(line):
        return Role.LEVELLED
    if _CALL.match(line):
        return Role.CALL
    return Role.LOOSE
