"""The `full_result` and `table` files: owner-only, bounded in size and age."""

import hashlib
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...workers import drafts

FOLDER = "results-v1"
MAX_BYTES = 256 << 20
MAX_FILES = 500
MAX_AGE_SECONDS = 24 * 3600

_NAME = re.compile(r"[0-9a-f]{16}\.(?:jsonl|csv)")


def store_result(cache_dir: Path, lines: Iterable[str], ending: str) -> Path | OSError:
    """Named after its content, so that the same input gives the same answer."""
    folder = cache_dir / FOLDER
    try:
        cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        with drafts.draft_in(folder) as draft:
            digest = hashlib.sha256()
            with draft.open("r+b") as file:
                for line in lines:
                    data = line.encode(errors="replace")
                    digest.update(data)
                    file.write(data)
            path = draft.replace(folder / f"{digest.hexdigest()[:16]}{ending}")
        _prune(folder, keep=path)
    except OSError as error:
        return error
    return path


def handed_out(cache_dir: Path, named: str) -> str | None:
    """The real path of a result file. Its name is the hash of its content, so only an answer can have told it."""
    path = Path(named)
    if not _NAME.fullmatch(path.name) or os.path.realpath(path.parent) != os.path.realpath(cache_dir / FOLDER):
        return None
    if not path.exists():
        raise InputError(f"The result file {path.name} is no longer kept. Make the call that wrote it again.")
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return os.path.realpath(path) if hashlib.file_digest(file, "sha256").hexdigest().startswith(path.stem) else None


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
        is_past_bounds = age > MAX_AGE_SECONDS or used > MAX_BYTES or rank >= MAX_FILES
        spent = age > 120 if path.suffix == drafts.ENDING else is_past_bounds
        if spent and not is_kept:
            with suppress(OSError):
                path.unlink()
