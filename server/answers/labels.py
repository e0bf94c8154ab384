"""The answer of classify_texts."""

from collections import Counter, defaultdict

import numpy as np

from ..semantics.labels import Verdicts
from ..semantics.vectors import shown, top
from .report import Detail, Record, Report, View, cut, spread

_HIGHLIGHTS = 10
_NO_LABEL = "(none)"


class Labelled(Report):
    paged = (
        Detail(80),
        Detail(60, highlights=3),
        Detail(60, highlights=3, counts=100),
        Detail(24, highlights=1, counts=20, described=False),
        Detail(24, highlights=1, counts=3, described=False),
    )
    summaries = (
        Detail(100, highlights=10, inner=3, counts=100),
        Detail(70, highlights=6, inner=2, counts=100),
        Detail(60, highlights=4, inner=0, counts=100),
        Detail(50, highlights=3, inner=0, counts=24),
    )
    brief_bytes = 4000

    def __init__(
        self,
        view: View,
        indices: np.ndarray,
        names: list[str],
        verdicts: Verdicts,
        is_matched: np.ndarray | None,
        *,
        complete: bool,
    ) -> None:
        """`is_matched` says which items reach `min_score`, if there is one."""
        super().__init__(view, 0 if view.brief else len(indices), complete=complete)
        self._indices: list[int] = indices.tolist()
        self._names = names
        self._verdicts = verdicts
        self._is_matched = np.ones(len(indices), bool) if is_matched is None else is_matched
        weights = view.weights(indices)
        sizes = np.bincount(verdicts.best, weights * self._is_matched, len(names))
        self._counts = [(names[label], int(sizes[label])) for label in top(sizes, len(names))]
        self._unmatched = {} if is_matched is None else {"unmatched": int(weights[~is_matched].sum())}
        most = min(_HIGHLIGHTS, -(-len(indices) // 5))
        self._uncertain: list[int] = top(-verdicts.margin, most).tolist() if len(names) > 1 else []
        self._misfits: list[int] = top(-verdicts.score, most).tolist()
        self._spread = spread(verdicts.score)
        self._counts_by: dict[str, Counter[str]] = defaultdict(Counter)
        for n, index in enumerate(self._indices if view.by else ()):
            self._counts_by[view.by[index] if view.by else ""][self._label(n) or _NO_LABEL] += 1

    def entry(self, n: int, detail: Detail) -> Record:
        index = self._indices[n]
        return {
            "index": index,
            "text": cut(self.corpus.texts[index], detail),
            **self._verdict(n),
            **self.view.place(index, detail),
        }

    def body(self, page: range, detail: Detail) -> Record:
        body: Record = {"counts": dict(self._counts[: detail.counts]), **self._unmatched}
        if self._counts_by:
            commonest = sorted(self._counts_by, key=lambda value: -self._counts_by[value].total())[: detail.counts]
            body["counts_by"] = {value: dict(self._counts_by[value].most_common()) for value in sorted(commonest)}
        misfits, unsure = self._misfits[: detail.highlights], self._uncertain[: detail.highlights]
        if self.view.brief:
            body["misfits"] = [self._example(n, detail, "score") for n in misfits]
            body["uncertain"] = [self._example(n, detail, "label", "runner_up") for n in unsure[: detail.inner]]
            return body | {"score_spread": self._spread}
        body["uncertain"] = [self._indices[n] for n in unsure]
        pointed = list(dict.fromkeys([*unsure, *misfits]))
        body |= self.view.items((self._indices[n] for n in pointed), detail)
        for item, n in zip(body.get("items", []), pointed, strict=False):
            item |= self._verdict(n)
        body["misfits"] = [self._indices[n] for n in misfits]
        return body | ({"score_spread": self._spread} if detail.described else {}) | super().body(page, detail)

    def remarks(self, detail: Detail) -> list[str]:
        most = detail.counts or len(self._counts) + len(self._counts_by)
        remarks = [f"`counts` has only the {most} largest of {len(self._counts):,} labels."] * (
            len(self._counts) > most
        )
        if len(self._counts_by) > most:
            remarks.append(
                f"counts_by has the {most} commonest of {len(self._counts_by):,} values. "
                "For dates, try by=month(column)."
            )
        return remarks

    def added_columns(self) -> dict[int, Record]:
        return {index: self._verdict(n) for n, index in enumerate(self._indices)}

    def _example(self, n: int, detail: Detail, *fields: str) -> Record:
        verdict = self._verdict(n)
        return self.view.example(self._indices[n], detail) | {name: verdict[name] for name in fields}

    def _label(self, n: int) -> str | None:
        return self._names[self._verdicts.best[n]] if self._is_matched[n] else None

    def _verdict(self, n: int) -> Record:
        _, score, runner_up, margin = (column[n] for column in self._verdicts)
        second = self._names[runner_up] if len(self._names) > 1 else None
        return {"label": self._label(n), "score": shown(score), "runner_up": second, "margin": shown(margin)}
