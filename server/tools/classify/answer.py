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

    index: int
    text: str


class Tally(TypedDict):
    """How many items got each label, and how far that can be trusted."""

    counts: dict[str, int]
    unmatched: NotRequired[int]
    count_ranges: NotRequired[dict[str, list[int]]]
    accuracy: NotRequired[Accuracy]
    confused: NotRequired[list[ConfusedPair]]
    counts_by: NotRequired[dict[str, dict[str, int]]]


class ClassifyBody(Tally, Body, total=False):
    uncertain: list[int] | list[UncertainItem]
    misfits: list[int] | list[Misfit]
    score_spread: dict[str, float]
    result: list[LabelledItem]
    sample: list[SampledItem]


class ClassifyAnswer(ClassifyBody, Envelope):
    """The label of each item, and the counts."""
