"""How the values of `by` differ."""

import math
from collections import Counter
from statistics import NormalDist
from typing import NamedTuple

from ..text.terminal import printable
from .view import CountsBy

_MOST_SHOWN = 5
_FALSE_ALARMS = 0.05
_LEAST_EXPECTED = 5


class Contrast(NamedTuple):
    """A label or a group whose share in one value of `by` is not that in the others."""

    value: str
    category: int
    share: float
    share_elsewhere: float


def contrasts(counts: CountsBy) -> list[Contrast]:
    """The largest differences of those that a z-test finds, with Bonferroni's correction for all the pairs."""
    total = counts.items.total()
    of_category = Counter[int]()
    for (_, category), count in counts.pairs.items():
        of_category[category] += count
    if len(counts.items) < 2:
        return []
    least_z = NormalDist().inv_cdf(1 - _FALSE_ALARMS / (2 * len(counts.items) * len(of_category)))
    found: list[tuple[float, Contrast]] = []
    for value, size in counts.items.items():
        for category, everywhere in of_category.items():
            count = counts.pairs[value, category]
            pooled = everywhere / total
            if max(count, size * pooled) < _LEAST_EXPECTED or pooled == 1:
                continue
            share = count / size
            elsewhere = (everywhere - count) / (total - size)
            error = math.sqrt(pooled * (1 - pooled) * (1 / size + 1 / (total - size)))
            gap = abs(share - elsewhere) - least_z * error
            # Of two values or two labels, one's loss is only the other's gain.
            if gap > 0 and (share > elsewhere or (len(counts.items) > 2 and len(of_category) != 2)):
                found.append((gap, Contrast(value, category, round(share, 3), round(elsewhere, 3))))
    return [contrast for _, contrast in sorted(found, key=lambda pair: -pair[0])[:_MOST_SHOWN]]


def contrast_line(value: str, name: str, share: float, share_elsewhere: float) -> str:
    return printable(f"Stands out: {name} is {share:.1%} in {value}, and {share_elsewhere:.1%} elsewhere")
