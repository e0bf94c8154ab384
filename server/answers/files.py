"""The result files, such as `table`: owner-only, and bounded in size and age."""

import hashlib
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...workers import drafts

FOLDER = "results-v1"
MAX_BYTES = 256 << 20
MAX_FILES = 500
MAX_AGE_SECONDS = 24 * 3600

_DRAFT_SECONDS = 120
"""A younger draft is another call's. An older one was left by a process that was killed."""
_DIGITS = 16
_NAME = re.compile(rf"[0-9a-f]{{{_DIGITS}}}\.(?:jsonl|csv|html)")


class _Stored(NamedTuple):
    path: Path
    modified: float
    size: int


def store_result(cache_dir: Path, lines: Iterable[str], ending: str) -> Path | OSError:
    """Write a result file. It is named after its content, so that the same input gives the same answer."""
    folder = cache_dir / FOLDER
    try:
        cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        with drafts.draft_in(folder) as draft:
            digest = _write(draft, lines)
            path = draft.replace(folder / (digest[:_DIGITS] + ending))
        _prune(folder, keep=path)
    except OSError as error:
        return error
    return path


def handed_out(cache_dir: Path, named: str) -> str | None:
    """The real path of a result file. Its name is the hash of its content, so only an answer can have told it."""
    path = Path(named)
    if not _NAME.fullmatch(path.name):
        return None
    if os.path.realpath(path.parent) != os.path.realpath(cache_dir / FOLDER):
        return None
    if not path.exists():
        raise InputError(f"The result file {path.name} is no longer kept. Make the call that wrote it again.")
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if not digest.startswith(path.stem):
        return None
    return os.path.realpath(path)


def _write(path: Path, lines: Iterable[str]) -> str:
    """Returns the hash of what was written."""
    digest = hashlib.sha256()
    with path.open("r+b") as file:
        for line in lines:
            data = line.encode(errors="replace")
            digest.update(data)
            file.write(data)
    return digest.hexdigest()


def _prune(folder: Path, keep: Path) -> None:
    """Remove the oldest files, until the rest are within the bounds."""
    files = _stored_in(folder)
    files.sort(key=lambda file: (file.path == keep, file.modified), reverse=True)
    used = 0
    for rank, file in enumerate(files):
        used += file.size
        age = time.time() - file.modified
        if file.path.suffix == drafts.ENDING:
            is_spent = age > _DRAFT_SECONDS
        else:
            is_spent = age > MAX_AGE_SECONDS or used > MAX_BYTES or rank >= MAX_FILES
        if is_spent and file.path != keep:
            with suppress(OSError):
                file.path.unlink()


def _stored_in(folder: Path) -> list[_Stored]:
    files: list[_Stored] = []
    for path in folder.iterdir():
        # Another server may be pruning too.
        with suppress(OSError):
            status = path.stat()
            files.append(_Stored(path, status.st_mtime, status.st_size))
    return files
