"""The parts that the columns play when two versions of a table are compared."""

import re
from collections.abc import Sequence

_CODE = re.compile(r"\S*\d\S*")
_NAME_OF_A_KEY = re.compile(r"(?i:(?:^|[\W_])(?:id|key|code|sku|no|nr|number|ref|isbn|ean|uuid|#)\.?$)|[a-z]I[dD]$")
_LEAST_COUNTED_ROWS = 3
_LEAST_SHARED_KEYS = 0.5


def counts_rows(new: Sequence[str], old: Sequence[str]) -> bool:
    """Whether a column only numbers the rows, from 0 or 1, in both versions."""
    if min(len(new), len(old)) < _LEAST_COUNTED_ROWS:
        return False
    return _is_count(new) and _is_count(old)


def is_key(name: str, new: Sequence[str], old: Sequence[str], *, is_first: bool) -> bool:
    """Whether a column says which row is which. A price is a number that no two rows share too, so its name counts."""
    new_values = set(new)
    old_values = set(old)
    if len(new_values) < len(new) or len(old_values) < len(old):
        return False
    if len(new_values & old_values) < _LEAST_SHARED_KEYS * min(len(new), len(old)):
        return False
    if _NAME_OF_A_KEY.search(name):
        return True
    return is_first and all(map(_CODE.fullmatch, new_values | old_values))


def _is_count(cells: Sequence[str]) -> bool:
    if cells[0] not in ("0", "1"):
        return False
    return all(cell == str(number) for number, cell in enumerate(cells, start=int(cells[0])))
