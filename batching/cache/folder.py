"""Keep computers apart that share a cache folder: neither a socket nor SQLite's log works across a network."""

import hashlib
import os
import shutil
import socket
import time
from contextlib import suppress
from pathlib import Path

_OTHERS = "computers"
_FORGOTTEN_SECONDS = 30 * 24 * 3600


def own_folder(cache_dir: Path) -> Path:
    """The cache folder itself for the first computer to use it, and a folder inside it for each later one."""
    # Without the domain, which a laptop changes with its network.
    name = hashlib.sha256(os.fsencode(socket.gethostname().partition(".")[0].lower())).hexdigest()[:8]
    try:
        cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(cache_dir / "computer", "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as claims:
            if not claims.tell():
                claims.write(name.encode())
            claims.seek(0)
            if claims.read(len(name)) == name.encode():
                return cache_dir
    except OSError:
        return cache_dir
    folder = cache_dir / _OTHERS / name
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.touch()
        for other in folder.parent.iterdir():
            if other.stat().st_mtime < time.time() - _FORGOTTEN_SECONDS:
                shutil.rmtree(other)
    return folder


def every_folder(cache_dir: Path) -> list[Path]:
    return [cache_dir, *sorted(cache_dir.glob(f"{_OTHERS}/*/"))]
