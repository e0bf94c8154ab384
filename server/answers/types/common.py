"""What the answers of all four tools have in common."""

from typing import NotRequired, TypedDict

from ...corpora.place import Place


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


class Answer(Body, Envelope):
    """The answer of any tool."""
