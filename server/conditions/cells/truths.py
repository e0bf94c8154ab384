"""Words for true and false."""

from collections.abc import Collection

from .marks import narrowed

_TRUE = "true t yes y 1 on ja wahr oui vrai sí si verdadero"
_FALSE = "false f no n 0 off nein falsch non faux falso"
_TRUTHS: dict[str, int] = dict.fromkeys(_TRUE.split(), 1) | dict.fromkeys(_FALSE.split(), 0)
_LONGEST = 12


def truth_in(cell: str) -> int | None:
    if len(cell) > _LONGEST:
        return None
    return _TRUTHS.get(narrowed(cell).lower())


def are_truths(cells: Collection[str]) -> bool:
    """Whether all the cells say true or false."""
    if any(truth_in(cell) is None for cell in cells):
        return False
    words = {narrowed(cell).lower() for cell in cells}
    # Codes such as F and N, or SI and NO beside ON, are not two spellings of one answer.
    families = ({"t", "f"}, {"y", "n"}, {"on", "off"})
    return sum(bool(words & family) for family in families) <= 1
