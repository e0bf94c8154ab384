"""The wire format of worker pipes and the engine's socket: two lengths, a JSON object, raw bytes."""

import json
import struct
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from anyio.streams.buffered import BufferedByteReceiveStream

Frame = tuple[dict[str, Any], bytes]

_LENGTHS = struct.Struct("<II")
_MAX_PART = 256 << 20


def pack(head: dict[str, Any], body: bytes = b"") -> bytes:
    encoded = json.dumps(head, separators=(",", ":")).encode()
    return b"".join((_LENGTHS.pack(len(encoded), len(body)), encoded, body))


def read(pipe: BinaryIO) -> Frame | None:
    """The next frame, or None once the pipe has closed."""
    lengths = pipe.read(_LENGTHS.size)
    if len(lengths) < _LENGTHS.size:
        return None
    head_size, body_size = _LENGTHS.unpack(lengths)
    data = pipe.read(head_size + body_size)
    return _unpack(data, head_size) if len(data) == head_size + body_size else None


async def receive(stream: "BufferedByteReceiveStream") -> Frame:
    """The next frame. Raises ValueError on bytes that are not one."""
    head_size, body_size = _LENGTHS.unpack(await stream.receive_exactly(_LENGTHS.size))
    if max(head_size, body_size) > _MAX_PART:
        raise ValueError("frame too large")
    return _unpack(await stream.receive_exactly(head_size + body_size), head_size)


def _unpack(data: bytes, head_size: int) -> Frame:
    head = json.loads(data[:head_size])
    if not isinstance(head, dict):
        raise ValueError("frame head is not an object")
    return head, data[head_size:]
