"""The answer of cluster_texts."""

from collections import Counter

from .problems import Problems
from .report import Detail, Record, Report, View, cut

_EXAMPLES = 3


class Groups(Report):
    briefer = (
        Detail(300),
        Detail(100),
        Detail(40, described=False),
        Detail(150, inner=10),
        Detail(100, inner=5),
        Detail(150, inner=0),
        Detail(100, inner=0, highlights=2, counts=24),
        Detail(100, inner=0, highlights=1, counts=12),
        Detail(50, inner=0, highlights=1, keywords=4, counts=12),
        Detail(50, inner=0, highlights=1, keywords=4, counts=12, described=False),
        Detail(50, inner=0, highlights=1, keywords=2, counts=5, described=False),
    )
    paged = (Detail(50, inner=0, highlights=1, keywords=3, counts=5, described=False),)
    summaries = (
        Detail(120, highlights=3, keywords=5, counts=24),
        Detail(90, highlights=2, keywords=4, counts=24),
        Detail(90, highlights=1, keywords=4, counts=12),
        Detail(60, highlights=1, keywords=3, counts=12),
    )

    def __init__(
        self, view: View, members: list[list[int]], keywords: list[list[str]], outliers: list[int], *, complete: bool
    ) -> None:
        super().__init__(view, len(members), complete=complete)
        self._members = members
        self._keywords = keywords
        self._outliers = outliers
        self._sizes = [int(view.weights(group).sum()) for group in members]
        self._examples = [self._distinct(group) for group in members]
        self._counts_by = [Counter(view.by[index] for index in sorted(group)) for group in members] if view.by else []
        self._problems = Problems(view)
        self.brief_bytes = 3000 if self._problems else 3800 if view.by else 2450

    def entry(self, n: int, detail: Detail) -> Record:
        entry: Record = {"group": n, "size": self._sizes[n], "keywords": self._keywords[n][: detail.keywords]}
        examples = self._examples[n][: detail.highlights]
        if self.view.brief:
            entry["examples"] = [self.view.example(index, detail) for index in examples]
        else:
            indices = sorted(self._members[n][: detail.inner])
            entry |= {
                "examples": examples,
                "indices": indices,
                "texts": [cut(self.corpus.texts[index], detail) for index in indices],
            }
            entry |= {"places": list(map(self.corpus.address, indices))} if indices and self.corpus.files else {}
        return entry | (
            {"counts_by": dict(sorted(self._counts_by[n].most_common(detail.counts)))} if self._counts_by else {}
        )

    def body(self, page: range, detail: Detail) -> Record:
        body = (self._problems.body(detail) if not page.start else {}) | super().body(page, detail)
        if self.view.brief:
            return body
        body["outliers"] = self._outliers[: detail.highlights]
        pointed = [index for group in body["result"] for index in group["examples"]]
        return body | self.view.items([*pointed, *body["outliers"]], detail)

    def remarks(self, detail: Detail) -> list[str]:
        remarks = self._problems.remarks(detail)
        if detail.counts and any(len(counts) > detail.counts for counts in self._counts_by):
            remarks.append(
                f"counts_by has a group's {detail.counts} commonest values. For dates, try by=month(column)."
            )
        if detail.inner is not None and max(map(len, self._members)) > detail.inner:
            left = f"hold a group's {detail.inner} most typical" if detail.inner else "are left empty"
            remarks.append(
                f"`indices` and `texts` {left}." + " Raise max_chars for example texts." * (not detail.described)
            )
        return remarks

    def added_columns(self) -> dict[int, Record]:
        groups = ({"group": n, "keywords": " ".join(keywords)} for n, keywords in enumerate(self._keywords))
        pairs = zip(groups, self._members, strict=True)
        return {index: added | self._problems.columns(index) for added, members in pairs for index in members}

    def _distinct(self, group: list[int]) -> list[int]:
        """The most typical members, without repeating a text. Of templates, the commonest."""
        if (counts := self.corpus.counts) is not None:
            group = sorted(group, key=lambda index: -counts[index])
        first_with: dict[str, int] = {}
        for index in group:
            first_with.setdefault(self.corpus.texts[index], index)
            if len(first_with) == _EXAMPLES:
                break
        return list(first_with.values())
