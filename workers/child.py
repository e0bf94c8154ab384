"""What each of our child processes does first."""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from typing import BinaryIO

_PR_SET_PDEATHSIG = 1
_PIPE_BYTES = 256 << 10


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """The pipes of requests and replies, moved off the standard descriptors, where any library may print."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    close_standard_input()
    os.dup2(2, 1)
    _widen(replies)
    return requests, replies


def _widen(pipe: BinaryIO) -> None:
    """Let a whole reply fit the pipe, so that its reader is woken once."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def close_standard_input() -> None:
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)


def end_with_parent() -> None:
    # On Windows Ctrl-C reaches every process of the console; the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        # A worker that is loading or frozen would not see its pipe close.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
