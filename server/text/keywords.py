"""The words that set a group of texts apart from the other groups."""

import math
from collections import Counter
from typing import NamedTuple

from ...workers.memo import WordMemo
from ..maths.vectors import CancelCheck
from .terms import STOP_WORDS, stem, words

_MAX_CHARS = 2000
_MAX_WORD = 30


class WordCounts(NamedTuple):
    """How many texts of one group have each word."""

    texts: int
    by_spelling: Counter[str]
    by_stem: Counter[str]


def count_words(groups: list[list[str]], check_cancelled: CancelCheck) -> list[WordCounts]:
    stems = WordMemo(stem)
    counted: list[WordCounts] = []
    for texts in groups:
        check_cancelled()
        counts = WordCounts(len(texts), Counter(), Counter())
        for text in texts:
            spellings = set(filter(_is_telling, words(text[:_MAX_CHARS])))
            counts.by_spelling.update(spellings)
            counts.by_stem.update({stems[word] for word in spellings})
        counted.append(counts)
    return counted


def merged(groups: list[WordCounts]) -> WordCounts:
    """The counts of several groups as one."""
    total = WordCounts(sum(group.texts for group in groups), Counter(), Counter())
    for group in groups:
        total.by_spelling.update(group.by_spelling)
        total.by_stem.update(group.by_stem)
    return total


def distinctive_words(groups: list[WordCounts], count: int) -> list[list[str]]:
    """The best `count` words of each group, each in its commonest spelling there."""
    everywhere = merged(groups)
    stems = WordMemo(stem)
    keywords: list[list[str]] = []
    for group in groups:
        rarest_first = sorted(group.by_spelling.items(), key=lambda entry: (entry[1], entry[0]))
        spelling_of = {stems[word]: word for word, _ in rarest_first}
        best = _ranked_stems(group, everywhere)[:count]
        keywords.append([spelling_of[root] for root in best])
    return keywords


def _ranked_stems(group: WordCounts, everywhere: WordCounts) -> list[str]:
    """A stem scores by the share of the group's texts that have it, times the log of its lead over the rest."""
    other_texts = everywhere.texts - group.texts
    scores: dict[str, float] = {}
    for root, inside in group.by_stem.items():
        share = inside / group.texts
        share_elsewhere = (everywhere.by_stem[root] - inside + 0.5) / (other_texts + 1)
        if share > share_elsewhere or not other_texts:
            scores[root] = share * math.log1p(share / share_elsewhere)
    # A group with no word of its own gets its commonest.
    scores = scores or dict.fromkeys(group.by_stem, 0.0)
    return sorted(scores, key=lambda root: (-scores[root], -group.by_stem[root], root))


def _is_telling(word: str) -> bool:
    if word in STOP_WORDS or word.isdigit():
        return False
    return 1 < len(word) <= _MAX_WORD or not word.isascii()
