"""The vectors in memory: a least-recently-used map that is bounded in bytes."""

import sys
from collections import OrderedDict

from ..request import Key

# The ordered dict's slot and links, the key's tuple, and the headers of a string and a bytes object.
_ENTRY_OVERHEAD = 196 + sys.getsizeof("")


class VectorCache:
    """All models share its one bound."""

    def __init__(self, max_bytes: int) -> None:
        self.bytes = 0
        self._max_bytes = max_bytes
        self._vectors: OrderedDict[Key, bytes] = OrderedDict()

    def __len__(self) -> int:
        return len(self._vectors)

    def get(self, key: Key) -> bytes | None:
        vector = self._vectors.get(key)
        if vector is not None:
            self._vectors.move_to_end(key)
        return vector

    def peek(self, key: Key) -> bytes | None:
        """The vector, without counting as a use of it."""
        return self._vectors.get(key)

    def put(self, key: Key, vector: bytes) -> None:
        cost = _cost(key, vector)
        if cost > self._max_bytes or key in self._vectors:
            return
        self._vectors[key] = vector
        self.bytes += cost
        while self.bytes > self._max_bytes:
            oldest_key, oldest_vector = self._vectors.popitem(last=False)
            self.bytes -= _cost(oldest_key, oldest_vector)


def _cost(key: Key, vector: bytes) -> int:
    _, text = key
    # Not getsizeof(text): that grows when something caches the string's UTF-8 form, and the books must balance.
    text_bytes = len(text) if text.isascii() else 4 * len(text)
    return text_bytes + len(vector) + _ENTRY_OVERHEAD
