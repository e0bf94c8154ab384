"""The files in a model's folder: which of them decide a vector, and whether they are sound."""

import hashlib
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...errors import ModelError, first_line
from .catalogue import PinnedModel
from .verdicts import Verdict

_SHA256 = re.compile("[0-9a-f]{64}")


class DamagedModelError(ModelError):
    """One of a model's files is missing, unreadable or altered."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"The model is damaged on disk: {path} {cause}. "
            "Run `local-semantics download` to fetch it again, or replace the file if the model is your own folder."
        )
        self.path = path


def read_json(folder: Path, name: str) -> Any:
    """One of the model's settings files. A file that the model lacks is empty."""
    path = folder / name
    if not path.exists():
        return {}
    return json.loads(path.read_bytes())


def module_weights(module_folder: Path) -> list[Path]:
    """The weight files of one module: safetensors if it has them."""
    safetensors = sorted(module_folder.glob("model*.safetensors"))
    return safetensors or sorted(module_folder.glob("pytorch_model*.bin"))


def weight_files(folder: Path) -> list[Path]:
    """The weight files of all the model's modules."""
    paths: list[Path] = []
    for module_folder in _module_folders(folder):
        paths += module_weights(module_folder)
    return paths


def digest(folder: Path, pinned: PinnedModel | None = None, cache_dir: str = "") -> str:
    """A hash of everything that decides a vector. Reading it all also finds damage.

    With `cache_dir`, files that have not been touched since they were last found sound are not read again.
    """
    if not weight_files(folder):
        raise ModelError(
            f"The model folder {folder} holds no weights (model.safetensors or pytorch_model.bin). "
            "Set MCP_SEMANTICS_MODEL to a sentence-transformers model, or run `local-semantics download`."
        )
    checksums = pinned.checksums if pinned else {}
    state = f"{stamp(folder)} {_stamp_of([folder / name for name in checksums])} {checksums}"
    verdict = Verdict(cache_dir, folder, state)
    known = verdict.recall()
    if known:
        return known
    found = _digest(folder, pinned, state)
    verdict.keep(found)
    return found


def stamp(folder: Path) -> str:
    """The files' sizes and times, which change whenever the digest may have, and cost no reading."""
    return _stamp_of(_deciding_files(folder))


def _stamp_of(paths: list[Path]) -> str:
    stamps: list[str] = []
    for path in paths:
        if path.exists():
            status = path.stat()
            stamps.append(f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}")
    return " ".join(stamps)


@lru_cache(maxsize=8)
def _digest(folder: Path, pinned: PinnedModel | None, _stamp: str) -> str:
    checksums = _verified_checksums(folder, pinned) if pinned else {}
    total = hashlib.sha256()
    for path in _deciding_files(folder):
        checksum = checksums.get(path) or _checksum_of_sound_file(path)
        total.update(checksum.encode())
    return total.hexdigest()


def _verified_checksums(folder: Path, pinned: PinnedModel) -> dict[Path, str]:
    """The pinned checksums by path, once each file has been held against its own."""
    checksums: dict[Path, str] = {}
    for name, checksum in pinned.checksums.items():
        path = folder / name
        if _checksum(path) != checksum:
            raise DamagedModelError(path, "does not match its checksum")
        checksums[path] = checksum
    return checksums


def _checksum_of_sound_file(path: Path) -> str:
    """The checksum of a file that has no pinned one, after the checks that are left."""
    checksum = _checksum(path)
    if path.suffix == ".json":
        _check_json(path)
    expected = _checksum_in_link(path)
    if expected and expected != checksum:
        raise DamagedModelError(path, "does not match its checksum")
    return checksum


def _checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise DamagedModelError(path, f"cannot be read ({first_line(error)})") from error


def _check_json(path: Path) -> None:
    try:
        # Dropping each object as it is parsed keeps a large vocabulary out of memory.
        json.loads(path.read_bytes(), object_pairs_hook=len)
    except (OSError, ValueError) as error:
        raise DamagedModelError(path, f"cannot be read ({first_line(error)})") from error


def _checksum_in_link(path: Path) -> str | None:
    """The SHA-256 by which the hub's cache names a large file."""
    if not path.is_symlink():
        return None
    # Only the first link counts: the blob may link on, to a name that is some other hash.
    blob = path.readlink()
    if blob.parent.name == "blobs" and _SHA256.fullmatch(blob.name):
        return blob.name
    return None


def _module_folders(folder: Path) -> list[Path]:
    numbered = sorted(folder.glob("[0-9]*/"))
    return [*numbered, folder]


def _deciding_files(folder: Path) -> list[Path]:
    settings: list[Path] = []
    for module_folder in _module_folders(folder):
        # Not hidden files, such as the `._config.json` that macOS leaves.
        settings += module_folder.glob("[!.]*.json")
    return weight_files(folder) + sorted(settings)
