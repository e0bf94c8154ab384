"""The wire format of worker pipes and the engine's socket: two lengths, a JSON object, raw bytes."""

import json
import struct
from collections.abc import Awaitable, Callable
from typing import Any, BinaryIO

Frame = tuple[dict[str, Any], bytes]

_LENGTHS = struct.Struct("<II")
_MAX_PART = 256 << 20


def pack(head: dict[str, Any], body: bytes = b"") -> bytes:
    encoded = json.dumps(head, separators=(",", ":")).encode()
    return b"".join((_LENGTHS.pack(len(encoded), len(body)), encoded, body))


def unpack(frame: bytes) -> Frame:
    end = _LENGTHS.size + _LENGTHS.unpack_from(frame)[0]
    return _parse(frame[_LENGTHS.size : end]), frame[end:]


def read(pipe: BinaryIO) -> Frame | None:
    """The next frame, or None once the pipe has closed."""
    lengths = pipe.read(_LENGTHS.size)
    if len(lengths) < _LENGTHS.size:
        return None
    head_size, body_size = _LENGTHS.unpack(lengths)
    head, body = pipe.read(head_size), pipe.read(body_size)
    return (_parse(head), body) if len(head) + len(body) == head_size + body_size else None


async def receive(read_exactly: Callable[[int], Awaitable[bytes]], max_part: int = _MAX_PART) -> Frame:
    """The next frame. Raises ValueError on bytes that are not one."""
    head_size, body_size = _LENGTHS.unpack(await read_exactly(_LENGTHS.size))
    if max(head_size, body_size) > max_part:
        raise ValueError("frame too large")
    return _parse(await read_exactly(head_size)), await read_exactly(body_size) if body_size else b""


def split_vectors(body: bytes, count: int) -> list[bytes]:
    size = len(body) // count
    return [body[start : start + size] for start in range(0, len(body), size)]


def _parse(encoded: bytes) -> dict[str, Any]:
    try:
        head = json.loads(encoded)
    except RecursionError as error:
        raise ValueError("frame head is nested too deeply") from error
    if not isinstance(head, dict):
        raise ValueError("frame head is not an object")
    return head
