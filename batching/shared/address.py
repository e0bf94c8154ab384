"""Where an engine listens, and how exactly one gets started."""

import hashlib
import json
import os
import socket
import stat
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from ...workers import VERSION
from ...workers.process import child_environment
from ..engine import EngineConfig

PROTOCOL = 2

_MAX_SOCKET_PATH = 100
_LOCK_SECONDS = 3.0


def socket_path(cache_dir: str, engine_name: str) -> Path:
    """A different release, fingerprint or cache folder has a different address."""
    folder, prefix = _socket_folder(cache_dir)
    return folder / f"{prefix}{_short_hash(f'{VERSION} {PROTOCOL} {engine_name}')}.sock"


def socket_paths(cache_dir: str) -> list[Path]:
    """The address of every engine that uses this cache folder."""
    folder, prefix = _socket_folder(cache_dir)
    return sorted(folder.glob(f"{prefix}*.sock"))


def connect(path: Path) -> socket.socket | None:
    """A connection to a running engine, or None."""
    if sys.platform == "win32":
        return None
    connection = socket.socket(socket.AF_UNIX)
    try:
        _check_private(path.parent)
        connection.settimeout(_LOCK_SECONDS)
        connection.connect(str(path))
    except OSError:
        connection.close()
        return None
    return connection


def connect_or_start(config: EngineConfig) -> socket.socket:
    """Raises OSError where no engine can run.

    The starter binds the socket and hands it to the engine. So the address is taken at once, and other clients queue
    on it while the engine's interpreter loads.
    """
    if sys.platform == "win32":
        raise OSError("this platform has no Unix sockets")
    path = socket_path(config.cache_dir, config.model.engine_name)
    if connection := connect(path):
        return connection
    Path(config.cache_dir).mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    _check_private(path.parent)
    with _locked(path.parent):
        if connection := connect(path):
            return connection
        path.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(path))
            try:
                path.chmod(0o600)
                listener.listen(256)
                _launch(config, listener, path)
            except OSError:
                path.unlink(missing_ok=True)
                raise
            # Connect while this process still holds the listener: if the engine dies now, that shows as a hang-up.
            if connection := connect(path):
                return connection
    raise ConnectionRefusedError(f"cannot connect to {path}")


def _launch(config: EngineConfig, listener: socket.socket, path: Path) -> None:
    setup = {"config": asdict(config), "listener": listener.fileno(), "path": str(path), "inode": path.stat().st_ino}
    # The child forks and exits at once, so the engine belongs to no server's process tree.
    subprocess.run(
        [sys.executable, "-P", "-m", __package__ or ""],
        input=json.dumps(setup).encode(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[listener.fileno()],
        start_new_session=True,
        cwd="/",
        env=child_environment(),
        check=False,
    )


def _socket_folder(cache_dir: str) -> tuple[Path, str]:
    real = os.path.realpath(cache_dir)
    folder = Path(real, "engines")
    if sys.platform == "win32" or len(os.fsencode(folder / f"{_short_hash('')}.sock")) <= _MAX_SOCKET_PATH:
        return folder, ""
    # Not TMPDIR: hosts pass their servers different environments, and all must find one place.
    return Path(f"/tmp/mcp-local-semantics-{os.getuid()}"), _short_hash(real) + "-"


def _short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


def _check_private(folder: Path) -> None:
    found = folder.lstat()
    if sys.platform != "win32" and (found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode)):
        raise PermissionError(f"{folder} is not this user's own folder")
    if found.st_mode & 0o077:
        folder.chmod(0o700)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Lock the folder itself. The kernel frees that when its holder dies, and a frozen holder is not waited for."""
    assert sys.platform != "win32"
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        deadline = time.monotonic() + _LOCK_SECONDS
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.01)
        yield
    finally:
        os.close(descriptor)
