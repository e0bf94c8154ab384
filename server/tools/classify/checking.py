"""Choose the lessons on which the labels are checked, and tell the caller how far that check can be trusted."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...text.blanks import says_nothing
from .accuracy import Check
from .teaching import Teaching

LEAST_CHECKED = 20

_LEAST_EXAMPLES_A_LABEL = 2
_MOST_WORK = 10_000_000
"""Lessons times labels. Past it, fitting a second time would not end within a call."""

_HOW = "To check, set `sample` to 100, label those rows, and pass them as `known`."
_FROM_NAMES = f"Unchecked: names alone sort by subject, and may be mostly wrong for tone or urgency. {_HOW}"
_TOO_FEW = f"Unchecked: too few rows are labelled to tell how right the labels are. {_HOW}"
_TOO_MANY = "Unchecked: with so many examples and labels, a check would take too long."
_NOT_DRAWN = "`known` did not come from `sample`. Unless you drew it at random, the counts and `accuracy` are off."
_CHOSEN = f"Unchecked: rows that were chosen only teach. {_HOW}"
_MOST_DEVIATIONS = 3.3
_TIE = 1e-5
_OF_EXAMPLES = "`accuracy` is that on the examples; it holds for the items only if the examples are a random sample."


class CheckPlan(NamedTuple):
    """Which lessons to check, and what to say of that."""

    checked: np.ndarray
    """Their positions among the lessons. Empty if there is to be no check."""
    is_of_items: bool
    """Whether those are all items, and so say something of the counts."""
    note: str | None


def plan_check(teaching: Teaching, look_random: Callable[[list[int]], bool], item_texts: set[str]) -> CheckPlan:
    """The best that can be had: drawn items, else known items that look random, else examples that are no items.

    `look_random` tells whether the lessons at some positions are as clear as the items in general.
    """
    lessons = teaching.lessons
    if not lessons:
        return _unchecked(_FROM_NAMES)
    if len(lessons) * len(teaching.labels) > _MOST_WORK:
        return _unchecked(_TOO_MANY)
    telling = [n for n, lesson in enumerate(lessons) if lesson.labels or not says_nothing(lesson.text)]
    drawn = [n for n in telling if lessons[n].is_drawn]
    if len(drawn) >= LEAST_CHECKED:
        return CheckPlan(np.array(drawn), True, None)
    known = [n for n in telling if lessons[n].item is not None]
    if len(known) >= LEAST_CHECKED:
        return CheckPlan(np.array(known), True, _NOT_DRAWN) if look_random(known) else _unchecked(_CHOSEN)
    # An example that is one of the items is a correction, and so a hard case.
    examples = [n for n in telling if lessons[n].text not in item_texts or not teaching.is_bound(lessons[n].text)]
    if len({lessons[n].text for n in examples}) >= max(LEAST_CHECKED, _LEAST_EXAMPLES_A_LABEL * len(teaching.labels)):
        return CheckPlan(np.array(examples), False, _OF_EXAMPLES)
    return _unchecked(_CHOSEN if len(lessons) >= LEAST_CHECKED > len(examples) else _TOO_FEW)


def are_typical(names: np.ndarray, items: np.ndarray, some: np.ndarray) -> bool:
    """Whether some vectors are as near to a border between the names as the items' are, but for chance."""
    if len(names) < 2:
        return True
    usual, own = (np.diff(np.sort(vectors @ names.T, axis=1)[:, -2:], axis=1).ravel() for vectors in (items, some))
    usual = np.sort(usual)
    ranks = (usual.searchsorted(own - _TIE) + usual.searchsorted(own + _TIE)) / (2 * len(usual))
    return abs(ranks.mean() - 0.5) * math.sqrt(12 * len(ranks)) < _MOST_DEVIATIONS


def notes_on(check: Check, teaching: Teaching) -> list[str]:
    """What the figures of a check would hide."""
    if teaching.multi_label:
        return ["`accuracy` counts the items whose tags are all right; its precision and recall count single tags."]
    label, share = check.commonest()
    if check.accuracy().low > share or len(teaching.labels) == 1:
        return []
    return [
        f"This may be no better than always choosing {teaching.labels[label][:60]!r}, which is right for {share:.0%}. "
        "Label more rows before you quote the counts."
    ]


def _unchecked(note: str) -> CheckPlan:
    return CheckPlan(np.empty(0, np.intp), False, note)
