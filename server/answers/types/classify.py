"""The answer of classify_texts."""

from typing import NotRequired, TypedDict

from .common import Body, Envelope, ShownItem


class Verdict(TypedDict):
    """The label of one item, and how clear the choice was."""

    label: str | None
    score: float
    runner_up: str | None
    margin: float


class LabelledItem(ShownItem, Verdict):
    """An item with its verdict."""


class Misfit(ShownItem):
    """An item that suits no label, in a brief answer."""

    score: float


class UncertainItem(ShownItem):
    """An item that suits two labels, in a brief answer."""

    label: str | None
    runner_up: str | None


class Tally(TypedDict):
    """How many items got each label."""

    counts: dict[str, int]
    unmatched: NotRequired[int]
    counts_by: NotRequired[dict[str, dict[str, int]]]


class ClassifyBody(Tally, Body):
    uncertain: list[int] | list[UncertainItem]
    misfits: list[int] | list[Misfit]
    score_spread: NotRequired[dict[str, float]]
    result: NotRequired[list[LabelledItem]]


class ClassifyAnswer(ClassifyBody, Envelope):
    """The label of each item, and the counts."""
