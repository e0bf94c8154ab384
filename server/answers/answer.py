"""What the answers of all four tools have in common, as types and as JSON."""

import json
import math
from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from pydantic_core import PydanticSerializationError, to_json

from ..items.places import Place
from ..text.wording import well_formed

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False, check_circular=False)
# JSON allows these raw, but many readers end a line at them.
_LINE_ENDS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


class ShownItem(Place):
    """An item with its text and its place."""

    index: int
    text: str


class Body(TypedDict):
    """The fields that a report gives. Each tool adds its own."""

    items: NotRequired[list[ShownItem]]


class Envelope(TypedDict):
    """The fields that follow the body of every answer."""

    total: int
    complete: bool
    model: NotRequired[str]
    note: NotRequired[str]
    next_offset: NotRequired[int]
    full_result: NotRequired[str]
    table: NotRequired[str]
    html: NotRequired[str]
    xlsx: NotRequired[str]
    rows: NotRequired[Any]
    """In Python, the caller's own DataFrame with the table's columns added."""


class Answer(Body, Envelope):
    """The answer of any tool."""


def as_json(value: object) -> str:
    return well_formed(_ENCODER.encode(value))


def json_line(value: object) -> str:
    """One line of a JSON Lines file."""
    line = as_json(value)
    for line_end, escape in _LINE_ENDS.items():
        line = line.replace(line_end, escape)
    return line + "\n"


def size_of(value: object) -> int:
    """The size in bytes, which hosts count, and which are never fewer than characters."""
    try:
        # The same bytes as `as_json`, several times as fast. Fitting an answer measures it many times.
        return len(to_json(value))
    except PydanticSerializationError:
        # A file's name may have a lone surrogate.
        return len(as_json(value).encode())


class Accuracy(TypedDict):
    """The share of items that get the right label, with a 95% range."""

    estimate: float
    low: float
    high: float
    checked: int
    precision: NotRequired[float]
    recall: NotRequired[float]
    precision_range: NotRequired[list[float]]
    recall_range: NotRequired[list[float]]


class ConfusedPair(TypedDict):
    """Two labels, and how many of the checked items got one in place of the other."""

    labels: list[str]
    count: int


RANGE_AND_MEDIAN = (0.025, 0.5, 0.975)
"""The low end of a 95% range, the estimate and the high end."""


def shown_share(share: tuple[float, float, float], checked: int) -> Accuracy:
    """From an estimate and the ends of its range, which is rounded outward."""
    estimate, low, high = share
    return Accuracy(
        estimate=round(estimate, 2), low=math.floor(100 * low) / 100, high=math.ceil(100 * high) / 100, checked=checked
    )


def judged_accuracy(
    checked: int, right: Sequence[float], precision: Sequence[float], recall: Sequence[float]
) -> Accuracy:
    """Each share is given by its quantiles at `RANGE_AND_MEDIAN`."""
    accuracy, of_precision, of_recall = (
        shown_share((estimate, low, high), checked) for low, estimate, high in (right, precision, recall)
    )
    accuracy["precision"] = of_precision["estimate"]
    accuracy["precision_range"] = [of_precision["low"], of_precision["high"]]
    accuracy["recall"] = of_recall["estimate"]
    accuracy["recall_range"] = [of_recall["low"], of_recall["high"]]
    return accuracy
