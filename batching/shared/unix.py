"""The channel on Linux and macOS: a Unix socket, in a folder that only its user may enter."""

import fcntl
import os
import socket
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .launch import Listener, Program, Serve, launch

assert sys.platform != "win32"

LOCK_SECONDS = 3.0

_CONNECT_SECONDS = 3.0
_ACCEPT_AGAIN_SECONDS = 0.25
_WAITING_CLIENTS = 256


def connect(path: Path) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        _make_private(path.parent)
        connection.settimeout(_CONNECT_SECONDS)
        connection.connect(str(path))
    except OSError:
        connection.close()
        return None
    return connection


def start(path: Path, program: Program) -> socket.socket:
    """Connect to a new engine, or to the one that another client has just started.

    The starter binds the socket and hands it to the engine. So the address is taken at once, and other clients queue
    on it while the engine's interpreter loads.
    """
    _make_private(path.parent)
    with _locked(path.parent):
        connection = connect(path) or _bind_and_launch(path, program)
    if connection is None:
        raise ConnectionRefusedError(f"cannot connect to {path}")
    return connection


def take_address(address: dict[str, Any]) -> Listener:
    """Take over the socket that the starter bound."""
    return _SocketListener(Path(address["path"]), address["inode"], address["descriptor"])


class _SocketListener(Listener):
    def __init__(self, path: Path, inode: int, descriptor: int) -> None:
        super().__init__(path, inode)
        self._socket = socket.socket(fileno=descriptor)
        self._socket.setblocking(False)

    async def accept_all(self, serve: Serve) -> None:
        # Not at the top, since a command that only connects would spend most of its time on it.
        import anyio

        async with anyio.create_task_group() as group:
            while True:
                await anyio.wait_readable(self._socket)
                try:
                    connection, _ = self._socket.accept()
                except OSError:
                    await anyio.sleep(_ACCEPT_AGAIN_SECONDS)
                else:
                    group.start_soon(serve, connection)


def _bind_and_launch(path: Path, program: Program) -> socket.socket | None:
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        try:
            path.chmod(0o600)
            listener.listen(_WAITING_CLIENTS)
            address = {"path": str(path), "inode": path.stat().st_ino, "descriptor": listener.fileno()}
            process = launch(program, address, pass_fds=[listener.fileno()], start_new_session=True)
            # It forks and exits at once.
            process.wait()
        except OSError:
            path.unlink(missing_ok=True)
            raise
        # Connect while this process still holds the listener: if the engine dies now, that shows as a hang-up.
        return connect(path)


def _make_private(folder: Path) -> None:
    """Close the folder to other users. Raises PermissionError if it is not this user's."""
    status = folder.lstat()
    if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode):
        raise PermissionError(f"{folder} is not this user's own folder")
    if status.st_mode & 0o077:
        folder.chmod(0o700)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Lock the folder itself. The kernel frees that when its holder dies, and a frozen holder is not waited for."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        deadline = time.monotonic() + LOCK_SECONDS
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.01)
        yield
    finally:
        os.close(descriptor)
