"""One line that stands for an event of several: its first line, and what the others add to it."""

import re

from .events import is_python_exception
from .line_roles import TRACE_ROLES, Look, Role, is_troubled, looks_of, unwrapped

_JOINT = " ↵ "
_MOST_TROUBLED_LINES = 2
_WORD = re.compile(r"[^\W\d_]{2}")
_DOT_NET_SCOPE = "=> "


def headline(event: str) -> str:
    """The first line with the exception and its root cause. Without a trace, with the next line and any trouble."""
    lines = event.split("\n")
    looks = looks_of(lines)
    trace_start = _trace_start(looks)
    message = [unwrapped(line).strip() for line in lines[1:trace_start]]
    worded = [line for line in message if _WORD.search(line) and not line.startswith(_DOT_NET_SCOPE)]
    troubled = [line for line in worded if is_troubled(line)]
    exceptions = _exceptions(lines, looks)
    if not exceptions and 0 < trace_start < len(lines):
        # What only looks like a trace, such as a lone "exit status 1", must not vanish.
        exceptions = [unwrapped(lines[trace_start]).strip()]
    parts = [lines[0], *worded[:1], *troubled[:_MOST_TROUBLED_LINES], *exceptions[:1], *exceptions[-1:]]
    return _JOINT.join(dict.fromkeys(parts))


def has_trace(looks: list[Look]) -> bool:
    return any(look.role is Role.FRAME for look in looks)


def _trace_start(looks: list[Look]) -> int:
    marked = (index for index, look in enumerate(looks) if look.role in TRACE_ROLES)
    return next(marked, len(looks))


def _exceptions(lines: list[str], looks: list[Look]) -> list[str]:
    """The lines after the first that name an exception."""
    exceptions: list[str] = []
    is_in_traceback = looks[0].role is Role.TRACEBACK
    for line, look in zip(lines[1:], looks[1:], strict=True):
        ends_traceback = is_in_traceback and look.role is Role.LOOSE and is_python_exception(line)
        if ends_traceback or look.role in (Role.EXCEPTION, Role.CAUSE, Role.CRASH):
            exceptions.append(unwrapped(line).strip(" \t|"))
            is_in_traceback = False
        is_in_traceback |= look.role is Role.TRACEBACK
    return exceptions
