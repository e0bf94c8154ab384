"""What a back end builds from a model: made once, checked at each start, and shared through the file's pages."""

import mmap
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .. import atomic_files
from ..cache_dir import make_folders

_CHECKSUM_BYTES = 4


def built_once(path: Path, build: Callable[[], bytes], header_bytes: int = 64) -> bytes | memoryview:
    """What `build` returns, from the file if that is sound. If it cannot be stored, the next worker builds again.

    The file's header holds a CRC-32, and keeps what follows aligned.
    """
    stored = _map_if_sound(path, header_bytes)
    if stored is not None:
        return stored
    built = build()
    header = _checksum(built).ljust(header_bytes, b"\0")
    with suppress(OSError):
        _store(path, header, built)
    return _map_if_sound(path, header_bytes) or built


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES, "little")


def _map_if_sound(path: Path, header_bytes: int) -> memoryview | None:
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return None
    content = memoryview(mapped)[header_bytes:]
    if not content or mapped[:_CHECKSUM_BYTES] != _checksum(content):
        return None
    return content


def _store(path: Path, header: bytes, content: bytes) -> None:
    folder = path.parent
    make_folders(folder.parent, folder)
    try:
        with atomic_files.atomic_file(folder) as unfinished:
            with unfinished.open("r+b") as file:
                file.write(header)
                file.write(content)
            unfinished.replace(path)
    finally:
        # What a killed worker left. A live one whose unfinished goes has the same bytes in memory.
        for leftover in folder.glob(f"*{atomic_files.ENDING}"):
            leftover.unlink(missing_ok=True)
