"""The answer of semantic_search."""

from typing import NotRequired, TypedDict

from ...corpora.place import Place
from .common import Body, Envelope


class HitScores(TypedDict):
    """The fields that come before a hit's text."""

    index: NotRequired[int]
    score: float
    similarity: NotRequired[float]


class ShownHit(HitScores, Place):
    text: str
    text_line: NotRequired[int]
    also_at: NotRequired[list[str]]


class SearchBody(Body):
    result: list[ShownHit]
    read_by_model: NotRequired[int]


class SearchAnswer(SearchBody, Envelope):
    """The best hits for a query."""
