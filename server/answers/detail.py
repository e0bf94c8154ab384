"""How much an answer shows, and the one order in which every tool's answer gives that up."""

from dataclasses import dataclass, replace

from ..text.wording import excerpt

READABLE_TEXT = 80
SHORTEST_TEXT = 40

_TEXT_LIMITS = (600, 300, 150, READABLE_TEXT, SHORTEST_TEXT)
_INNER_LIMITS = (20, 10, 5, 3, 2, 1)
_HIGHLIGHT_LIMITS = (6, 4, 3, 2, 1)
_COUNT_LIMITS = (100, 24)
_SHORT_TEXT = 60
_BARE_TEXT = 24
_BARE_LIST = 3


@dataclass(frozen=True)
class Detail:
    """Limits on the parts of an answer. None is no limit, as in a slice."""

    chars: int | None = None
    """Of one text."""
    inner: int | None = None
    """Of a list that is cut before the main list is paged, such as a group's members."""
    highlights: int | None = None
    """Of a list that is cut only to make room for a page, such as the uncertain items."""
    counts: int | None = None
    """Of the counts by label. They go last, since the caller will quote them."""
    has_matrix: bool = True
    is_bare: bool = False
    """Whether all is left out that an answer can do without."""

    def cut(self, text: str) -> str:
        if self.chars is None:
            return text
        return excerpt(text, self.chars)

    def inner_limit(self, at_least: int) -> int | None:
        """The limit of an inner list that is of no use with fewer than `at_least` entries."""
        if self.inner is None:
            return None
        if self.is_bare:
            return min(at_least, _BARE_LIST)
        return max(at_least, self.inner)


WHOLE = Detail()


def lower(limit: int | None, usual: int) -> int:
    """The length of a list that a brief answer keeps short even where there is room."""
    if limit is None:
        return usual
    return min(limit, usual)


def shorter_texts(start: Detail) -> list[Detail]:
    """The first steps: from `start`, ever shorter texts."""
    limits = list(_TEXT_LIMITS)
    if start.chars is not None:
        # A brief answer has no `full_result`, so its texts must say enough by themselves.
        limits = [limit for limit in limits if READABLE_TEXT <= limit < start.chars]
    return [start, *(replace(start, chars=limit) for limit in limits)]


def shorter_inner_lists() -> list[Detail]:
    """The steps that follow, for as long as they can spare the caller a second page."""
    steps = [Detail(READABLE_TEXT, inner=limit, has_matrix=False) for limit in _INNER_LIMITS]
    steps.append(replace(steps[-1], chars=_SHORT_TEXT))
    steps.append(replace(steps[-1], chars=SHORTEST_TEXT, inner=0))
    return steps


def room_for_a_page() -> list[Detail]:
    """The steps of a paged answer: what stands beside the main list gives way until a useful page fits."""
    steps = [Detail(READABLE_TEXT, inner=0, has_matrix=False)]
    for limit in _HIGHLIGHT_LIMITS:
        steps.append(replace(steps[-1], highlights=limit))
    steps.append(replace(steps[-1], chars=_SHORT_TEXT))
    for limit in _COUNT_LIMITS:
        steps.append(replace(steps[-1], counts=limit))
    return steps


def last_resorts() -> list[Detail]:
    """The steps for a very small `max_chars`."""
    bare = replace(room_for_a_page()[-1], chars=_BARE_TEXT, is_bare=True)
    return [bare, replace(bare, counts=_BARE_LIST)]
