"""The words that set a group of texts apart from the other groups."""

import math
from collections import Counter

from ...workers.memo import WordMemo
from .terms import STOP_WORDS, stem, words
from .vectors import Checkpoint

_MAX_CHARS = 2000
_MAX_WORD = 30


def distinctive_words(groups: list[list[str]], count: int, checkpoint: Checkpoint) -> list[list[str]]:
    """A word scores by the share of the group's texts that have it, times the log of its lead over the rest."""
    stems = WordMemo(stem)
    spellings: list[Counter[str]] = []
    holders: list[Counter[str]] = []
    everywhere = Counter[str]()
    for texts in groups:
        checkpoint()
        word_sets = [set(filter(_is_telling, words(text[:_MAX_CHARS]))) for text in texts]
        spellings.append(Counter(word for found in word_sets for word in found))
        holders.append(Counter(root for found in word_sets for root in {stems[word] for word in found}))
        everywhere.update(holders[-1])
    total = sum(map(len, groups))
    keywords: list[list[str]] = []
    for texts, spelled, held in zip(groups, spellings, holders, strict=True):
        scores: dict[str, float] = {}
        for root, inside in held.items():
            share, elsewhere = inside / len(texts), (everywhere[root] - inside + 0.5) / (total - len(texts) + 1)
            scores[root] = share * math.log1p(share / elsewhere) if share > elsewhere or len(groups) == 1 else 0
        commonest = {stems[word]: word for word in sorted(spelled, key=lambda word: (spelled[word], word))}
        ranked = sorted(scores, key=lambda root: (-scores[root], -held[root], root))
        telling = [root for root in ranked if scores[root]] or ranked
        keywords.append([commonest[root] for root in telling[:count]])
    return keywords


def _is_telling(word: str) -> bool:
    return word not in STOP_WORDS and not word.isdigit() and (1 < len(word) <= _MAX_WORD or not word.isascii())
