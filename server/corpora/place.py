"""Where an item is, in the fields of an answer."""

from typing import TypedDict


class Place(TypedDict, total=False):
    """An inline text has none of these. An item of a file has at least `path`, `line` and `end_line`."""

    root: str
    path: str
    line: int
    end_line: int
    row: int
    section: str
    page: int
    page_label: str
    slide: int
    sheet: str
    cell: int
    time: str
    attachment: str
    hidden: str
    template: str
    count: int
    last_line: int
    last_path: str
    columns: dict[str, str]


PARTS_OF_A_FILE = ("page", "slide", "sheet", "cell", "attachment", "page_label", "time", "hidden")
"""The fields by which a person finds an item in a document. Summaries, tables and the command line all show them."""
