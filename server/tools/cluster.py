"""cluster_texts."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from ...errors import InputError
from .. import limits
from ..answers.groups import Group, Groups
from ..answers.report import NotReady, Report, View
from ..readers.logs.levels import severity
from ..semantics import groups
from ..semantics.keywords import distinctive_words
from ..semantics.vectors import top, unit
from ..wording import counted
from .arguments import Arguments, argument
from .call import ToolCall
from .kinds import NUMBER, Text, Texts
from .opening import open_corpus, open_view
from .vectors import Embedded, choose_model, embed_items

DESCRIPTION = """Group texts by topic when you have no labels yet. Use it to learn what tickets, reviews, answers or \
files are about. Pass `paths` and do not read or paste files; for a table set brief=true. Groups come largest first, \
with keywords and examples, and `table` is a CSV file with each row's group. To look closer, call again with \
paths=[that table], the same `field` and where="group = 0". To learn what went wrong in a log and how often, set \
split=templates and brief=true: `problems` lists each kind of error with its count."""

_KEYWORDS = 6
_OUTLIERS = 5
_KEYWORD_SAMPLE = 20_000


class ClusterArguments(Arguments):
    texts: Texts | None = argument("Texts to group, if they are in no file.", max_length=limits.INLINE_TEXTS)
    groups: Annotated[
        Annotated[int, Field(ge=1), NUMBER] | None, BeforeValidator(lambda value: None if value == "auto" else value)
    ] = argument("How many groups. Chosen if left out.")
    by: Text | None = argument("A column to count each group by, or month(column).", max_length=2000)


async def cluster(call: ToolCall, arguments: ClusterArguments) -> Report:
    corpus = await open_corpus(call, arguments)
    view = await open_view(call, arguments, corpus, arguments.by)
    count, wanted = len(view.corpus), arguments.groups
    if wanted and wanted > count:
        raise InputError(
            f"`groups` is {wanted:,}, but there are only {counted(count, 'text')}. "
            f"Give at most {count:,}, or leave `groups` out to have it chosen."
        )
    embedder = await choose_model(call, arguments, corpus)
    items = await embed_items(call, embedder, view.corpus)
    if len(items.indices) < (wanted or 1):
        return NotReady(view)
    return await call.in_thread(partial(_group, call, view, items, wanted), items=len(items.indices))


def _group(call: ToolCall, view: View, items: Embedded, count: int | None) -> Groups:
    corpus, vectors = view.corpus, items.vectors
    texts = corpus.texts if corpus.counts is None else list(map(corpus.for_model, range(len(corpus))))
    severities = None
    if corpus.counts is not None:
        severities = np.array([severity(corpus.place(index)["template"]) for index in range(len(corpus))])
        # An error and a routine line may read alike, yet they never belong together.
        is_problem = severities[items.indices] > 0
        vectors = unit(np.column_stack([vectors, is_problem, ~is_problem]).astype(np.float32))
    distinct = len({texts[index] for index in items.indices.tolist()})
    if count is None:
        count = groups.choose_count(items.vectors, distinct, call.checkpoint)
        call.notes.append(f"Chose {counted(count, 'group')} by silhouette; set `groups` for another number.")
    elif count > distinct:
        call.notes.append(f"With only {counted(distinct, 'distinct text')}, copies were split between groups.")
    grouping = groups.cluster(vectors, count, call.checkpoint)
    members: list[list[int]] = [items.indices[places].tolist() for places in grouping.members]
    members.sort(key=lambda group: -view.weights(group).sum())
    step = -(-len(items.indices) // _KEYWORD_SAMPLE)
    keywords = distinctive_words(
        [[texts[index] for index in group[::step]] for group in members], _KEYWORDS, call.checkpoint
    )
    # A text alone in its group fits it perfectly, and is no outlier of it.
    worst = top(-grouping.fit, min(_OUTLIERS, -(-len(items.indices) // 10)))
    outliers = items.indices[worst[grouping.fit[worst] < np.float32(10_000)]].tolist()
    return Groups(view, list(map(Group, members, keywords)), outliers, severities, complete=items.complete)
