"""The channel on Windows: a named pipe that only its user may open.

A client makes a pair of connected sockets and passes one through the pipe, to the engine's process alone. All else goes
over that pair, by the same code as on other systems. The engine listens on no port.
"""

import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread

from . import win32_pipe
from .launch import Listener, Program, Serve, launch

assert sys.platform == "win32"

_ADDRESS_IS_TAKEN = 3
"""The exit code of an engine that another has beaten to the pipe."""
_START_SECONDS = 30.0
_POLL_SECONDS = 0.01
_ACCEPT_AGAIN_SECONDS = 0.25

_engines_started: list[subprocess.Popen[bytes]] = []
"""They outlive this process, and Popen warns if it is dropped before its process ends."""


def connect(path: Path) -> socket.socket | None:
    """A connection, or None if no engine is there. Raises OSError if one is there and cannot be used."""
    pipe = win32_pipe.open_as_client(path, _START_SECONDS)
    if pipe is None:
        return None
    near, far = socket.socketpair()
    with closing(pipe), far:
        try:
            pipe.write(far.share(pipe.server_pid()))
            # The far end must stay open here until the engine has it.
            pipe.wait_until_closed(_START_SECONDS)
        except OSError:
            near.close()
            if pipe.is_closed():
                return None
            raise
    return _without_delay(near)


def start(path: Path, program: Program) -> socket.socket:
    """Connect to a new engine, or to the one that another client has just started."""
    with win32_pipe.start_lock(path, _START_SECONDS):
        return connect(path) or _launch_and_connect(path, program)


def _launch_and_connect(path: Path, program: Program) -> socket.socket:
    engine = _launch_detached(path, program)
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        exit_code = engine.poll()
        connection = connect(path)
        if connection:
            return connection
        if exit_code == _ADDRESS_IS_TAKEN:
            # The engine that had the pipe was just leaving.
            engine = _launch_detached(path, program)
        elif exit_code is not None:
            raise ConnectionRefusedError(f"the engine exited with code {exit_code}")
        time.sleep(_POLL_SECONDS)
    raise TimeoutError(f"the engine did not listen within {_START_SECONDS:.0f} s")


def take_address(address: dict[str, Any]) -> Listener:
    """Make the pipe and the file that stands for it, or exit."""
    path = Path(address["path"])
    try:
        pipe = win32_pipe.create(path, is_first=True)
    except OSError:
        sys.exit(_ADDRESS_IS_TAKEN)
    path.touch()
    return _PipeListener(path, pipe)


class _PipeListener(Listener):
    def __init__(self, path: Path, pipe: win32_pipe.Pipe) -> None:
        super().__init__(path, path.stat().st_ino)
        self._waiting_pipe = pipe

    async def accept_all(self, serve: Serve) -> None:
        async with anyio.create_task_group() as group:
            while True:
                try:
                    pipe = await anyio.to_thread.run_sync(self._accept, abandon_on_cancel=True)
                except OSError:
                    await anyio.sleep(_ACCEPT_AGAIN_SECONDS)
                else:
                    group.start_soon(_receive_and_serve, pipe, serve)

    def _accept(self) -> win32_pipe.Pipe:
        pipe = self._waiting_pipe
        pipe.wait_for_client()
        # The next instance is made before this one closes, so that the name is never free.
        self._waiting_pipe = win32_pipe.create(self._path, is_first=False)
        return pipe


async def _receive_and_serve(pipe: win32_pipe.Pipe, serve: Serve) -> None:
    connection = await anyio.to_thread.run_sync(_receive_socket, pipe, abandon_on_cancel=True)
    if connection:
        await serve(connection)


def _receive_socket(pipe: win32_pipe.Pipe) -> socket.socket | None:
    with closing(pipe), suppress(OSError, ValueError):
        return _without_delay(socket.fromshare(pipe.read()))
    return None


def _without_delay(connection: socket.socket) -> socket.socket:
    """The socket, set to send a small frame at once. Windows makes its pairs of TCP."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def _launch_detached(path: Path, program: Program) -> subprocess.Popen[bytes]:
    address = {"path": str(path)}
    # Its workers inherit its hidden console, and so open no window.
    flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        engine = launch(program, address, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:
        # The host keeps its servers in a job that they may not leave. When that ends, another client starts an engine.
        engine = launch(program, address, creationflags=flags)
    _engines_started[:] = [earlier for earlier in _engines_started if earlier.poll() is None]
    _engines_started.append(engine)
    return engine
