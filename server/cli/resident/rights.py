"""What a process may read, as far as Linux shows it. The resident must read nothing for a command that could not."""

import socket
import struct
import sys
from pathlib import Path

SELF = Path("/proc/self")

_RIGHTS = (b"Uid:", b"Gid:", b"Groups:", b"CapEff:", b"Seccomp")
_VIEWS = ("ns/mnt", "ns/user", "ns/net", "root")
_CREDENTIALS = struct.Struct("iII")


def has_our_rights(connection: socket.socket) -> bool:
    """Whether the process at the other end sees the same files as this one, and is confined no differently."""
    assert sys.platform == "linux"
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    pid, _, _ = _CREDENTIALS.unpack(credentials)
    other = Path("/proc", str(pid))
    try:
        return _rights_of(other) == _rights_of(SELF) and not may_be_confined_unseen(other)
    except OSError:
        return False


def may_be_confined_unseen(process: Path) -> bool:
    """Landlock's rules show nowhere, but a process must give up new privileges to get any."""
    try:
        return b"NoNewPrivs:\t0" not in (process / "status").read_bytes()
    except OSError:
        return True


def _rights_of(process: Path) -> list[object]:
    lines = [line for line in (process / "status").read_bytes().splitlines() if line.startswith(_RIGHTS)]
    views = [(process / name).stat() for name in _VIEWS]
    return [*lines, *((view.st_dev, view.st_ino) for view in views), _security_label(process)]


def _security_label(process: Path) -> bytes:
    """That of AppArmor or SELinux. Without either, the file cannot be read."""
    try:
        return (process / "attr" / "current").read_bytes()
    except OSError:
        return b""
