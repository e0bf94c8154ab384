"""cluster_texts: find the groups in a sample, give every other item the nearest, and count them."""

import math
import operator
import zlib
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ....errors import InputError
from ...answers.report import NotReady, Report
from ...answers.view import View
from ...items.corpus import Corpus
from ...items.document import ItemKind
from ...maths.vectors import rounded, sums_by, top, unit
from ...pipeline.call import ToolCall
from ...pipeline.opening import open_source, open_view
from ...pipeline.own_words import own_words_of
from ...pipeline.runner import Step, apply
from ...pipeline.vectors import Embedded, choose_model, embed_items, language_sample
from ...readers.logs.levels import Severity
from ...text.keywords import WordCounts, count_words, distinctive_words, merged
from ...text.wording import counted
from .arguments import ClusterArguments
from .groups import Membership, Themes, find_groups, fit_themes, membership, set_apart
from .handles import without_handles
from .html import groups_content
from .levels import Levels, choose_levels
from .naming import named
from .problems import severities_of
from .report import Group, Groups, Theme

SAMPLE_ITEMS = 20_000
"""Of a large source, so many random items are grouped."""
_ENTRY_TYPE = np.dtype("<u4")
_KEYWORDS = 6
_KEYWORD_SAMPLE = 20_000
_OUTLIERS = 5
_OUTLIER_SHARE = 10
"""At most one item in so many is called an outlier."""
_PERFECT_FIT = 10_000


class _Fitted(NamedTuple):
    """What the sample shows."""

    groups: list[Group]
    themes: list[Theme]
    outliers: list[int]


async def cluster(call: ToolCall, arguments: ClusterArguments) -> Report:
    source = await open_source(call, arguments, by=arguments.by)
    opened = await open_view(call, arguments, source, arguments.by)
    view = await call.in_thread(lambda: opened.of(source.sample(SAMPLE_ITEMS), counts_by=True))
    _check_count(arguments.groups, view)
    sample = await _embed_subjects(call, arguments, view)
    if len(sample.offsets) < (arguments.groups or 1):
        return NotReady(view)
    in_thread = partial(call.in_thread, items=len(sample.offsets))
    fitted = await in_thread(partial(_fit, call, view, sample, arguments.groups))
    groups, themes = await named(call, sample, fitted.groups, fitted.themes)
    results = await apply(call, arguments, source, sample, _assigning_step(groups, sample))
    view = await in_thread(partial(_showing_own_words, view, sample))
    report = await in_thread(partial(Groups, call, view, results, groups, themes, fitted.outliers))
    report.rename(arguments.names or {})
    report.html_content = partial(groups_content, call, report, sample)
    return report


def _showing_own_words(view: View, sample: Embedded) -> View:
    """A file would else be shown by its licence or its imports."""
    if all(document.kind is not ItemKind.FILE for document in view.corpus.documents):
        return view
    return replace(view, own_words=sample.embedding.corpus.texts)


def _check_count(wanted: int | None, sample: View) -> None:
    items = len(sample.corpus)
    if wanted and wanted > items:
        sampled = " in the sample that is grouped" if sample.source.is_large else ""
        raise InputError(
            f"`groups` is {wanted:,}, but there are only {counted(items, 'text')}{sampled}. "
            f"Give at most {items:,}, or leave `groups` out to have it chosen."
        )


async def _embed_subjects(call: ToolCall, arguments: ClusterArguments, sample: View) -> Embedded:
    own_words = await own_words_of(call, sample.source, samples_files=True)

    def subjects_of(corpus: Corpus) -> Corpus:
        return own_words(corpus).once(_without_handles)

    def count_changed() -> int:
        own = own_words(sample.corpus)
        return sum(map(operator.ne, own.once(_without_handles).texts, own.texts))

    in_thread = partial(call.in_thread, items=len(sample.corpus))
    changed = await in_thread(count_changed)
    if changed:
        how_many = counted(changed, "sampled text" if sample.source.is_large else "text")
        call.notes.append(f"Handles, addresses, links and long numbers in {how_many} were not used.")
    telling = await in_thread(partial(subjects_of, language_sample(sample.source).corpus))
    embedder = await choose_model(call, arguments, telling)
    return await embed_items(call, embedder, sample.chunk, as_read=subjects_of)


def _without_handles(corpus: Corpus) -> Corpus:
    """The same items, with only what tells their subject."""
    if corpus.counts is not None:
        # A template's variable parts are masked already.
        return corpus
    texts = without_handles(corpus.texts)
    for offset, text in enumerate(corpus.texts):
        if corpus.document(offset).is_code:
            # There, @ begins a decorator.
            texts[offset] = text
    return corpus if texts == corpus.texts else corpus.with_texts(texts)


def _assigning_step(groups: list[Group], sample: Embedded) -> Step:
    """The items of the sample keep their groups, and any other gets the one with the nearest centre."""
    sampled = sample.indices
    groups_in_sample = np.empty(len(sampled), _ENTRY_TYPE)
    for number, group in enumerate(groups):
        groups_in_sample[sampled.searchsorted(group.members)] = number

    @cache
    def centres() -> np.ndarray:
        return unit(sums_by(groups_in_sample, sample.vectors, len(groups)))

    def measure(items: Embedded) -> np.ndarray:
        positions = sampled.searchsorted(items.indices).clip(max=len(sampled) - 1)
        entries = groups_in_sample[positions]
        is_new = sampled[positions] != items.indices
        if is_new.any():
            entries[is_new] = rounded(items.vectors[is_new] @ centres().T).argmax(axis=1)
        return entries

    return Step("groups", _ENTRY_TYPE, measure, basis=zlib.crc32(groups_in_sample.tobytes()))


def _fit(call: ToolCall, view: View, embedded: Embedded, wanted: int | None) -> _Fitted:
    texts = [embedded.embedding.corpus.for_model(offset) for offset in embedded.offsets.tolist()]
    indices = embedded.indices
    levels = _levels(call, embedded.vectors, len(set(texts)), wanted)
    severities = severities_of(view.corpus)
    vectors = embedded.vectors
    if severities is not None:
        # An error and a routine line may read alike, yet they never belong together.
        is_routine = severities[indices] == Severity.NONE
        vectors = set_apart(vectors, is_routine.astype(np.intp), 2)

    broad = fit_themes(vectors, levels.themes, call.check_cancelled) if levels.themes else None
    within = broad if levels.are_themes_clear else None
    grouping = membership(vectors, find_groups(vectors, levels.groups, call.check_cancelled, within))
    weights = view.weights(indices)
    members = sorted(grouping.members, key=lambda positions: -weights[positions].sum())

    word_counts = _count_words(call, texts, members)
    groups: list[Group] = []
    for positions, keywords in zip(members, distinctive_words(word_counts, _KEYWORDS), strict=True):
        groups.append(Group(indices[positions].tolist(), keywords))
    themes = _themes(broad, vectors, weights, members, word_counts) if broad else []
    outliers = indices[_outliers(grouping)].tolist()
    if view.source.is_large:
        call.notes.append(
            f"The groups, their keywords and their examples come from a random sample of {len(texts):,} items. "
            "Every other item got the group with the nearest centre."
        )
    return _Fitted(groups, themes, outliers)


def _levels(call: ToolCall, vectors: np.ndarray, distinct: int, wanted: int | None) -> Levels:
    if wanted is None:
        levels = choose_levels(vectors, distinct, call.check_cancelled)
        how = ", since no number fits clearly" if levels.is_chosen_by_size else " by silhouette"
        call.notes.append(f"Chose {counted(levels.groups, 'group')}{how}; set `groups` for another number.")
        return levels
    if wanted > distinct:
        call.notes.append(f"With only {counted(distinct, 'distinct text')}, copies were split between groups.")
    return Levels(groups=wanted)


def _count_words(call: ToolCall, texts: list[str], members: list[np.ndarray]) -> list[WordCounts]:
    step = math.ceil(len(texts) / _KEYWORD_SAMPLE)
    samples = [[texts[n] for n in positions[::step].tolist()] for positions in members]
    return count_words(samples, call.check_cancelled)


def _themes(
    broad: Themes, vectors: np.ndarray, weights: np.ndarray, members: list[np.ndarray], word_counts: list[WordCounts]
) -> list[Theme]:
    """Each group goes to one theme. The largest theme comes first."""
    groups_of: dict[int, list[int]] = {}
    for group, positions in enumerate(members):
        theme = broad.of_group(vectors[positions])
        groups_of.setdefault(theme, []).append(group)
    sizes = np.array([weights[positions].sum() for positions in members])
    themes = sorted(groups_of.values(), key=lambda groups: -sizes[groups].sum())
    theme_counts = [merged([word_counts[group] for group in groups]) for groups in themes]
    return list(map(Theme, themes, distinctive_words(theme_counts, _KEYWORDS)))


def _outliers(grouping: Membership) -> np.ndarray:
    """The positions of the texts that fit their group worst."""
    count = min(_OUTLIERS, math.ceil(len(grouping.typicality) / _OUTLIER_SHARE))
    worst = top(-grouping.typicality, count)
    # A text alone in its group fits it perfectly, and is no outlier of it.
    return worst[grouping.typicality[worst] < _PERFECT_FIT]
