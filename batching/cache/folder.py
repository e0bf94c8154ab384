"""Keeps computers apart that share a cache folder: neither a socket nor SQLite's log works across a network."""

import hashlib
import os
import shutil
import socket
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from .database import FAULTS, Database

_CLAIMS = "computer"
_OTHER_COMPUTERS = "computers"
_ADOPTED = "adopted"
_FORGOTTEN_SECONDS = 30 * 24 * 3600


def computer_folder(cache_dir: Path) -> Path:
    """The cache folder itself for the first computer to use it, and a folder inside it for each later one."""
    name = _computer_name()
    try:
        first_name = _claim(cache_dir, name)
    except OSError:
        return cache_dir
    if _name_follows_network() and _is_on_local_disk(cache_dir):
        _adopt_earlier_names(cache_dir)
        return cache_dir
    if name == first_name:
        return cache_dir
    folder = cache_dir / _OTHER_COMPUTERS / name
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.touch()
        _remove_forgotten(cache_dir)
    return folder


def every_folder(cache_dir: Path) -> list[Path]:
    return [cache_dir, *_other_folders(cache_dir)]


def _other_folders(cache_dir: Path) -> list[Path]:
    return sorted(cache_dir.glob(f"{_OTHER_COMPUTERS}/*/"))


def _computer_name() -> str:
    # Without the domain, which a laptop changes with its network.
    host, _, _ = socket.gethostname().partition(".")
    digest = hashlib.sha256(os.fsencode(host.lower()))
    return digest.hexdigest()[:8]


def _claim(cache_dir: Path, name: str) -> str:
    """The name of the first computer to use the folder. If two claim it at once, the first to append wins."""
    cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(cache_dir / _CLAIMS, "a+b", opener=_open_private) as claims:
        if not claims.tell():
            claims.write(name.encode())
        claims.seek(0)
        return claims.read(len(name)).decode(errors="replace")


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _name_follows_network() -> bool:
    """Whether the host name says nothing here. macOS takes the whole of it from the network's DNS."""
    return sys.platform == "darwin"


def _is_on_local_disk(folder: Path) -> bool:
    import psutil

    device = folder.stat().st_dev
    # This list leaves out what is mounted over a network.
    for partition in psutil.disk_partitions():
        with suppress(OSError):
            if os.stat(partition.mountpoint).st_dev == device:
                return True
    return False


def _adopt_earlier_names(cache_dir: Path) -> None:
    """Copy what an earlier release stored under this computer's other names, once for each."""
    for folder in _other_folders(cache_dir):
        if (folder / _ADOPTED).exists():
            continue
        with suppress(*FAULTS):
            for path in folder.glob("*.sqlite"):
                _copy_entries(path, cache_dir / path.name)
            (folder / _ADOPTED).touch()
    with suppress(OSError):
        _remove_forgotten(cache_dir)


def _copy_entries(source_path: Path, target_path: Path) -> None:
    source = Database(source_path, busy_seconds=2.0)
    target = Database(target_path, busy_seconds=2.0)
    with closing(source), closing(target):
        target.copy_from(source)


def _remove_forgotten(cache_dir: Path) -> None:
    long_ago = time.time() - _FORGOTTEN_SECONDS
    for folder in _other_folders(cache_dir):
        if folder.stat().st_mtime < long_ago:
            shutil.rmtree(folder)
