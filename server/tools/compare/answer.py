"""The answer of compare_texts."""

from typing import Literal, NotRequired, TypedDict

from ...answers.answer import Accuracy, Body, Envelope, ShownItem


class OtherPartner(TypedDict):
    """A next best partner, by its index."""

    b: int
    score: float


class ShownPair(TypedDict):
    """Two items by their indices. In a brief answer, `a` and `b` are the items themselves."""

    a: int | ShownItem
    b: int | ShownItem | None
    score: float
    differs: NotRequired[list[str]]
    confidence: NotRequired[float]
    closest: NotRequired[int | ShownItem]
    others: NotRequired[list[OtherPartner]]


class SampledPair(TypedDict):
    """Two texts for the caller to judge."""

    id: str
    a: str
    b: str


class ShownChange(TypedDict):
    """One difference. `a` is the item in the new version, and `b` that in the old."""

    change: Literal["changed", "added", "removed", "moved"]
    a: int | ShownItem | None
    b: int | ShownItem | None
    differs: list[str]
    score: NotRequired[float]
    moved: NotRequired[bool]
    count: NotRequired[int]
    count_before: NotRequired[int]


class CutOff(TypedDict):
    """What one value of `duplicates_above` would do."""

    duplicates_above: float
    would_go: int
    weakest: NotRequired[ShownPair]


class DuplicateDetails(TypedDict):
    """Of one group of duplicates."""

    size: int
    differs: list[str]


class JudgedBody(Body, total=False):
    sample: list[SampledPair]
    accuracy: Accuracy
    min_confidence: float


class OneListBody(JudgedBody, total=False):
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


class TwoListsBody(JudgedBody, total=False):
    matched: int
    unmatched: int
    score_spread: dict[str, float]
    result: list[ShownPair] | list[ShownChange]
    examples: list[ShownPair]
    uncertain: list[int] | list[ShownPair]
    against_items: list[ShownItem]
    same: int
    counts: dict[str, int]


class CompareAnswer(OneListBody, TwoListsBody, Envelope):
    """The close pairs of one list, the partners of its items in a second, or the changes between two versions."""
