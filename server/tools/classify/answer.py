"""The answer of classify_texts."""

from typing import NotRequired, TypedDict

from ...answers.answer import Accuracy, Body, ConfusedPair, Envelope, ShownItem


class Verdict(TypedDict):
    """The label of one item, and how clear the choice was."""

    label: str | None
    score: float
    runner_up: str | None
    margin: float
    labels: NotRequired[list[str]]
    confidence: NotRequired[float]


class LabelledItem(ShownItem, Verdict):
    """An item with its verdict."""


class Misfit(ShownItem):
    """An item that suits no label, in a brief answer."""

    score: float


class UncertainItem(ShownItem):
    """An item whose labels could have been others, in a brief answer."""

    label: str | None
    runner_up: str | None
    labels: NotRequired[list[str]]


class SampledItem(TypedDict):
    """An item for the caller to label."""

    id: str
    index: int
    text: str


class StandingOut(TypedDict):
    """A label whose share in one value of `by` is not that in the others."""

    value: str
    label: str
    share: float
    share_elsewhere: float


class Estimate(TypedDict):
    """A number of items, with its 95% range."""

    estimate: int
    low: int
    high: int


class Tally(TypedDict):
    """How many items got each label, and how far that can be trusted."""

    counts: dict[str, int]
    unmatched: NotRequired[int]
    count_ranges: NotRequired[dict[str, list[int]]]
    accuracy: NotRequired[Accuracy]
    confused: NotRequired[list[ConfusedPair]]
    counts_by: NotRequired[dict[str, dict[str, int]]]
    count_ranges_by: NotRequired[dict[str, dict[str, list[int]]]]
    totals_by: NotRequired[dict[str, int]]
    stands_out: NotRequired[list[StandingOut]]
    count: NotRequired[Estimate]
    missed: NotRequired[int]


class ClassifyBody(Tally, Body, total=False):
    uncertain: list[int] | list[UncertainItem]
    misfits: list[int] | list[Misfit]
    score_spread: dict[str, float]
    result: list[LabelledItem]
    sample: list[SampledItem]


class ClassifyAnswer(ClassifyBody, Envelope):
    """The label of each item, and the counts."""
