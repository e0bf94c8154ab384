"""The answer of compare_texts."""

from typing import NotRequired, TypedDict

from .common import Body, Envelope, ShownItem


class ShownPair(TypedDict):
    """Two items by their indices. In a brief answer, `a` and `b` are the items themselves."""

    a: int | ShownItem
    b: int | ShownItem | None
    score: float
    differs: NotRequired[list[str]]


class CutOff(TypedDict):
    """What one value of `duplicates_above` would do."""

    duplicates_above: float
    would_go: int
    weakest: NotRequired[ShownPair]


class DuplicateDetails(TypedDict):
    """Of one group of duplicates."""

    size: int
    differs: list[str]


class OneListBody(Body, total=False):
    matrix: list[list[float]]
    most_similar: ShownPair
    least_similar: ShownPair
    odd_one_out: int
    pairs: list[ShownPair]
    cut_offs: list[CutOff]
    duplicates: list[list[int]]
    duplicate_details: list[DuplicateDetails]
    would_go: int
    groups: int
    differing: int
    weakest: list[ShownPair]


class TwoListsBody(Body, total=False):
    matched: int
    unmatched: int
    score_spread: dict[str, float]
    result: list[ShownPair]
    examples: list[ShownPair]
    against_items: list[ShownItem]


class CompareAnswer(OneListBody, TwoListsBody, Envelope):
    """The close pairs of one list, or the partners of its items in a second."""
