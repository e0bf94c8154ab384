"""cluster_texts."""

import math
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from ...errors import InputError
from .. import limits
from ..answers.groups import Group, Groups, Theme
from ..answers.report import NotReady, Report
from ..answers.view import View
from ..corpora.corpus import Corpus
from ..readers.logs.levels import Severity, severity
from ..semantics.groups import Membership, Themes, find_groups, fit_themes, membership, set_apart
from ..semantics.handles import without_handles
from ..semantics.keywords import WordCounts, count_words, distinctive_words, merged
from ..semantics.levels import Levels, choose_levels
from ..semantics.vectors import top
from ..wording import counted
from .arguments import PageArguments, argument
from .call import ToolCall
from .kinds import NUMBER, Text, Texts
from .opening import open_corpus, open_view
from .vectors import Embedded, choose_model, embed_items

DESCRIPTION = """Group texts by topic when you have no labels yet. Use it to learn what tickets, reviews, answers or \
files are about. Pass `paths` and do not read or paste files; for a table set brief=true. Groups come largest first, \
with keywords and examples, under a few `themes` if they are many, and `table` is a CSV file with each row's group. To \
look closer, call again with paths=[that table], the same `field` and where="group = 0". To learn what went wrong in a \
log and how often, set split=templates and brief=true: `problems` lists each kind of error with its count."""

_KEYWORDS = 6
_KEYWORD_SAMPLE = 20_000
_OUTLIERS = 5
_OUTLIER_SHARE = 10
"""At most one item in so many is called an outlier."""
_PERFECT_FIT = 10_000


def _unless_auto(value: Any) -> Any:
    return None if value == "auto" else value


GroupCount = Annotated[Annotated[int, Field(ge=1), NUMBER] | None, BeforeValidator(_unless_auto)]


class ClusterArguments(PageArguments):
    texts: Texts | None = argument("Texts to group, if they are in no file.", max_length=limits.INLINE_TEXTS)
    groups: GroupCount = argument("How many groups. Chosen if left out.")
    by: Text | None = argument("A column to count each group by, or month(column).", max_length=2000)


async def cluster(call: ToolCall, arguments: ClusterArguments) -> Report:
    corpus = await open_corpus(call, arguments)
    view = await open_view(call, arguments, corpus, arguments.by)
    _check_count(arguments.groups, len(corpus))
    subjects = await call.in_thread(partial(subjects_of, call, corpus), items=len(corpus))
    embedder = await choose_model(call, arguments, subjects)
    embedded = await embed_items(call, embedder, subjects, argument="paths" if arguments.paths else "texts")
    if len(embedded.indices) < (arguments.groups or 1):
        return NotReady(view)
    group = partial(group_items, call, view, subjects, embedded, arguments.groups)
    return await call.in_thread(group, items=len(embedded.indices))


def _check_count(wanted: int | None, items: int) -> None:
    if wanted and wanted > items:
        raise InputError(
            f"`groups` is {wanted:,}, but there are only {counted(items, 'text')}. "
            f"Give at most {items:,}, or leave `groups` out to have it chosen."
        )


def subjects_of(call: ToolCall, corpus: Corpus) -> Corpus:
    """The same items, with only what tells their subject."""
    if corpus.counts is not None:
        # A template's variable parts are masked already.
        return corpus
    texts = without_handles(corpus.texts, call.checkpoint)
    changed = 0
    for index, text in enumerate(corpus.texts):
        if corpus.document(index).is_code:
            # There, @ begins a decorator.
            texts[index] = text
        elif texts[index] != text:
            changed += 1
    if not changed:
        return corpus
    call.notes.append(f"Handles, addresses, links and long numbers in {counted(changed, 'text')} were not used.")
    return Corpus.inline(texts)


def group_items(call: ToolCall, view: View, subjects: Corpus, embedded: Embedded, wanted: int | None) -> Groups:
    texts = [subjects.for_model(index) for index in embedded.indices.tolist()]
    levels = _levels(call, embedded.vectors, len(set(texts)), wanted)
    severities = _severities(view.corpus)
    vectors = embedded.vectors
    if severities is not None:
        # An error and a routine line may read alike, yet they never belong together.
        is_routine = severities[embedded.indices] == Severity.NONE
        vectors = set_apart(vectors, is_routine.astype(np.intp), 2)

    broad = fit_themes(vectors, levels.themes, call.checkpoint) if levels.themes else None
    within = broad if levels.are_themes_clear else None
    grouping = membership(vectors, find_groups(vectors, levels.groups, call.checkpoint, within))
    weights = view.weights(embedded.indices)
    members = sorted(grouping.members, key=lambda positions: -weights[positions].sum())

    word_counts = _count_words(call, texts, members)
    groups: list[Group] = []
    for positions, keywords in zip(members, distinctive_words(word_counts, _KEYWORDS), strict=True):
        groups.append(Group(embedded.indices[positions].tolist(), keywords))
    themes = _themes(broad, vectors, weights, members, word_counts) if broad else []
    outliers = embedded.indices[_outliers(grouping)].tolist()
    return Groups(view, groups, themes, outliers, severities, complete=embedded.complete)


def _levels(call: ToolCall, vectors: np.ndarray, distinct: int, wanted: int | None) -> Levels:
    if wanted is None:
        levels = choose_levels(vectors, distinct, call.checkpoint)
        call.notes.append(f"Chose {counted(levels.groups, 'group')} by silhouette; set `groups` for another number.")
        return levels
    if wanted > distinct:
        call.notes.append(f"With only {counted(distinct, 'distinct text')}, copies were split between groups.")
    return Levels(groups=wanted)


def _severities(corpus: Corpus) -> np.ndarray | None:
    """The severity of each item, if the items are templates."""
    if corpus.counts is None:
        return None
    templates = [corpus.place(index).get("template", "") for index in range(len(corpus))]
    return np.array([severity(template) for template in templates])


def _count_words(call: ToolCall, texts: list[str], members: list[np.ndarray]) -> list[WordCounts]:
    step = math.ceil(len(texts) / _KEYWORD_SAMPLE)
    samples = [[texts[n] for n in positions[::step].tolist()] for positions in members]
    return count_words(samples, call.checkpoint)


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
