"""Find the places in a log's lines where a name or another word varies, as Drain does with a tree of their beginnings.

A place is a slot if many different words come there, after the same beginning and before the same kind of ending.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from .levels import Severity, is_level, severity
from .masking import VARIABLE

_PIECE = re.compile(r"""<\*>|[^\s=:"'()\[\],;]+|.""")
_NOT_A_WORD = re.compile(r"\W+")
_INTRODUCES = re.compile(
    r"""(?i)(?:[="'(\[]|\b(?:for|from|to|by|in|on|at|as|of"""
    r"""|user|host|client|account|customer|tenant|name|file|table):? )$"""
)
_INTRODUCED_VALUES = 25
_BARE_VALUES = 60
_FURTHER_VALUES = 6
"""In a line that has a slot already, an introduced place needs only so many."""
_MOST_PIECES = 150

_Pieces = list[str]


def with_slots_masked(patterns: Iterable[str]) -> dict[str, str]:
    """For each pattern that has a slot, what it becomes."""
    pieces_of = {pattern: _PIECE.findall(pattern) for pattern in patterns}
    waiting = [(list(pieces_of.values()), 0, False)]
    while waiting:
        lines, position, has_slot = waiting.pop()
        lines = [pieces for pieces in lines if len(pieces) > position]
        if len(lines) < _FURTHER_VALUES or position > _MOST_PIECES:
            continue
        is_slot = _mask_slot(lines, position, has_slot)
        branches: defaultdict[str, list[_Pieces]] = defaultdict(list)
        for pieces in lines:
            branches[pieces[position]].append(pieces)
        waiting += [(own, position + 1, has_slot or (is_slot and word == VARIABLE)) for word, own in branches.items()]
    masked = {pattern: "".join(pieces) for pattern, pieces in pieces_of.items()}
    return {pattern: own for pattern, own in masked.items() if own != pattern}


def is_telling(word: str) -> bool:
    """Whether a word says how grave its line is."""
    if severity(word) is not Severity.NONE or word.endswith(("Error", "Error:", "timeout")):
        return True
    return any(map(is_level, _NOT_A_WORD.split(word)))


def _mask_slot(lines: list[_Pieces], position: int, has_slot: bool) -> bool:
    """These lines begin alike up to a position. Returns whether that is a slot."""
    if len({pieces[position] for pieces in lines}) < _FURTHER_VALUES:
        return False
    least = _BARE_VALUES
    if _INTRODUCES.search("".join(lines[0][max(0, position - 3) : position])):
        least = _FURTHER_VALUES if has_slot else _INTRODUCED_VALUES
    before_ending: defaultdict[tuple[object, ...], set[str]] = defaultdict(set)
    for pieces in lines:
        before_ending[len(pieces), *pieces[position + 1 : position + 3]].add(pieces[position])
        # What follows may vary too, as a surname does.
        if len(pieces) > position + 4:
            before_ending[len(pieces), None, *pieces[position + 3 : position + 5]].add(pieces[position])
    values = set[str]().union(*(words for words in before_ending.values() if len(words) >= least))
    values = {word for word in values if word[0].isalnum() and not is_telling(word)}
    for pieces in lines:
        if pieces[position] in values:
            pieces[position] = VARIABLE
    return bool(values)
