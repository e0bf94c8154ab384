"""The headers and footers of pages. They fall at other places in each version, in the middle of its sentences."""

import re

_MOST_LINES = 3
_MOST_CHARS = 160
_SAMPLED_PAGES = 8
_LEAST_SHARE = 0.6
_NUMBER = re.compile(r"\d{1,4}")
_ONLY_PAGE = re.compile(r"(?i)page 1(?: of 1| ?/ ?1)?|- ?1 ?-|1 ?/ ?1")

Pages = dict[int, list[str]]
"""The lines of each page, by its number."""


def without_margins(pages: Pages) -> list[str]:
    """Blank out what most pages begin or end with. Returns those texts, as one page has them."""
    margins: list[str] = []
    for is_top in (True, False):
        for _ in range(_MOST_LINES):
            margin = _commonest_margin(pages, is_top=is_top)
            if not margin:
                break
            for number, text in margin.items():
                _remove(pages[number], text, is_top=is_top)
            margins.append(next(iter(margin.values())))
    return margins


def _commonest_margin(pages: Pages, *, is_top: bool) -> dict[int, str]:
    """The text of the margin on each page that has it. Empty if too few have one."""
    edges = {number: lines[_edge(lines, is_top=is_top)] for number, lines in pages.items() if any(lines)}
    if len(pages) == 1:
        return {number: line for number, line in edges.items() if _ONLY_PAGE.fullmatch(line)}
    has_margin = _begins_with if is_top else _ends_with
    short_edges = [(number, line) for number, line in edges.items() if len(line) <= _MOST_CHARS]
    best: dict[int, str] = {}
    for sampled, line in short_edges[:_SAMPLED_PAGES]:
        for page_number in (None, *_NUMBER.finditer(line)):
            expected = {number: _pages_later(line, page_number, number - sampled) for number in edges}
            margin = {number: text for number, text in expected.items() if has_margin(edges[number], text)}
            best = max(best, margin, key=len)
    if len(best) < max(2, _LEAST_SHARE * len(pages)):
        return {}
    return best


def _pages_later(line: str, page_number: re.Match[str] | None, pages: int) -> str:
    """The line as a later page would have it, if this number in it counts the pages."""
    if page_number is None:
        return line
    before = line[: page_number.start()]
    after = line[page_number.end() :]
    return f"{before}{int(page_number[0]) + pages}{after}"


# A reader may have joined a margin to the line beside it.
def _begins_with(line: str, margin: str) -> bool:
    return line == margin or line.startswith(margin + " ")


def _ends_with(line: str, margin: str) -> bool:
    return line == margin or line.endswith(" " + margin)


def _edge(lines: list[str], *, is_top: bool) -> int:
    """The position of the first or the last line that is not blank."""
    filled = [position for position, line in enumerate(lines) if line]
    return filled[0] if is_top else filled[-1]


def _remove(lines: list[str], margin: str, *, is_top: bool) -> None:
    position = _edge(lines, is_top=is_top)
    if is_top:
        lines[position] = lines[position].removeprefix(margin).strip()
    else:
        lines[position] = lines[position].removesuffix(margin).strip()
