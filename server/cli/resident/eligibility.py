"""When the resident would do just what the command itself does."""

import os
import socket
import struct
import sys
from pathlib import Path

from ..job_options import JOBS

_SETTINGS = (
    "MCP_SEMANTICS_",
    "HF_",
    "HUGGINGFACE_",
    "XDG_CACHE_",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG",
    "SSL_",
    "PYTHONPATH",
)
"""What the names of variables begin with that may change an answer, and may hold a path."""
_OTHER_VARIABLES = ("HOME", "PATH", "TZ", "LANG", "LC_ALL", "LC_CTYPE", "PYTHONUTF8")
_LOCAL_ENCODERS = ("", "auto", "native", "onnx", "torch", "hash")
_OWN_OPTIONS = ("--help", "--html", "--format=xlsx", "xlsx")
"""These do more than print an answer as text."""
_OWN_TO_A_PROCESS = ("/dev/", "/proc/")

_RIGHTS = (b"Uid:", b"Gid:", b"Groups:", b"CapEff:", b"NoNewPrivs:", b"Seccomp")
_VIEWS = ("ns/mnt", "ns/user", "ns/net", "root")
_CREDENTIALS = struct.Struct("iII")


def may_hand_over(argv: list[str]) -> bool:
    """Only on Linux, since only there can the resident see whether a command is in a sandbox."""
    if sys.platform != "linux" or not argv or argv[0] not in JOBS:
        return False
    is_shared = _setting("SHARE") in ("", "1") and _setting("ENCODER") in _LOCAL_ENCODERS
    is_own = any(word.startswith(_OWN_OPTIONS) or _names_a_stream(word) for word in argv)
    return is_shared and not is_own and not _has_a_relative_setting()


def circumstances() -> list[str]:
    """The installation, and the variables that count. An upgrade gives each file a new time."""
    variables = [f"{name}={value}" for name, value in sorted(os.environ.items()) if _counts(name)]
    return [sys.prefix, __file__, str(os.stat(__file__).st_ctime_ns), *variables]


def has_our_rights(connection: socket.socket) -> bool:
    """Whether the process at the other end sees the same files as this one, and is confined no differently."""
    assert sys.platform == "linux"
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    pid, _, _ = _CREDENTIALS.unpack(credentials)
    try:
        return _rights_of(Path("/proc", str(pid))) == _rights_of(Path("/proc/self"))
    except OSError:
        return False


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


def _setting(name: str) -> str:
    return os.environ.get(f"MCP_SEMANTICS_{name}", "").strip().lower()


def _counts(name: str) -> bool:
    upper = name.upper()
    return upper.startswith(_SETTINGS) or upper.endswith("_PROXY") or name in _OTHER_VARIABLES


def _names_a_stream(word: str) -> bool:
    """Whether a word, or the place in it, may be a file that only this process can read."""
    value = word.partition("=")[2] if word.startswith("--") else word
    path = value.removeprefix("file://").partition(":")[0]
    if path == "-" or os.path.abspath(path).startswith(_OWN_TO_A_PROCESS):
        return True
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def _has_a_relative_setting() -> bool:
    """The resident serves every working folder, and is in none of them."""
    for name, value in os.environ.items():
        if not name.upper().startswith(_SETTINGS):
            continue
        paths = [os.path.expanduser(path.strip()) for path in value.split(os.pathsep) if path.strip()]
        relative = [path for path in paths if not os.path.isabs(path)]
        is_made_if_absent = name.upper().endswith(("_DIR", "_HOME", "_CACHE"))
        if any(is_made_if_absent or os.path.exists(path) for path in relative):
            return True
    return False
