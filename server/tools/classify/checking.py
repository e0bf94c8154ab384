"""Choose the lessons on which the labels are checked, and tell the caller how far that check can be trusted."""

from typing import NamedTuple

import numpy as np

from ...maths.sampling import were_drawn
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
_CHOSEN = (
    "`known` did not come from `sample`. Unless you drew it at random, `accuracy` and the ranges are off: "
    "too low for hard rows, too high for clear ones."
)
_OF_EXAMPLES = "`accuracy` is that on the examples; it holds for the items only if the examples are a random sample."


class CheckPlan(NamedTuple):
    """Which lessons to check, and what to say of that."""

    checked: np.ndarray
    """Their positions among the lessons. Empty if there is to be no check."""
    is_of_items: bool
    """Whether those are all items, and so say something of the counts."""
    note: str | None


def plan_check(teaching: Teaching, items: int) -> CheckPlan:
    """The best that can be had: drawn items, else any known items, else all lessons."""
    lessons = teaching.lessons
    if not lessons:
        return _unchecked(_FROM_NAMES)
    if len(lessons) * len(teaching.labels) > _MOST_WORK:
        return _unchecked(_TOO_MANY)
    item_of_lesson = {n: lesson.item for n, lesson in enumerate(lessons) if lesson.item is not None}
    known = np.array(list(item_of_lesson), np.intp)
    is_drawn = were_drawn(items, list(item_of_lesson.values()))
    if is_drawn.sum() >= LEAST_CHECKED:
        return CheckPlan(known[is_drawn], True, None)
    if len(known) >= LEAST_CHECKED:
        return CheckPlan(known, True, _CHOSEN)
    distinct_texts = len({lesson.text for lesson in lessons})
    if distinct_texts >= max(LEAST_CHECKED, _LEAST_EXAMPLES_A_LABEL * len(teaching.labels)):
        return CheckPlan(np.arange(len(lessons)), False, _OF_EXAMPLES)
    return _unchecked(_TOO_FEW)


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
