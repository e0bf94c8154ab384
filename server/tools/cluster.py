"""cluster_texts."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...errors import InputError
from ..answers.report import Detail, NotReady, Report
from ..context import Call
from ..index.corpus import Corpus
from ..semantics import groups
from ..semantics.keywords import distinctive_words
from ..semantics.vectors import top
from ..wording import counted
from .arguments import Arguments, argument
from .kinds import Number, Texts
from .steps import Items, embed_items, read_corpus

DESCRIPTION = """Group texts by topic when you have no labels yet. Use it to learn what a pile of tickets, reviews, \
survey answers, log lines or files is about, or to organise a list. If the text is in files, pass `paths` (files, \
folders, globs; `field` picks a table's column) and do not read or paste it. Each group comes with its size, the \
keywords that set it apart and typical examples, so you can name it without reading it; those names then suit \
classify_texts. Leave out `groups` to have the number chosen. The same input gives the same groups. Local and free: \
call it repeatedly."""

_KEYWORDS = 6
_EXAMPLES = 3
_OUTLIERS = 5
_KEYWORD_SAMPLE = 20_000


@dataclass(frozen=True, kw_only=True)
class ClusterArguments(Arguments):
    texts: list[str] | None = argument(Texts(), "Texts to group, if they are in no file.")
    groups: int | None = argument(
        Number(1, may_be_auto=True), "How many groups to make. Chosen from the texts if left out."
    )


async def cluster(call: Call, arguments: ClusterArguments) -> Report:
    entry = await read_corpus(call, arguments)
    corpus, wanted = entry.corpus, arguments.groups
    if wanted and wanted > len(corpus.items):
        raise InputError(
            f"`groups` is {wanted:,}, but there are only {counted(len(corpus.items), 'text')}. "
            f"Give at most {len(corpus.items):,}, or leave `groups` out to have it chosen."
        )
    items = await embed_items(call, entry, arguments)
    if len(items.indices) < (wanted or 1):
        return NotReady(call, corpus)
    await call.note_script(corpus)
    return await call.compute(partial(_group, call, corpus, items, wanted), len(items.indices), heavy=True)


def _group(call: Call, corpus: Corpus, items: Items, count: int | None) -> "Groups":
    distinct = len({corpus.items[index].text for index in items.indices.tolist()})
    if count is None:
        count = groups.choose_count(items.vectors, distinct, call.checkpoint)
        call.notes.append(f"Chose {counted(count, 'group')} by silhouette; set `groups` for another number.")
    elif count > distinct:
        call.notes.append(f"With only {counted(distinct, 'distinct text')}, copies were split between groups.")
    grouping = groups.cluster(items.vectors, count, call.checkpoint)
    members: list[list[int]] = [items.indices[places].tolist() for places in grouping.members]
    step = -(-len(items.indices) // _KEYWORD_SAMPLE)
    samples = [[corpus.items[index].text for index in group[::step]] for group in members]
    keywords = distinctive_words(samples, _KEYWORDS, call.checkpoint)
    # A text alone in its group fits it perfectly, and is no outlier of it.
    worst = top(-grouping.fit, min(_OUTLIERS, -(-len(items.indices) // 10)))
    outliers = items.indices[worst[grouping.fit[worst] < np.float32(10_000)]].tolist()
    return Groups(call, corpus, members, keywords, outliers, complete=items.complete)


class Groups(Report):
    briefer = (
        Detail(300),
        Detail(100),
        Detail(40, described=False),
        Detail(150, inner=10),
        Detail(100, inner=5),
        Detail(150, inner=0),
        Detail(100, inner=0, highlights=2),
        Detail(100, inner=0, highlights=1),
        Detail(50, inner=0, highlights=1, keywords=4),
        Detail(50, inner=0, highlights=1, keywords=4, described=False),
        Detail(50, inner=0, highlights=1, keywords=2, described=False),
    )
    paged = (Detail(50, inner=0, highlights=1, keywords=3, described=False),)

    def __init__(
        self,
        call: Call,
        corpus: Corpus,
        members: list[list[int]],
        keywords: list[list[str]],
        outliers: list[int],
        *,
        complete: bool,
    ) -> None:
        super().__init__(call, corpus, len(members), complete=complete)
        self._members = members
        self._keywords = keywords
        self._outliers = outliers
        self._examples = [self._distinct(group) for group in members]

    def entry(self, n: int, detail: Detail) -> dict[str, Any]:
        indices = sorted(self._members[n][: detail.inner])
        items = [self.corpus.items[index] for index in indices]
        entry = {
            "group": n,
            "size": len(self._members[n]),
            "keywords": self._keywords[n][: detail.keywords],
            "examples": self._examples[n][: detail.highlights],
            "indices": indices,
            "texts": [self.text(item.text, detail) for item in items],
        }
        places = [f"{item.file.shown}:{item.line}" for item in items if item.file]
        return entry | ({"places": places} if places else {})

    def body(self, page: range, detail: Detail) -> dict[str, Any]:
        body: dict[str, Any] = super().body(page, detail) | {"outliers": self._outliers[: detail.highlights]}
        pointed = [index for group in body["result"] for index in group["examples"]]
        return body | self.items([*pointed, *body["outliers"]], detail)

    def remarks(self, detail: Detail) -> list[str]:
        if detail.inner is None or len(self._members[0]) <= detail.inner:
            return []
        cut = f"hold a group's {detail.inner} most typical" if detail.inner else "are left empty"
        return [f"`indices` and `texts` {cut}." + ("" if detail.described else " Raise max_chars for example texts.")]

    def _distinct(self, group: list[int]) -> list[int]:
        """The most typical members, without repeating a text."""
        first_with: dict[str, int] = {}
        for index in group:
            first_with.setdefault(self.corpus.items[index].text, index)
            if len(first_with) == _EXAMPLES:
                break
        return list(first_with.values())
