"""A least-recently-used map that is bounded in bytes."""

import sys
from collections import OrderedDict

# The ordered dict's slot and links, and the header of a bytes object.
_ENTRY_OVERHEAD = 140


class VectorCache:
    """Keyed on the exact string that the model sees. One cache serves one encoder fingerprint."""

    def __init__(self, max_bytes: int) -> None:
        self.bytes = 0
        self._max_bytes = max_bytes
        self._vectors: OrderedDict[str, bytes] = OrderedDict()

    def __len__(self) -> int:
        return len(self._vectors)

    def get(self, text: str) -> bytes | None:
        vector = self._vectors.get(text)
        if vector is not None:
            self._vectors.move_to_end(text)
        return vector

    def put(self, text: str, vector: bytes) -> None:
        cost = _cost(text, vector)
        if cost > self._max_bytes or text in self._vectors:
            return
        self._vectors[text] = vector
        self.bytes += cost
        while self.bytes > self._max_bytes:
            self.bytes -= _cost(*self._vectors.popitem(last=False))


def _cost(text: str, vector: bytes) -> int:
    # Not getsizeof(text): that grows when something caches the string's UTF-8 form, and the books must balance.
    return sys.getsizeof("") + len(text) * (1 if text.isascii() else 4) + len(vector) + _ENTRY_OVERHEAD
