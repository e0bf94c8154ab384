"""The answer of cluster_texts."""

from typing import NotRequired, TypedDict

from ...answers.answer import Body, Envelope, ShownItem


class ShownGroup(TypedDict):
    """In a brief answer, `examples` are the items themselves."""

    group: int
    name: str
    mixed: NotRequired[bool]
    size: int
    keywords: list[str]
    examples: list[int] | list[ShownItem]
    indices: NotRequired[list[int]]
    texts: NotRequired[list[str]]
    places: NotRequired[list[str]]
    counts_by: NotRequired[dict[str, int]]


class ShownTheme(TypedDict):
    """A broad subject, with the numbers of its groups."""

    theme: int
    name: str
    size: int
    keywords: list[str]
    groups: list[int]


class StandingOut(TypedDict):
    """A group whose share in one value of `by` is not that in the others."""

    value: str
    group: int
    share: float
    share_elsewhere: float


class Overview(TypedDict, total=False):
    """What the first page has above its groups."""

    problems: list[ShownItem]
    themes: list[ShownTheme]
    totals_by: dict[str, int]
    stands_out: list[StandingOut]


class ClusterBody(Overview, Body):
    result: list[ShownGroup]
    outliers: NotRequired[list[int] | list[ShownItem]]


class ClusterAnswer(ClusterBody, Envelope):
    """The items in groups, largest first."""
