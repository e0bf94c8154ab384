"""The words that set a group of texts apart from the other groups."""

import heapq
import itertools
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
    stems = WordMemo(_stem_if_telling)
    counted: list[WordCounts] = []
    for texts in groups:
        check_cancelled()
        of_texts = [set(words(text[:_MAX_CHARS])) for text in texts]
        by_word = Counter(itertools.chain.from_iterable(of_texts))
        by_spelling = Counter({word: count for word, count in by_word.items() if stems[word] is not None})
        stems_of_texts = (set(map(stems.__getitem__, own)) for own in of_texts)
        by_stem = Counter(itertools.chain.from_iterable(stems_of_texts))
        telling = Counter({root: count for root, count in by_stem.items() if root is not None})
        counted.append(WordCounts(len(texts), by_spelling, telling))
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
    keywords: list[list[str]] = []
    for group in groups:
        best = _best_stems(group, everywhere, count)
        spellings = [word for word in group.by_spelling if stem(word) in best]
        rarest_first = sorted(spellings, key=lambda word: (group.by_spelling[word], word))
        spelling_of = {stem(word): word for word in rarest_first}
        keywords.append([spelling_of[root] for root in best])
    return keywords


def _best_stems(group: WordCounts, everywhere: WordCounts, count: int) -> list[str]:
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
    return heapq.nsmallest(count, scores, key=lambda root: (-scores[root], -group.by_stem[root], root))


def _stem_if_telling(word: str) -> str | None:
    return stem(word) if _is_telling(word) else None


def _is_telling(word: str) -> bool:
    if word in STOP_WORDS or word.isdigit():
        return False
    return 1 < len(word) <= _MAX_WORD or not word.isascii()
