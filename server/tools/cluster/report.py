"""The report of cluster_texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....errors import InputError
from ...answers.breakdown import contrasts
from ...answers.detail import SHORTEST_TEXT, WHOLE, Detail, lower
from ...answers.report import ItemTableReport
from ...answers.table import AddedColumns, Cell
from ...answers.view import View, items_field
from ...call import Call
from ...pipeline.totals import Results, count_by_value
from ...text.wording import excerpt
from . import text_form
from .answer import ClusterAnswer, ClusterBody, Overview, ShownGroup, ShownTheme, StandingOut
from .problems import Problems, severities_of

MIXED = "Mixed: "
_EXAMPLES = 3
_LEAST_KEYWORDS = 3
_LEAST_THEME_KEYWORDS = 4
_LEAST_VALUES = 12
_BRIEF_KEYWORDS = 5
_BRIEF_VALUES = 24
_BRIEF_BYTES_WITH_PROBLEMS = 3000
_BRIEF_BYTES_WITH_COUNTS = 3800
_BRIEF_BYTES_OF_A_THEME = 80

_BRIEF_BYTES_OF_A_GROUP = 45
_BRIEF_OUTLIERS = 3
_OUTLIER_CHARS = 80


@dataclass(frozen=True)
class Group:
    """Items on one topic."""

    members: list[int]
    """Their indices, most typical first."""
    keywords: list[str]
    name: str = ""
    is_mixed: bool = False


@dataclass(frozen=True)
class Theme:
    """Groups on one broad subject."""

    groups: list[int]
    """Their numbers."""
    keywords: list[str]
    name: str = ""


class Groups(ItemTableReport):
    """The groups, largest first and the mixed ones last. Making it blocks."""

    brief_bytes = 2800

    def __init__(
        self, call: Call, view: View, results: Results, groups: list[Group], themes: list[Theme], outliers: list[int]
    ) -> None:
        """`view` shows the sample in which the groups were found. `results` has each item's position in `groups`."""
        super().__init__(view, len(groups), complete=len(results.indices) == view.source.count)
        sizes = np.zeros(len(groups), np.int64)
        for indices, entries in results.blocks():
            np.add.at(sizes, entries, view.weights(indices))
        largest_first = np.lexsort(np.array([-sizes, [group.is_mixed for group in groups]]))
        self.results = results
        self._numbers = np.argsort(largest_first)
        self.groups = [groups[position] for position in largest_first.tolist()]
        self.sizes: list[int] = sizes[largest_first].tolist()
        self.themes: list[Theme] = []
        for theme in sorted(themes, key=lambda theme: (theme.name.startswith(MIXED), -sizes[theme.groups].sum())):
            self.themes.append(replace(theme, groups=sorted(self._numbers[theme.groups].tolist())))
        self.by = count_by_value(call, view, results, lambda entries: self._numbers[entries, None].tolist())
        self._counts_by = self.by.of_categories()
        self._contrasts = contrasts(self.by)
        self._outliers = outliers
        self._examples = [self._distinct_examples(group) for group in self.groups]
        severities = severities_of(view.corpus)
        self._problems = None if severities is None else Problems(view, severities)
        if view.by:
            self.brief_bytes = _BRIEF_BYTES_WITH_COUNTS
        if self._problems:
            self.brief_bytes = _BRIEF_BYTES_WITH_PROBLEMS
        self.brief_bytes += _BRIEF_BYTES_OF_A_THEME * len(themes) + _BRIEF_BYTES_OF_A_GROUP * min(len(groups), 12)

    def rename(self, names: dict[str, str]) -> None:
        """Take the caller's names. Raises InputError."""
        for key, name in names.items():
            kind, _, number = key.strip().lower().rpartition(" ")
            if not number.isdecimal() or kind not in ("", "group", "theme") or not name.strip():
                raise InputError(
                    f'`names` has {excerpt(key, 30)!r}: {excerpt(name, 30)!r}. Give such as {{"0": "Lost bags"}}.'
                )
            count = len(self.themes if kind == "theme" else self.groups)
            if len(number) > len(str(count)) or int(number) >= count:
                raise InputError(
                    f"`names` has {excerpt(key, 30)!r}, but the {kind or 'group'}s are the first {count} from 0."
                )
            if kind == "theme":
                self.themes[int(number)] = replace(self.themes[int(number)], name=name.strip())
            else:
                self.groups[int(number)] = replace(self.groups[int(number)], name=name.strip())

    def entry(self, n: int, detail: Detail) -> ShownGroup:
        examples = self._shown_examples(n, detail)
        keywords = self.groups[n].keywords[: self._most_keywords(detail)]
        entry = ShownGroup(group=n, name=self.groups[n].name, size=self.sizes[n], keywords=keywords, examples=examples)
        if self.groups[n].is_mixed:
            entry["mixed"] = True
        if self.view.brief:
            entry["examples"] = [self.view.example(index, detail) for index in examples]
        else:
            indices = sorted(self.groups[n].members[: _most_members(detail)])
            entry["indices"] = indices
            entry["texts"] = [detail.cut(self.view.text(index)) for index in indices]
            if indices and self.files:
                entry["places"] = [self.view.address(index) for index in indices]
        if self._counts_by:
            commonest = self._counts_by[n].most_common(self._most_values(detail))
            entry["counts_by"] = dict(sorted(commonest))
        return entry

    def body(self, page: range, detail: Detail) -> ClusterBody:
        overview = self._overview(detail) if page.start == 0 else Overview()
        body: ClusterBody = {**overview, "result": [self.entry(n, detail) for n in page]}
        if self.view.brief:
            count = (
                0
                if page.start or self._problems or detail.is_bare or detail.chars == SHORTEST_TEXT
                else lower(detail.highlights, _BRIEF_OUTLIERS)
            )
            short = replace(detail, chars=lower(detail.chars, _OUTLIER_CHARS))
            if self._outliers[:count]:
                body["outliers"] = [self.view.example(index, short) for index in self._outliers[:count]]
            return body
        outliers = self._outliers[: detail.inner_limit(at_least=1)]
        body["outliers"] = outliers
        if detail.inner == 0 or detail.chars == SHORTEST_TEXT:
            # The groups and their members matter more than a second look at a few.
            return body
        examples = [index for n in page for index in self._shown_examples(n, detail)]
        return {**body, **items_field(self.view.describe(examples + outliers, detail))}

    def notes(self, detail: Detail) -> list[str]:
        notes: list[str] = []
        if self._problems:
            notes += self._problems.notes(detail)
        if self.themes and detail.is_bare:
            notes.append("Raise max_chars for `themes`.")
        values = self._most_values(detail)
        if values and any(len(counts) > values for counts in self._counts_by.values()):
            notes.append(f"counts_by has a group's {values} commonest values. For dates, try by=month(column).")
        if not self.view.brief:
            notes += self._notes_on_members(detail)
        return notes

    def as_text(self, answer: ClusterAnswer) -> Iterator[str]:
        return text_form.groups(answer, self.view, [group.name for group in self.groups])

    def count_rows(self) -> list[list[Cell]]:
        rows: list[list[Cell]] = [["of", "group", "name", "count"]]
        entries = [self.entry(n, WHOLE) for n in range(self.length)]
        rows += [["all", entry["group"], entry["name"], entry["size"]] for entry in entries]
        for entry in entries if self._counts_by else ():
            counts = self._counts_by[entry["group"]]
            rows += [[value, entry["group"], entry["name"], count] for value, count in sorted(counts.items())]
        return rows

    def added_columns(self, part: View) -> AddedColumns:
        offsets, entries = self.results.of(part.chunk)
        numbers: list[int] = self._numbers[entries].tolist()
        keywords = [" ".join(group.keywords) for group in self.groups]
        columns: dict[str, Sequence[Cell]] = {"group": numbers, "keywords": [keywords[number] for number in numbers]}
        if self._problems is not None:
            columns["problem"] = list(map(self._problems.name_of, offsets.tolist()))
        if self.themes:
            theme_of_group = {group: n for n, theme in enumerate(self.themes) for group in theme.groups}
            columns["theme"] = [theme_of_group[number] for number in numbers]
            columns["theme_name"] = [self.themes[theme_of_group[number]].name for number in numbers]
        columns["group_name"] = [self.groups[number].name for number in numbers]
        return AddedColumns(offsets, columns)

    def _overview(self, detail: Detail) -> Overview:
        overview = Overview()
        if self._problems:
            overview["problems"] = self._problems.shown(detail)
        if self.themes and not detail.is_bare:
            overview["themes"] = [self._theme(n, detail) for n in range(len(self.themes))]
        if self.by.items and not detail.is_bare:
            overview["totals_by"] = dict(sorted(self.by.items.most_common(self._most_values(detail))))
            overview["stands_out"] = [
                StandingOut(value=value, group=group, share=share, share_elsewhere=elsewhere)
                for value, group, share, elsewhere in self._contrasts
            ]
        return overview

    def _theme(self, n: int, detail: Detail) -> ShownTheme:
        theme = self.themes[n]
        return ShownTheme(
            theme=n,
            name=theme.name,
            size=sum(self.sizes[group] for group in theme.groups),
            keywords=theme.keywords[: detail.inner_limit(_LEAST_THEME_KEYWORDS)],
            groups=theme.groups,
        )

    def _notes_on_members(self, detail: Detail) -> list[str]:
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
        counts = self.view.corpus.counts
        if counts is not None:
            members = sorted(members, key=lambda index: -counts[index])
        first_with_text: dict[str, int] = {}
        for index in members:
            first_with_text.setdefault(self.view.text(index), index)
            if len(first_with_text) == _EXAMPLES:
                break
        return list(first_with_text.values())


def _most_members(detail: Detail) -> int | None:
    if detail.inner is not None and detail.inner <= _EXAMPLES:
        # So few would only repeat the examples.
        return 0
    return detail.inner
