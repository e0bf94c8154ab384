"""Words for true and false."""

from collections.abc import Collection

from .marks import narrowed

_TRUE = frozenset("true t yes y 1 on ja wahr oui vrai sí si verdadero".split())
_FALSE = frozenset("false f no n 0 off nein falsch non faux falso".split())
_LONGEST = 12


def truth_in(cell: str) -> int | None:
    if len(cell) > _LONGEST:
        return None
    word = narrowed(cell).lower()
    if word in _TRUE:
        return 1
    return 0 if word in _FALSE else None


def are_truths(cells: Collection[str]) -> bool:
    """Whether all the cells say true or false."""
    if any(truth_in(cell) is None for cell in cells):
        return False
    words = {narrowed(cell).lower() for cell in cells}
    # Codes such as F and N, or SI and NO beside ON, are not two spellings of one answer.
    families = ({"t", "f"}, {"y", "n"}, {"on", "off"})
    return sum(bool(words & family) for family in families) <= 1
