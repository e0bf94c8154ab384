"""What a page holds, as JSON. web/data.d.ts declares the same for its JavaScript."""

from typing import Literal, TypedDict

from ..answers.answer import Accuracy, ConfusedPair


class Source(TypedDict):
    """A file that was read."""

    path: str
    modified: str


class About(TypedDict):
    """What was read, when, and with which model."""

    sources: list[Source]
    """The first few."""
    source_count: int
    date: str
    model: str | None
    where: str
    """The condition that chose the rows."""
    notes: list[str]
    complete: bool


class Column(TypedDict):
    """One of the user's columns."""

    name: str
    cells: list[str]
    order: list[float | None] | None
    """For dates and numbers, what each cell is sorted by."""


class Listing(TypedDict):
    """The items that a page shows. Each list has an entry for each of them, and a row is a position in those."""

    indices: list[int]
    texts: list[str]
    places: list[str]
    path_numbers: list[int]
    """Positions in `paths`. Both are empty for inline texts."""
    paths: list[str]
    columns: list[Column]


class Category(TypedDict):
    """A group or a label."""

    name: str
    is_mixed: bool
    size: int
    """Of all items, also those that the page does not show."""
    keywords: list[str]
    typical: list[str]


class PageTheme(TypedDict):
    """Groups on one broad subject."""

    name: str
    keywords: list[str]
    groups: list[int]


class Breakdown(TypedDict):
    """The counts by the `by` column, of all items."""

    name: str
    values: list[str]
    value_of_row: list[int]
    order: list[float | None] | None
    """For dates and numbers, what each value is sorted by."""
    totals: list[int]
    counts: list[tuple[int, int, int]]
    """A value, a category, and how many items have both."""


class Example(TypedDict):
    """A text from which the labels were learnt."""

    text: str
    labels: list[int]
    id: str
    """Only for a row of the random sample. It lets that row check the next run too."""


class Rerun(TypedDict):
    """How to label the items again, with the corrections."""

    before_file: str
    after_file: str
    """The command, on each side of the name that the page gives the file."""
    examples: list[Example]
    """Those of this call. They are saved with the corrections, since a call takes only one table of examples."""
    folder: str | None
    """Where the assistant can read a file."""
    texts_file: str | None
    """Where the command expects the items, if they are in no file."""


class Review(TypedDict):
    """How far labels can be trusted, and what it takes to correct them."""

    has_tags: bool
    no_label: int
    """The category of the items that have none."""
    accuracy: Accuracy | None
    confused: list[ConfusedPair]
    count_ranges: dict[str, list[int]]
    scores: list[float]
    margins: list[float]
    bests: list[int]
    runners_up: list[int | None]
    subject: str | None
    """That of `find`, whose labels are yes and no."""
    to_check: list[tuple[int, str]]
    """The rows of a random sample, each with its id."""
    given: list[int]
    """The rows whose labels the caller gave."""
    rerun: Rerun


class MapContent(TypedDict):
    """Groups or labels."""

    kind: Literal["groups", "labels"]
    total: int
    listing: Listing
    x: list[int]
    y: list[int]
    lines: list[int] | None
    """For templates, what each counts for."""
    categories: list[Category]
    categories_of_row: list[list[int]]
    themes: list[PageTheme]
    breakdown: Breakdown | None
    review: Review | None


class MarkedPart(TypedDict):
    """A changed clause or cell. Each version is in pieces, of which every second one differs."""

    name: str | None
    left: list[str]
    right: list[str]


class PagePair(TypedDict, total=False):
    """Two rows, one from each listing. A side is absent where it has no item."""

    id: str
    """As `known` takes it."""
    left: int
    right: int
    score: float
    sureness: float
    """What the cut-off applies to."""
    differs: list[str]
    change: str
    parts: list[MarkedPart]


PairKind = Literal["matches", "duplicates", "entities", "changes"]
"""Duplicates are cut by their cosine, and entities by their confidence."""


class UsersTable(TypedDict):
    """All the items as the person's file has them."""

    names: list[str]
    rows: list[list[str]]
    row_of_index: list[int]


class PairContent(TypedDict):
    """Matches, duplicates or changes."""

    kind: PairKind
    total: int
    """How many items were compared."""
    left: Listing
    right: Listing
    pairs: list[PagePair]
    unshown: list[float | None]
    """The sureness of each pair that the page leaves out."""
    counts: dict[str, int]
    """For the head of the page, where no cut-off changes them."""
    cut: float
    """Where the cut-off starts."""
    table: UsersTable | None
    """None for changes, and where it is too large for a page."""
    right_table: UsersTable | None
    """For matches, the rows of the right listing."""


Content = MapContent | PairContent
