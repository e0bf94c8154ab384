"""Name each group and theme by phrases from its own texts that are near its centre, and that most of them have."""

import math
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ...items.corpus import Corpus
from ...maths.sampling import sample_rows
from ...maths.vectors import unit
from ...pipeline.call import ToolCall
from ...pipeline.vectors import Embedded
from ...text.wording import excerpt
from .phrases import Phrase, phrases_of
from .report import MIXED, Group, Theme

_TEXTS_IN_ALL = 3000
_LEAST_TEXTS = 60
_COMMON_PART = 0.7
_COVERAGE_WEIGHT = 0.5
_WORD_BONUS = 0.07
_LEAST_WHOLE = 0.2
_MOST_PHRASES = 3
_MOST_ROWS = 0.5
"""A name takes further phrases until it is true of so many of the group's texts."""
_LEAST_GAIN = 0.08
_SYNONYM = 0.72
_LEAST_LIFT = 2
_MIXED_BELOW = 0.25
_MIXED_BELOW_IF_LOOSE = 0.4
_TIGHT = 0.55
"""Texts that are so near to their centre have one subject, whatever words they use for it."""
_NEAR_SHARE = 0.6
_LOOSE = 0.9
_LEAST_MIXED_ITEMS = 15
_NAME_CHARS = 70


async def named(
    call: ToolCall, sample: Embedded, groups: list[Group], themes: list[Theme]
) -> tuple[list[Group], list[Theme]]:
    if sample.chunk.corpus.counts is not None:
        return _named_by_templates(sample.chunk.corpus, groups, themes)
    in_thread = partial(call.in_thread, items=len(sample.offsets))
    of_groups = [sample.indices.searchsorted(group.members) for group in groups]
    of_themes = [np.concatenate([of_groups[group] for group in theme.groups]) for theme in themes]
    levels = [await in_thread(partial(_Level, sample, members)) for members in (of_groups, of_themes)]
    spellings = list(dict.fromkeys(phrase.spelling for level in levels for own in level.phrases for phrase in own))
    vector_of: dict[str, np.ndarray] = {}
    if spellings:
        embedder = sample.embedder
        embedding = await embedder.prepare(call, Corpus.inline(spellings), embedder.model.text_prefix, "names")
        await embedder.fill(call, [embedding.missing()], reserve=-math.inf)
        vector_of = dict(zip(spellings, embedding.means().vectors, strict=True))
    group_names, theme_names = [await in_thread(partial(level.names, vector_of)) for level in levels]
    groups = [
        replace(group, name=name or _mixed(group.keywords), is_mixed=not name)
        for group, name in zip(groups, group_names, strict=True)
    ]
    return groups, [
        replace(theme, name=name or _mixed(theme.keywords)) for theme, name in zip(themes, theme_names, strict=True)
    ]


def _mixed(keywords: list[str]) -> str:
    """It claims no subject, and yet tells one such group from another."""
    return f"{MIXED}{', '.join(keywords[:_MOST_PHRASES]) or 'no subject'}"


def _named_by_templates(corpus: Corpus, groups: list[Group], themes: list[Theme]) -> tuple[list[Group], list[Theme]]:
    """The fixed words of the commonest template."""

    def name_of(members: list[int]) -> str:
        commonest = max(members, key=lambda index: corpus.place(index)["count"])
        return excerpt(" ".join(corpus.for_model(commonest).split()), _NAME_CHARS)

    of_themes = [[index for group in theme.groups for index in groups[group].members] for theme in themes]
    named_themes = [replace(theme, name=name_of(members)) for theme, members in zip(themes, of_themes, strict=True)]
    return [replace(group, name=name_of(group.members)) for group in groups], named_themes


class _Level:
    """The groups, or the themes. Its methods block."""

    def __init__(self, sample: Embedded, members: list[np.ndarray]) -> None:
        corpus = sample.embedding.corpus
        size = max(_LEAST_TEXTS, _TEXTS_IN_ALL // max(1, len(members)))
        texts = [
            [corpus.texts[offset] for offset in sample.offsets[sample_rows(own, size)].tolist()] for own in members
        ]
        self.phrases = phrases_of(texts)
        self._texts = texts
        self._centres = [sample.vectors[own].mean(axis=0) for own in members]
        self._mean = sample.vectors.mean(axis=0) * (len(members) > 1)

    def names(self, vector_of: dict[str, np.ndarray]) -> list[str | None]:
        """None for one that has no one subject. No two get the same name."""
        names: list[str | None] = []
        tightness = [float(np.linalg.norm(centre - _COMMON_PART * self._mean)) for centre in self._centres]
        for number, texts in enumerate(self._texts):
            chosen, covered = self._choose(number, vector_of, names)
            least = _MIXED_BELOW_IF_LOOSE if tightness[number] < _LOOSE * np.median(tightness) else _MIXED_BELOW
            may_be_mixed = len(texts) >= _LEAST_MIXED_ITEMS and len(self._texts) > 1 and tightness[number] < _TIGHT
            if may_be_mixed and covered < least * len(texts):
                names.append(None)
            else:
                names.append(_joined(chosen) or excerpt(" ".join(texts[0].split()), _NAME_CHARS))
        return names

    def _choose(self, number: int, vector_of: dict[str, np.ndarray], taken: list[str | None]) -> tuple[list[str], int]:
        """The phrases of a name, and how many texts are about one of them."""
        size = len(self._texts[number])
        direction = unit(self._centres[number] - _COMMON_PART * self._mean)
        left = list(self.phrases[number])
        chosen: list[Phrase] = []
        covered: frozenset[int] = frozenset()

        @cache
        def about(phrase: Phrase) -> frozenset[int]:
            """A text that has one of its words is about it."""
            parts = (
                other.holders
                for other in self.phrases[number]
                if other.stems <= phrase.stems and other.lift >= _LEAST_LIFT
            )
            return phrase.holders.union(*parts)

        def worth(phrase: Phrase) -> float:
            gain = (len(about(phrase) - covered) + len(phrase.holders - covered)) / (2 * size)
            # "Auto top-up" is no name for texts on top-ups of which few are automatic.
            is_too_narrow = len(phrase.holders) < _LEAST_WHOLE * len(about(phrase))
            bonus = _WORD_BONUS * (0 if is_too_narrow else min(2, len(phrase.stems)))
            return float(vector_of[phrase.spelling] @ direction) + _COVERAGE_WEIGHT * gain + bonus

        while left and len(chosen) < _MOST_PHRASES:
            best = max(left, key=worth)
            chosen.sort(key=lambda phrase: -len(about(phrase)))
            is_taken = _joined([phrase.spelling for phrase in chosen]) in taken
            if (
                chosen
                and not is_taken
                and (len(covered) >= _MOST_ROWS * size or len(about(best) - covered) < _LEAST_GAIN * size)
            ):
                break
            chosen.append(best)
            covered |= about(best)
            vector = vector_of[best.spelling]
            least = _NEAR_SHARE * float(vector_of[chosen[0].spelling] @ direction)
            left = [one for one in left if vector_of[one.spelling] @ direction >= least]
            left = [
                one for one in left if one.stems.isdisjoint(best.stems) and vector_of[one.spelling] @ vector < _SYNONYM
            ]
        chosen.sort(key=lambda phrase: -len(about(phrase)))
        return [phrase.spelling for phrase in chosen], len(covered)


def _joined(spellings: list[str]) -> str:
    name = ", ".join(spellings)
    return name[:1].upper() + name[1:] if name[1:2].islower() or not name[1:2] else name
