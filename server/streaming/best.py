"""Keep the few best of very many items."""

import numpy as np

from ..corpora.chunks import Chunk, RowItem


class Best:
    """The items with the highest values so far. An earlier item wins a tie."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._entries: list[tuple[float, RowItem]] = []
        self._least = -np.inf
        """What a value must exceed to have a chance."""

    def offer(self, chunk: Chunk, values: np.ndarray) -> None:
        """`values` has one for each of the chunk's items. An item whose value is -inf is not wanted."""
        offsets = np.flatnonzero(values > self._least)
        best = offsets[np.argsort(-values[offsets], kind="stable")[: self._count]]
        self._entries += [(float(values[offset]), chunk.item(offset)) for offset in np.sort(best).tolist()]
        # Sorting only now and then keeps a large count cheap.
        if 4 * len(self._entries) >= 5 * self._count:
            self._trim()

    def items(self) -> list[RowItem]:
        """The best first."""
        self._trim()
        return [item for _, item in self._entries]

    def _trim(self) -> None:
        self._entries.sort(key=lambda entry: -entry[0])
        del self._entries[self._count :]
        if self._entries and len(self._entries) == self._count:
            self._least = self._entries[-1][0]


def in_order(*lists: list[RowItem]) -> list[RowItem]:
    """The items of all lists, each once, in the order of the tables."""
    by_index = {item.item: item for items in lists for item in items}
    return [by_index[index] for index in sorted(by_index)]
