"""Find the separator of delimited text. It is found together with the header, since each tells of the other."""

import itertools
from collections import Counter
from typing import NamedTuple

from .header import SAMPLE_ROWS, find_header, header_naming, likeliest_header, looks_like_header, name_share
from .raw_rows import RawRow, parts_of, split_rows

USUAL_SEPARATORS = "\t;,|"

_NO_SEPARATOR = "\x1f"


class Layout(NamedTuple):
    """How a delimited text is cut."""

    separator: str
    sample: list[RawRow]
    """Its first rows."""
    header_index: int


class _Fit(NamedTuple):
    """How well a separator cuts a text into a table. The first member counts most."""

    is_exact: bool = False
    regular_percent: int = 0
    """The rows that have the usual width. A share, since a wrong separator cuts quoted cells into many more rows."""
    name_percent: int = 0
    """How much the first such row is like a header."""


def find_layout(head: str, separators: str, field: str | None) -> Layout:
    """The layout of a text, from its start. If no separator fits, it is one column."""
    samples = {separator: _sample(head, separator) for separator in separators}
    fits = {separator: _fit(sample) for separator, sample in samples.items()}
    separator = max(fits, key=fits.__getitem__)
    one_column = _sample(head, _NO_SEPARATOR)
    if fits[separator] > _Fit():
        index = _header_of_several_columns(samples[separator], one_column, field)
        if index is not None:
            return Layout(separator, samples[separator], index)
    return Layout(_NO_SEPARATOR, one_column, find_header(one_column, field))


def _header_of_several_columns(sample: list[RawRow], one_column: list[RawRow], field: str | None) -> int | None:
    """The header's index, or None if the text is one column whose sentences happen to hold the separator."""
    index = header_naming(sample, field)
    if index is not None and len(sample[index].cells) > 1:
        return index
    index = likeliest_header(sample)
    header = sample[index]
    if len(header.cells) == 1:
        return None
    if len(sample[0].cells) == 1 and not looks_like_header(header):
        return None
    rival = header_naming(one_column, field)
    if rival is not None and one_column[rival].line < header.line:
        return None
    return index


def _sample(head: str, separator: str) -> list[RawRow]:
    rows = split_rows(parts_of(head), separator)
    return list(itertools.islice(rows, SAMPLE_ROWS))


def _fit(sample: list[RawRow]) -> _Fit:
    widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1 and not row.broken)
    if not widths:
        return _Fit()
    [(width, count)] = widths.most_common(1)
    first_regular = next(row for row in sample if len(row.cells) == width)
    return _Fit(
        is_exact=_is_exact(sample),
        regular_percent=round(100 * count / len(sample)),
        name_percent=round(100 * name_share(first_regular)),
    )


def _is_exact(sample: list[RawRow]) -> bool:
    """Whether it starts with names, and every row is as wide as they are."""
    # The end of the head may cut the last row short.
    rows = sample[: max(2, len(sample) - 1)]
    width = len(rows[0].cells)
    is_even = all(len(row.cells) == width and not row.broken for row in rows)
    return is_even and width > 1 and looks_like_header(rows[0])
