"""Which samples were handed out, so that an index that comes back is taken for the item that it was.

A record holds indices and ids, and no text. Any fault here only means that indices are taken as they are.
"""

import hashlib
import json
import shutil
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...workers import atomic_files
from ...workers.cache_dir import make_folders
from ..files.file import File

_FOLDER = "samples-v1"
_KEPT_SECONDS = 30 * 86_400
_LEAST_OF_THE_KEYS = 0.8
_LEAST_OF_THE_SAMPLE = 0.5
_ENOUGH_KEYS = 10


class HandedOut(NamedTuple):
    """The samples of one state of some files, under one condition."""

    where: str
    stamps: str
    ids: dict[int, str]


class SampleLog:
    """Its methods block."""

    def __init__(self, cache_dir: Path) -> None:
        self._folder = cache_dir / _FOLDER

    def add(self, files: Sequence[File], where: str, ids: dict[int, str]) -> None:
        if not _are_on_disk(files):
            return
        record = json.dumps([where, stamps_of(files), list(ids.items())])
        with suppress(OSError):
            make_folders(self._folder.parent, self._folder)
            with atomic_files.atomic_file(self._folder) as unfinished:
                unfinished.write_text(record, encoding="utf-8")
                unfinished.replace(self._folder / f"{_name_of(files)}-{_digest(record)}.json")
            for path in self._folder.glob("*.json"):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()

    def origins(self, files: Sequence[File], indices: Collection[int]) -> list[HandedOut]:
        """The samples that these indices may be from."""
        states: dict[tuple[str, str], dict[int, str]] = {}
        for path in sorted(self._folder.glob(f"{_name_of(files)}-*.json")) if _are_on_disk(files) else ():
            with suppress(OSError, ValueError):
                where, stamps, ids = json.loads(path.read_text(encoding="utf-8"))
                states.setdefault((where, stamps), {}).update(ids)
        return [HandedOut(*state, ids) for state, ids in states.items() if _are_from(indices, ids)]

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def stamps_of(files: Sequence[File]) -> str:
    return _digest(repr([file.stamp for file in files]))


def _are_from(indices: Collection[int], ids: dict[int, str]) -> bool:
    shared = sum(index in ids for index in indices)
    is_enough = shared >= min(_ENOUGH_KEYS, _LEAST_OF_THE_SAMPLE * len(ids))
    return is_enough and shared >= _LEAST_OF_THE_KEYS * len(indices)


def _are_on_disk(files: Sequence[File]) -> bool:
    return bool(files) and all(file.content is None for file in files)


def _name_of(files: Sequence[File]) -> str:
    return _digest(repr([(file.real, file.sheet) for file in files]))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
