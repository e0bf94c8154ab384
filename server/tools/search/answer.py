"""The answer of semantic_search."""

from typing import NotRequired, TypedDict

from ...answers.answer import Body, Envelope
from ...items.places import Place
from .relevance import Quality


class HitScores(TypedDict):
    """The fields that come before a hit's text."""

    index: NotRequired[int]
    score: float
    similarity: NotRequired[float]
    relevance: NotRequired[float]
    query: NotRequired[int]
    quality: NotRequired[Quality]


class ShownHit(HitScores, Place):
    text: str
    best_lines: NotRequired[list[int]]
    cut: NotRequired[bool]
    text_line: NotRequired[int]
    at: NotRequired[str]
    also_at: NotRequired[list[str]]
    before: NotRequired[str]
    after: NotRequired[str]
    previous: NotRequired[str]
    next: NotRequired[str]


class SearchBody(Body):
    result: list[ShownHit]
    outline: NotRequired[list[str]]
    uses: NotRequired[list[str]]
    more: NotRequired[list[str]]
    absent: NotRequired[list[str]]
    quality: NotRequired[Quality]
    occurrences: NotRequired[int]
    read_by_model: NotRequired[int]


class SearchAnswer(SearchBody, Envelope):
    """The best hits for a query."""
