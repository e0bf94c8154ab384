# pyright: reportMissingModuleSource=false
"""A named pipe between two processes of one user. Every function here blocks, and fails with OSError."""

import ctypes
import hashlib
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import pywintypes
import win32api
import win32con
import win32event
import win32file
import win32pipe
import win32security
import winerror

assert sys.platform == "win32"

_BUFFER_BYTES = 4096
_POLL_SECONDS = 0.002
_FIRST_INSTANCE = 0x00080000
_REJECT_REMOTE_CLIENTS = 0x00000008
# With these, whoever made the pipe cannot act as the user who opens it.
_IDENTIFICATION_ONLY = 0x00100000 | 0x00010000


class Pipe:
    """One end of one instance."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle

    def wait_for_client(self) -> None:
        # It also fails if a client has come and gone, which the next read shows.
        with suppress(pywintypes.error):
            win32pipe.ConnectNamedPipe(self._handle, None)

    def read(self) -> bytes:
        with _as_os_error():
            data: Any = win32file.ReadFile(self._handle, _BUFFER_BYTES)[1]
        return data

    def write(self, data: bytes) -> None:
        with _as_os_error():
            win32file.WriteFile(self._handle, data)

    def server_pid(self) -> int:
        with _as_os_error():
            return win32pipe.GetNamedPipeServerProcessId(self._handle)

    def owner(self) -> str:
        with _as_os_error():
            security = win32security.GetKernelObjectSecurity(self._handle, win32security.OWNER_SECURITY_INFORMATION)
            return win32security.ConvertSidToStringSid(security.GetSecurityDescriptorOwner())

    def is_closed(self) -> bool:
        """Whether the other end has gone."""
        try:
            win32pipe.PeekNamedPipe(self._handle, 0)
        except pywintypes.error:
            return True
        return False

    def wait_until_closed(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self.is_closed():
            _pause_before(deadline)

    def close(self) -> None:
        self._handle.Close()


def create(path: Path, *, is_first: bool) -> Pipe:
    """A new instance of the pipe for an engine's address. With `is_first`, it fails if the pipe exists."""
    open_mode = win32pipe.PIPE_ACCESS_DUPLEX
    if is_first:
        open_mode |= _FIRST_INSTANCE
    with _as_os_error():
        handle = win32pipe.CreateNamedPipe(
            pipe_name(path),
            open_mode,
            _REJECT_REMOTE_CLIENTS,
            win32pipe.PIPE_UNLIMITED_INSTANCES,
            _BUFFER_BYTES,
            _BUFFER_BYTES,
            0,
            _for_this_user_alone(),
        )
    return Pipe(handle)


def open_as_client(path: Path, seconds: float) -> Pipe | None:
    """The pipe of an engine's address, or None if there is none. It waits while the engine is busy."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            pipe = _open(pipe_name(path))
            break
        except FileNotFoundError:
            return None
        except OSError as error:
            if error.winerror != winerror.ERROR_PIPE_BUSY:
                raise
        _pause_before(deadline)
    # Anyone may make a pipe of any free name, and would then be sent the user's texts.
    if pipe.owner() != this_user():
        pipe.close()
        raise PermissionError(f"{pipe_name(path)} is not this user's own pipe")
    return pipe


@contextmanager
def start_lock(path: Path, seconds: float) -> Iterator[None]:
    """Keep other clients from starting an engine. Windows frees it when its holder dies, and the wait is bounded."""
    with _as_os_error():
        mutex = cast(int, win32event.CreateMutex(_for_this_user_alone(), False, _name(path)))
        outcome = win32event.WaitForSingleObject(mutex, int(seconds * 1000))
    try:
        yield
    finally:
        if outcome != win32event.WAIT_TIMEOUT:
            win32event.ReleaseMutex(mutex)


def pipe_name(path: Path) -> str:
    return rf"\\.\pipe\{_name(path)}"


def _name(path: Path) -> str:
    identity = f"{this_user()} {os.path.normcase(path)}"
    digest = hashlib.sha256(os.fsencode(identity)).hexdigest()
    return f"mcp-local-semantics-{digest[:32]}"


@cache
def this_user() -> str:
    """The security identifier of the user of this process."""
    with _as_os_error():
        token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32con.TOKEN_QUERY)
        sid, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
        return win32security.ConvertSidToStringSid(sid)


def _for_this_user_alone() -> Any:
    """Security attributes that make this user the owner, and allow nobody else anything."""
    rules = f"O:{this_user()}D:P(A;;GA;;;{this_user()})"
    attributes = win32security.SECURITY_ATTRIBUTES()
    attributes.SECURITY_DESCRIPTOR = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
        rules, win32security.SDDL_REVISION_1
    )
    attributes.bInheritHandle = False
    return attributes


def _open(name: str) -> Pipe:
    access = win32con.GENERIC_READ | win32con.GENERIC_WRITE
    with _as_os_error():
        handle = win32file.CreateFile(name, access, 0, None, win32con.OPEN_EXISTING, _IDENTIFICATION_ONLY, None)
    return Pipe(handle)


def _pause_before(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError("the engine does not answer")
    time.sleep(_POLL_SECONDS)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise ctypes.WinError(error.winerror) from None
