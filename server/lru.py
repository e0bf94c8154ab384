"""The one kind of cache that the server keeps in memory."""

import math
import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Lru(Generic[Key, Value]):
    """The values that were used last, within a count and a cost. Any thread may use it."""

    def __init__(self, most: float = math.inf, *, most_cost: float = math.inf, least: int = 0) -> None:
        """The newest `least` values stay whatever they cost."""
        self._most = most
        self._most_cost = most_cost
        self._least = least
        self._entries: OrderedDict[Key, tuple[Value, int]] = OrderedDict()
        self._cost = 0
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: Key) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Key, value: Value, cost: int = 0) -> list[Key]:
        """Returns the keys that were pushed out."""
        with self._lock:
            self.remove(key)
            self._entries[key] = (value, cost)
            self._cost += cost
            pushed_out: list[Key] = []
            while len(self) > self._least and (len(self) > self._most or self._cost > self._most_cost):
                pushed_out.append(next(iter(self._entries)))
                self.remove(pushed_out[-1])
            return pushed_out

    def remove(self, key: Key) -> None:
        with self._lock:
            _, cost = self._entries.pop(key, (None, 0))
            self._cost -= cost

    def newest_first(self) -> list[Value]:
        with self._lock:
            return [value for value, _ in reversed(self._entries.values())]
