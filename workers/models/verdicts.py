"""Remember that a model's files were found sound, since reading them all takes much of a start."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from ..atomic_files import atomic_file
from ..cache_dir import make_folders

_FOLDER = "checked"


class Verdict:
    """The digest of a model's folder while its files are in one state. Without `cache_dir`, nothing is kept."""

    def __init__(self, cache_dir: str, folder: Path, state: str) -> None:
        self._path = Path(cache_dir, _FOLDER, _hash(str(folder))) if cache_dir else None
        self._state = state

    def recall(self) -> str | None:
        if self._path is None:
            return None
        with suppress(OSError, ValueError):
            digest, seal = self._path.read_text("ascii").split()
            if seal == self._seal(digest):
                return digest
        return None

    def keep(self, digest: str) -> None:
        if self._path is None:
            return
        with suppress(OSError):
            make_folders(self._path.parent.parent, self._path.parent)
            with atomic_file(self._path.parent) as unfinished:
                unfinished.write_text(f"{digest} {self._seal(digest)}", "ascii")
                unfinished.replace(self._path)

    def _seal(self, digest: str) -> str:
        return _hash(f"{digest} {self._state}")


def forget_verdicts(cache_dir: Path) -> None:
    for path in (cache_dir / _FOLDER).glob("*"):
        with suppress(OSError):
            path.unlink()


def _hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
