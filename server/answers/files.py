"""The `full_result` files: JSON Lines, owner-only, bounded in size and age."""

import hashlib
import os
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

FOLDER = "results-v1"
MAX_BYTES = 256 << 20
MAX_FILES = 500
MAX_AGE_SECONDS = 24 * 3600


def store_result(cache_dir: Path, lines: Iterable[str]) -> Path | OSError:
    """Named after its content, so that the same input gives the same answer."""
    folder = cache_dir / FOLDER
    try:
        cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=folder, suffix=".draft")
        try:
            digest = hashlib.sha256()
            with open(descriptor, "wb") as file:
                for line in lines:
                    data = _one_line(line).encode() + b"\n"
                    digest.update(data)
                    file.write(data)
            path = folder / f"{digest.hexdigest()[:16]}.jsonl"
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
        _prune(folder, keep=path)
    except OSError as error:
        return error
    return path


def _one_line(line: str) -> str:
    """JSON allows these raw, but many readers end a line at them."""
    return line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def _prune(folder: Path, keep: Path) -> None:
    files: list[tuple[bool, float, int, Path]] = []
    for path in folder.iterdir():
        with suppress(OSError):
            found = path.stat()
            files.append((path == keep, found.st_mtime, found.st_size, path))
    used = 0
    for rank, (is_kept, modified, size, path) in enumerate(sorted(files, reverse=True)):
        used += size
        age = time.time() - modified
        # A young draft is another call's; an old one was left by a kill.
        spent = age > 120 if path.suffix == ".draft" else age > MAX_AGE_SECONDS or used > MAX_BYTES or rank >= MAX_FILES
        if spent and not is_kept:
            with suppress(OSError):
                path.unlink()
