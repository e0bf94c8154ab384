"""What a back end builds from a model: made once, checked at each start, and shared through the file's pages."""

import mmap
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .. import drafts

_CHECKSUM_BYTES = 4


def built_once(path: Path, build: Callable[[], bytes], header_bytes: int = 64) -> bytes | memoryview:
    """The header holds a CRC-32, and keeps what follows aligned. If it cannot be kept, the next worker builds again."""
    if (kept := _mapped(path, header_bytes)) is not None:
        return kept
    built = build()
    with suppress(OSError):
        _store(path, _checksum(built).ljust(header_bytes, b"\0"), built)
    return _mapped(path, header_bytes) or built


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES, "little")


def _mapped(path: Path, header_bytes: int) -> memoryview | None:
    try:
        with path.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except (OSError, ValueError):
        return None
    return (
        data[header_bytes:]
        if len(data) > header_bytes and data[:_CHECKSUM_BYTES] == _checksum(data[header_bytes:])
        else None
    )


def _store(path: Path, *parts: bytes) -> None:
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        with drafts.draft_in(path.parent) as draft:
            with draft.open("r+b") as file:
                file.writelines(parts)
            draft.replace(path)
    finally:
        # What a killed worker left. A live one whose draft goes has the same bytes in memory.
        for leftover in path.parent.glob(f"*{drafts.ENDING}"):
            leftover.unlink(missing_ok=True)
