"""The wire format of worker pipes and the engine's socket: two lengths, a JSON object, raw bytes."""

import json
import struct
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, BinaryIO

Head = dict[str, Any]
Frame = tuple[Head, bytes]

_LENGTHS = struct.Struct("<II")
_MAX_PART = 256 << 20
_to_json = json.JSONEncoder(separators=(",", ":")).encode


def pack(head: Head, body: bytes = b"") -> bytes:
    return b"".join(parts_of(head, body))


def parts_of(head: Head, body: bytes) -> tuple[bytes, ...]:
    """A frame before it is joined, for a writer that joins several."""
    encoded = _to_json(head).encode()
    return _LENGTHS.pack(len(encoded), len(body)), encoded, body


def unpack(frame: bytes) -> Frame:
    head_size, _ = _LENGTHS.unpack_from(frame)
    body_start = _LENGTHS.size + head_size
    head = _parse(frame[_LENGTHS.size : body_start])
    return head, frame[body_start:]


def write(pipe: BinaryIO, head: Head, body: bytes = b"") -> None:
    pipe.write(pack(head, body))
    pipe.flush()


def read(pipe: BinaryIO) -> Frame | None:
    """The next frame, or None once the pipe has closed."""
    lengths = pipe.read(_LENGTHS.size)
    if len(lengths) < _LENGTHS.size:
        return None
    head_size, body_size = _LENGTHS.unpack(lengths)
    head = pipe.read(head_size)
    body = pipe.read(body_size)
    if len(head) < head_size or len(body) < body_size:
        return None
    return _parse(head), body


def read_all(pipe: BinaryIO) -> Iterator[Frame]:
    return iter(lambda: read(pipe), None)


async def receive(read_exactly: Callable[[int], Awaitable[bytes]], max_part: int = _MAX_PART) -> Frame:
    """The next frame. Raises ValueError on bytes that are not one."""
    lengths = await read_exactly(_LENGTHS.size)
    head_size, body_size = _LENGTHS.unpack(lengths)
    if max(head_size, body_size) > max_part:
        raise ValueError("frame too large")
    head = _parse(await read_exactly(head_size))
    if not body_size:
        return head, b""
    return head, await read_exactly(body_size)


def split_vectors(body: bytes, count: int) -> list[bytes]:
    size = len(body) // count
    starts = range(0, len(body), size)
    return [body[start : start + size] for start in starts]


def _parse(encoded: bytes) -> Head:
    try:
        head = json.loads(encoded)
    except RecursionError as error:
        raise ValueError("frame head is nested too deeply") from error
    if not isinstance(head, dict):
        raise ValueError("frame head is not an object")
    return head
