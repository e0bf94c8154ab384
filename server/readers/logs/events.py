"""Group the lines of a log into events: a line with all that continues it, such as its stack trace."""

import re

from .line_roles import TRACE_ROLES, Look, Role, is_troubled, looks_of, unwrapped
from .verdicts import failure_headline, with_failures_whole

MOST_EVENT_LINES = 5000

_MOST_LOOSE_LINES = 50
"""So many lines without a time are a message of several lines. More are another program's output."""
_MOST_LINES_BETWEEN_FRAMES = 6
_SEEN_CHARS = 1000
_CALM = re.compile(r"(?i:\b(?:info|inf|debug|dbug|trace|notice)\b)|^I\d{4} |HTTP/\d")
_DOTTED_NAME = re.compile(r"\s*\w+\.")
_PYTHON_EXCEPTION = re.compile(r"[\s|]*(?:[\w<>]+\.)*(?:[A-Z_]\w*|(?<=\.)\w+)(?:: |:?$)")
_STARTS = (Role.STAMPED, Role.LEVELLED)
_PLAIN_ENTRY = Look(Role.LOOSE, is_wrapped=True)

_JOINT = " ↵ "
_MOST_TROUBLED_LINES = 2
_WORD = re.compile(r"[^\W\d_]{2}")
_DOT_NET_SCOPE = "=> "


def event_starts(lines: list[str], looks: list[Look]) -> list[int]:
    """The index of each event's first line. Blank lines go with the event above them."""
    starts: list[int] = []
    event: _Event | None = None
    is_plain_so_far = False
    for index, look in enumerate(looks):
        # For speed: only a trace can take a wrapped line that has no marks.
        is_sure = look.role in _STARTS or (is_plain_so_far and look == _PLAIN_ENTRY)
        if starts and not is_sure:
            event = event or _Event(lines, looks, starts[-1])
            if event.takes(index):
                is_plain_so_far = False
                continue
        starts.append(index)
        event = None
        is_plain_so_far = is_sure or look == _PLAIN_ENTRY
    return with_failures_whole(starts, lines)


def is_python_exception(line: str) -> bool:
    """Whether a line could end a traceback. Any class can be an exception."""
    return bool(_PYTHON_EXCEPTION.match(unwrapped(line)))


class _Event:
    """An event that is being read, and decides whether each next line belongs to it."""

    def __init__(self, lines: list[str], looks: list[Look], start: int) -> None:
        self._lines = lines
        self._looks = looks
        self._start = start
        self._first = looks[start]
        self._last_trace_line = start if self._first.role in TRACE_ROLES else None
        self._has_frames = self._first.role is Role.FRAME
        self._has_exception = self._first.role is Role.EXCEPTION
        self._awaits_exception = self._first.role is Role.TRACEBACK or self._is_nodes_crash()
        self._awaits_traceback = False

    def takes(self, index: int) -> bool:
        """Whether the next line belongs to this event."""
        if self._first.role is Role.BLANK or index - self._start >= MOST_EVENT_LINES:
            return False
        role = self._looks[index].role
        if self._awaits_exception and self._ends_traceback(index):
            self._awaits_exception = False
            role = Role.EXCEPTION
        elif not self._fits(index):
            return False
        if role in TRACE_ROLES:
            self._last_trace_line = index
            self._has_frames |= role is Role.FRAME
            self._has_exception |= role is Role.EXCEPTION
            self._awaits_exception |= role is Role.TRACEBACK
            self._awaits_traceback = role is Role.CHAIN
        return True

    def _ends_traceback(self, index: int) -> bool:
        role = self._looks[index].role
        return role is Role.EXCEPTION or (role is Role.LOOSE and is_python_exception(self._lines[index]))

    def _fits(self, index: int) -> bool:
        look = self._looks[index]
        if look.role in (Role.FRAME, Role.CAUSE, Role.CHAIN, Role.BLANK):
            return True
        if look.role is Role.CRASH:
            return False
        if look.role is Role.TRACEBACK:
            return self._takes_traceback(index)
        if look.role is Role.EXCEPTION:
            return self._takes_exception(index)
        if self._is_inside_trace(index):
            return True
        if look.is_wrapped:
            return look.role is Role.INDENTED and self._last_trace_line is not None
        if look.role is Role.INDENTED:
            return self._first.role is not Role.INDENTED
        return self._takes_loose_line(index)

    def _takes_traceback(self, index: int) -> bool:
        if self._awaits_traceback or self._is_indented(index):
            return True
        return not self._has_frames and self._may_report_exception()

    def _takes_exception(self, index: int) -> bool:
        if self._is_indented(index):
            return True
        if self._has_exception or self._has_frames or self._first.role is Role.CRASH:
            return False
        line = unwrapped(self._lines[index])
        if self._looks[index].is_wrapped or self._first.role not in _STARTS or line.startswith("Error:"):
            # Such a line could as well be an event like the one before it.
            return self._is_frame_near(index) and self._may_report_exception()
        # Java and .NET log an exception at any level, and those of their exceptions have a package.
        return self._may_report_exception() or bool(_DOTTED_NAME.match(line))

    def _is_inside_trace(self, index: int) -> bool:
        """Whether a line without marks is part of the trace: source, a message's next line, or Go's call."""
        if self._last_trace_line is None or index - self._last_trace_line > _MOST_LINES_BETWEEN_FRAMES:
            return False
        if self._awaits_exception:
            return True
        if self._looks[index].role is Role.CALL:
            return self._has_frames
        return not self._has_frames and self._is_frame_near(index)

    def _takes_loose_line(self, index: int) -> bool:
        is_stamped = self._first.role is Role.STAMPED or self._first.is_wrapped
        if not is_stamped or not self._is_short_run(index):
            return False
        # Trouble below a line that tells of none comes from elsewhere, such as a shell's "Killed".
        return not is_troubled(self._lines[index]) or is_troubled(self._lines[self._start])

    def _is_short_run(self, index: int) -> bool:
        """Whether few lines without marks follow before the next event that has them."""
        loose_count = 0
        for look in self._looks[index : index + 4 * _MOST_LOOSE_LINES]:
            if look.role in _STARTS or look.is_wrapped:
                break
            loose_count += look.role is Role.LOOSE
        return loose_count <= _MOST_LOOSE_LINES

    def _is_frame_near(self, index: int) -> bool:
        for look in self._looks[index + 1 : index + _MOST_LINES_BETWEEN_FRAMES]:
            if look.role not in (Role.LOOSE, Role.INDENTED, Role.BLANK):
                return look.role in (Role.FRAME, Role.CAUSE)
        return False

    def _may_report_exception(self) -> bool:
        """Whether the first line tells of trouble, or else is an entry that does not say that all is well."""
        line = self._lines[self._start]
        if is_troubled(line):
            return True
        return self._first.role is Role.STAMPED and not _CALM.search(line[:_SEEN_CHARS])

    def _is_indented(self, index: int) -> bool:
        return unwrapped(self._lines[index])[:1].isspace()

    def _is_nodes_crash(self) -> bool:
        is_one_word = len(unwrapped(self._lines[self._start]).split()) == 1
        return self._first.role is Role.CRASH and is_one_word


def headline(event: str) -> str:
    """The first line with the exception and its root cause. Without a trace, with the next line and any trouble."""
    of_failure = failure_headline(event)
    if of_failure:
        return of_failure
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
