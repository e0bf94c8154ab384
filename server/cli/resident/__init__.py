"""Have a job run by the resident: a process that stays, with its imports done and its corpora open.

The resident gives what the command itself would print, or else declines, and the command does the work. This side
imports as little as it can.
"""

import os
import signal
import socket
import sys
from pathlib import Path
from typing import NoReturn

from ....batching.cache.folder import computer_folder
from ....batching.shared import address
from ....batching.shared.launch import Program
from ....errors import SemanticsError
from ....workers import frames
from ....workers.cache_dir import absolute, default_cache_dir
from ...text.terminal import set_output
from ..progress_bar import ProgressBar
from .eligibility import may_hand_over, setting, to_agree_on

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


def pid_in(cache_dir: Path) -> int | None:
    """That of a cache folder's resident, if it has one."""
    reply = _tell(cache_dir, "status")
    return reply["pid"] if reply else None


def stop(cache_dir: Path) -> bool:
    """End the resident of a cache folder, and wait until it has gone. False if there was none."""
    return _tell(cache_dir, "stop") is not None


def _tell(cache_dir: Path, order: str) -> frames.Head | None:
    """The reply, once the resident has hung up."""
    if sys.platform != "linux":
        return None
    connection = address.connect(address.resident_path(str(computer_folder(cache_dir))))
    if connection is None:
        return None
    try:
        with connection, connection.makefile("rb") as stream:
            connection.settimeout(_SILENT_SECONDS)
            connection.sendall(frames.pack({"order": order}))
            replies = [reply for reply, _ in frames.read_all(stream)]
    except TimeoutError:
        raise SemanticsError(f"The resident does not answer. End its process ({__name__}) by hand.") from None
    except ConnectionError:
        return None
    return replies[0] if replies else None


def _ask(argv: list[str]) -> frames.Head | None:
    """The resident's last reply. None if it declined, or is gone or frozen."""
    before = signal.signal(signal.SIGTERM, _end_by_signal)
    try:
        request = {"argv": argv, "folder": os.path.realpath(os.getcwd()), **to_agree_on()}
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
    named = setting("CACHE_DIR")
    folder = str(computer_folder(absolute(named) if named else default_cache_dir()))
    resident = Program(__name__, dict(os.environ), config={})
    return address.connect_or_launch(folder, address.resident_path(folder), resident)


def _end_by_signal(*_: object) -> NoReturn:
    raise TerminatedError
