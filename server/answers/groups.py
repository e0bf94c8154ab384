"""The report of cluster_texts."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from .detail import SHORTEST_TEXT, Detail, lower
from .problems import Problems
from .report import Report
from .table import AddedColumns, Cells
from .types.cluster import ClusterBody, Overview, ShownGroup, ShownTheme
from .view import View, items_field

_EXAMPLES = 3
_LEAST_KEYWORDS = 3
_LEAST_THEME_KEYWORDS = 4
_LEAST_VALUES = 12
_BRIEF_KEYWORDS = 5
_BRIEF_VALUES = 24
_BRIEF_BYTES_WITH_PROBLEMS = 3000
_BRIEF_BYTES_WITH_COUNTS = 3800
_BRIEF_BYTES_OF_A_THEME = 80


@dataclass(frozen=True)
class Group:
    """Items on one topic."""

    members: list[int]
    """Their indices, most typical first."""
    keywords: list[str]


@dataclass(frozen=True)
class Theme:
    """Groups on one broad subject."""

    groups: list[int]
    """Their numbers."""
    keywords: list[str]


class Groups(Report):
    """The groups, largest first."""

    brief_bytes = 2450

    def __init__(
        self,
        view: View,
        groups: list[Group],
        themes: list[Theme],
        outliers: list[int],
        severities: np.ndarray | None,
        *,
        complete: bool,
    ) -> None:
        """`severities` has one for each item, if the items are templates."""
        super().__init__(view, len(groups), complete=complete)
        self.groups = groups
        self.themes = themes
        self._outliers = outliers
        self._sizes = [int(view.weights(group.members).sum()) for group in groups]
        self._examples = [self._distinct_examples(group) for group in groups]
        self._counts_by: list[Counter[str]] = []
        if view.by:
            for group in groups:
                self._counts_by.append(Counter(view.by[index] for index in sorted(group.members)))
            self.brief_bytes = _BRIEF_BYTES_WITH_COUNTS
        self._problems = None if severities is None else Problems(view, severities)
        if self._problems:
            self.brief_bytes = _BRIEF_BYTES_WITH_PROBLEMS
        self.brief_bytes += _BRIEF_BYTES_OF_A_THEME * len(themes)

    def entry(self, n: int, detail: Detail) -> ShownGroup:
        examples = self._shown_examples(n, detail)
        keywords = self.groups[n].keywords[: self._most_keywords(detail)]
        entry = ShownGroup(group=n, size=self._sizes[n], keywords=keywords, examples=examples)
        if self.view.brief:
            entry["examples"] = [self.view.example(index, detail) for index in examples]
        else:
            indices = sorted(self.groups[n].members[: _most_members(detail)])
            entry["indices"] = indices
            entry["texts"] = [detail.cut(self.corpus.texts[index]) for index in indices]
            if indices and self.corpus.files:
                entry["places"] = [self.corpus.address(index) for index in indices]
        if self._counts_by:
            commonest = self._counts_by[n].most_common(self._most_values(detail))
            entry["counts_by"] = dict(sorted(commonest))
        return entry

    def body(self, page: range, detail: Detail) -> ClusterBody:
        overview = self._overview(detail) if page.start == 0 else Overview()
        body: ClusterBody = {**overview, "result": [self.entry(n, detail) for n in page]}
        if self.view.brief:
            return body
        outliers = self._outliers[: detail.inner_limit(at_least=1)]
        body["outliers"] = outliers
        if detail.inner == 0 or detail.chars == SHORTEST_TEXT:
            # The groups and their members matter more than a second look at a few.
            return body
        examples = [index for n in page for index in self._shown_examples(n, detail)]
        return {**body, **items_field(self.view.describe(examples + outliers, detail))}

    def remarks(self, detail: Detail) -> list[str]:
        remarks: list[str] = []
        if self._problems:
            remarks += self._problems.remarks(detail)
        if self.themes and detail.is_bare:
            remarks.append("Raise max_chars for `themes`.")
        values = self._most_values(detail)
        if values and any(len(counts) > values for counts in self._counts_by):
            remarks.append(f"counts_by has a group's {values} commonest values. For dates, try by=month(column).")
        if not self.view.brief:
            remarks += self._remarks_on_members(detail)
        return remarks

    def added_columns(self) -> AddedColumns:
        added: dict[int, Cells] = {}
        for n, group in enumerate(self.groups):
            cells: Cells = {"group": n, "keywords": " ".join(group.keywords)}
            added |= dict.fromkeys(group.members, cells)
        if self._problems is not None:
            for index, cells in added.items():
                added[index] = cells | {"problem": self._problems.name_of(index)}
        for n, theme in enumerate(self.themes):
            for group in theme.groups:
                for index in self.groups[group].members:
                    added[index] = added[index] | {"theme": n}
        return added

    def _overview(self, detail: Detail) -> Overview:
        overview = Overview()
        if self._problems:
            overview["problems"] = self._problems.shown(detail)
        if self.themes and not detail.is_bare:
            overview["themes"] = [self._theme(n, detail) for n in range(len(self.themes))]
        return overview

    def _theme(self, n: int, detail: Detail) -> ShownTheme:
        theme = self.themes[n]
        return ShownTheme(
            theme=n,
            size=sum(self._sizes[group] for group in theme.groups),
            keywords=theme.keywords[: detail.inner_limit(_LEAST_THEME_KEYWORDS)],
            groups=theme.groups,
        )

    def _remarks_on_members(self, detail: Detail) -> list[str]:
        limit = _most_members(detail)
        if limit is None or all(len(group.members) <= limit for group in self.groups):
            return []
        if limit:
            return [f"`indices` and `texts` hold a group's {limit} most typical."]
        if detail.inner:
            return ["`indices` and `texts` are left empty."]
        return ["`indices` and `texts` are left empty. Raise max_chars for example texts."]

    def _shown_examples(self, n: int, detail: Detail) -> list[int]:
        return self._examples[n][: detail.inner_limit(at_least=1)]

    def _most_keywords(self, detail: Detail) -> int | None:
        # They are short, and say more than an example does, so they are cut later.
        if detail.inner is not None and detail.inner <= 1:
            return _LEAST_KEYWORDS + detail.inner
        return _BRIEF_KEYWORDS if self.view.brief else None

    def _most_values(self, detail: Detail) -> int | None:
        limit = detail.inner_limit(_LEAST_VALUES)
        if self.view.brief:
            return lower(limit, _BRIEF_VALUES)
        return limit

    def _distinct_examples(self, group: Group) -> list[int]:
        """The most typical members, without repeating a text. Of templates, the commonest."""
        members = group.members
        counts = self.corpus.counts
        if counts is not None:
            members = sorted(members, key=lambda index: -counts[index])
        first_with_text: dict[str, int] = {}
        for index in members:
            first_with_text.setdefault(self.corpus.texts[index], index)
            if len(first_with_text) == _EXAMPLES:
                break
        return list(first_with_text.values())


def _most_members(detail: Detail) -> int | None:
    if detail.inner is not None and detail.inner <= _EXAMPLES:
        # So few would only repeat the examples.
        return 0
    return detail.inner
