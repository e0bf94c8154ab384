"""Choose the items that the caller is to label."""

import math
from collections.abc import Collection

import numpy as np

from ...answers.view import View
from ...maths.sampling import draw

_SIZEABLE_SHARE = 0.01
_MOST_OF_EACH = 5


def random_sample(view: View, size: int, known: Collection[int]) -> list[int]:
    """At random. With `by`, a few items give way so that each sizeable value has some. It blocks."""
    count = view.source.count
    if not view.by:
        return draw(count, size, known).tolist()
    numbers: dict[str, int] = {}
    parts = [
        np.array([numbers.setdefault(value, len(numbers)) for value in part.by_values], np.int32)
        for part in view.parts(counts_by=True)
    ]
    values = np.concatenate(parts)
    sizes = np.bincount(values)
    largest_first = np.argsort(-sizes, kind="stable")
    sizeable = largest_first[sizes[largest_first] >= _SIZEABLE_SHARE * count][:size]
    of_each = min(_MOST_OF_EACH, max(1, (size + len(known)) // (2 * max(1, len(sizeable)))))
    order = draw(count, size + math.ceil(4 * of_each / _SIZEABLE_SHARE), known)
    had = np.bincount(values[list(known)], minlength=len(sizes))
    is_needed = np.zeros(len(order), bool)
    for value in sizeable:
        is_needed[np.flatnonzero(values[order] == value)[: max(0, of_each - had[value])]] = True
    chosen = np.sort(np.argsort(~is_needed, kind="stable")[:size])
    return order[chosen].tolist()
