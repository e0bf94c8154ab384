"""Where an engine or the resident listens, and how a client reaches or starts it."""

import hashlib
import os
import socket
import sys
from pathlib import Path

from ...workers import VERSION
from ...workers.cache_dir import make_folders
from .launch import Program

if sys.platform == "win32":
    from . import win32 as channel
else:
    from . import unix as channel

PROTOCOL = 3

_MAX_SOCKET_PATH = 100
_HASH_LENGTH = 12
_ENDING = ".sock"


def socket_path(cache_dir: str, engine_name: str) -> Path:
    """An engine's address. It differs by release, by the settings' model and by cache folder."""
    folder, prefix = _socket_folder(cache_dir)
    name = _short_hash(f"{VERSION} {PROTOCOL} {engine_name}")
    return folder / f"{prefix}{name}{_ENDING}"


def socket_paths(cache_dir: str) -> list[Path]:
    """The address of every engine that uses this cache folder."""
    folder, prefix = _socket_folder(cache_dir)
    return sorted(folder.glob(f"{prefix}*{_ENDING}"))


def resident_path(cache_dir: str) -> Path:
    """The address of the process that runs the command's jobs."""
    folder, prefix = _socket_folder(cache_dir)
    return folder / f"{prefix}resident"


def connect(path: Path) -> socket.socket | None:
    """A connection to a running engine, or None. On Windows it raises OSError for one that cannot be used."""
    return channel.connect(path)


def connect_or_launch(cache_dir: str, path: Path, program: Program) -> socket.socket:
    """A connection to the one process at an address. Raises OSError where none can run."""
    connection = channel.connect(path)
    if connection:
        return connection
    make_folders(Path(cache_dir), path.parent)
    return channel.start(path, program)


def _socket_folder(cache_dir: str) -> tuple[Path, str]:
    """The folder of a cache's addresses, and what their names begin with."""
    real_path = os.path.realpath(cache_dir)
    folder = Path(real_path, "engines")
    path_length = len(os.fsencode(folder)) + len(os.sep) + _HASH_LENGTH + len(_ENDING)
    if sys.platform == "win32" or path_length <= _MAX_SOCKET_PATH:
        return folder, ""
    # Not TMPDIR: hosts pass their servers different environments, and all must find one place.
    short_folder = Path(f"/tmp/mcp-local-semantics-{os.getuid()}")
    return short_folder, _short_hash(real_path) + "-"


def _short_hash(text: str) -> str:
    digest = hashlib.sha256(os.fsencode(text))
    return digest.hexdigest()[:_HASH_LENGTH]
