"""Have a job run by the resident: a process that stays, with its imports done and its corpora open.

The resident gives what the command itself would print, or else declines, and the command does the work. This side
imports as little as it can.
"""

import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ....batching.cache.folder import computer_folder
from ....batching.shared import address
from ....batching.shared.launch import Program
from ....errors import SemanticsError
from ....workers import frames
from ...cache_dir import absolute, default_cache_dir
from ...text.terminal import set_output
from ..progress_bar import ProgressBar
from .eligibility import circumstances, may_hand_over

_SILENT_SECONDS = 12.0


class TerminatedError(Exception):
    """SIGTERM came while the resident was at work."""


def has_run(argv: list[str]) -> bool:
    """Whether the resident has run this command, and its output is printed. Raises the job's SemanticsError."""
    reply = _ask(argv) if may_hand_over(argv) else None
    if reply is None:
        return False
    if "error" in reply:
        raise SemanticsError(reply["error"])
    set_output(reply["format"])
    sys.stdout.write(reply["output"])
    sys.stdout.flush()
    sys.stderr.write(reply["notes"])
    return True


def stop(cache_dir: Path) -> None:
    """End the resident of a cache folder, if it has one, and wait until it has gone."""
    if sys.platform != "linux":
        return
    connection = address.connect(address.resident_path(str(computer_folder(cache_dir))))
    if connection:
        with suppress(OSError), connection:
            connection.sendall(frames.pack({"stop": True}))
            connection.recv(1)


def _ask(argv: list[str]) -> frames.Head | None:
    """The resident's last reply. None if it declined, or is gone or frozen."""
    before = signal.signal(signal.SIGTERM, _end_by_signal)
    try:
        request = {"argv": argv, "folder": os.path.realpath(os.getcwd()), "circumstances": circumstances()}
        with _connect() as connection, connection.makefile("rb") as replies, ProgressBar() as bar:
            connection.settimeout(_SILENT_SECONDS)
            connection.sendall(frames.pack(request))
            while frame := frames.read(replies):
                reply, _ = frame
                if "progress" not in reply:
                    return reply
                bar.show(*reply["progress"])
    except OSError:
        return None
    finally:
        signal.signal(signal.SIGTERM, before)
    return None


def _connect() -> socket.socket:
    named = os.environ.get("MCP_SEMANTICS_CACHE_DIR", "").strip()
    folder = str(computer_folder(absolute(named) if named else default_cache_dir()))
    resident = Program(__name__, dict(os.environ), config={})
    return address.connect_or_launch(folder, address.resident_path(folder), resident)


def _end_by_signal(*_: object) -> NoReturn:
    raise TerminatedError
