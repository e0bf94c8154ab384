"""The answers as types. docs/tools.md says what each field means."""

from typing import Any, NotRequired, TypedDict


class Place(TypedDict, total=False):
    root: str
    path: str
    line: int
    end_line: int
    row: int
    section: str
    page: int
    slide: int
    sheet: str
    cell: int
    template: str
    count: int
    last_line: int
    last_path: str
    columns: dict[str, str]


class Item(Place):
    index: int
    text: str


class Answer(TypedDict):
    total: int
    complete: bool
    note: NotRequired[str]
    table: NotRequired[str]
    items: NotRequired[list[Item]]


class Hit(Place):
    score: float
    text: str
    index: NotRequired[int]
    similarity: NotRequired[float]
    text_line: NotRequired[int]
    also_at: NotRequired[list[str]]


class SearchAnswer(Answer):
    result: list[Hit]
    read_by_model: NotRequired[int]


class Pair(TypedDict):
    """In a brief answer, `a` and `b` are items."""

    a: int | Item
    b: int | Item | None
    score: float
    differs: NotRequired[list[str]]


class CutOff(TypedDict):
    duplicates_above: float
    would_go: int
    weakest: NotRequired[Pair]


class CompareAnswer(Answer, total=False):
    matrix: list[list[float]]
    most_similar: Pair
    least_similar: Pair
    odd_one_out: int
    pairs: list[Pair]
    cut_offs: list[CutOff]
    duplicates: list[list[int]]
    duplicate_details: list[dict[str, Any]]
    would_go: int
    groups: int
    differing: int
    weakest: list[Pair]
    result: list[Pair]
    matched: int
    unmatched: int
    score_spread: dict[str, float]
    examples: list[Pair]
    against_items: list[Item]


class Group(TypedDict):
    group: int
    size: int
    keywords: list[str]
    examples: list[int] | list[Item]
    indices: NotRequired[list[int]]
    texts: NotRequired[list[str]]
    places: NotRequired[list[str]]
    counts_by: NotRequired[dict[str, int]]


class ClusterAnswer(Answer):
    result: list[Group]
    outliers: NotRequired[list[int]]
    problems: NotRequired[list[Item]]


class Verdict(Item):
    label: str | None
    score: float
    runner_up: str | None
    margin: float


class ClassifyAnswer(Answer):
    counts: dict[str, int]
    uncertain: list[int] | list[Item]
    misfits: list[int] | list[Item]
    score_spread: dict[str, float]
    result: NotRequired[list[Verdict]]
    unmatched: NotRequired[int]
    counts_by: NotRequired[dict[str, dict[str, int]]]
