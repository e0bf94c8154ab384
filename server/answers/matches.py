"""The answer of compare_texts for two lists."""

import numpy as np

from ..semantics.differences import Differ
from ..semantics.vectors import shown
from .report import Detail, Record, Report, View, spread


class Matched(Report):
    briefer = (Detail(150), Detail(80), Detail(80, highlights=5))
    paged = (Detail(80, highlights=5), Detail(24, described=False))
    summaries = (
        Detail(100, highlights=7),
        Detail(70, highlights=6),
        Detail(50, highlights=4),
        Detail(30, highlights=2),
    )
    brief_bytes = 2000

    def __init__(
        self,
        view: View,
        other: View,
        indices: np.ndarray,
        closest: np.ndarray,
        scores: np.ndarray,
        least: float | None,
        *,
        complete: bool,
    ) -> None:
        """`scores` and `least` are in ten-thousandths."""
        super().__init__(view, 0 if view.brief else len(indices), complete=complete)
        self.has_table = bool(view.corpus.files)
        self.other = other
        self._indices, self._closest, self._scores = indices, closest, scores
        self._is_matched = scores >= (-np.inf if least is None else least)
        self._best_first = np.argsort(-scores, kind="stable")
        self._differ = Differ()

    def entry(self, n: int, detail: Detail) -> Record:
        a, b = int(self._indices[n]), int(self._closest[n]) if self._is_matched[n] else None
        differs = [] if b is None else self._differ(self.corpus.texts[a], self.other.corpus.texts[b])
        return {"a": a, "b": b, "score": shown(self._scores[n]), "differs": differs}

    def body(self, page: range, detail: Detail) -> Record:
        matched = int(self._is_matched.sum())
        body: Record = {
            "matched": matched,
            "unmatched": len(self._indices) - matched,
            "score_spread": spread(self._scores),
        }
        if self.view.brief:
            return body | {
                "examples": [self._example(n, detail) for n in self._ladder(matched, detail.highlights or 1)]
            }
        body |= super().body(page, detail)
        shown_whole = body["result"][: detail.highlights]
        others = (own["b"] for own in shown_whole if own["b"] is not None)
        return (
            body
            | self.view.items((own["a"] for own in shown_whole), detail)
            | self.other.items(others, detail, "against_items")
        )

    def added_columns(self) -> dict[int, Record]:
        other, added = self.other.corpus, dict[int, Record]()
        for n in range(len(self._indices)):
            own = self.entry(n, Detail())
            place, text = ({}, None) if own["b"] is None else (other.place(own["b"]), other.texts[own["b"]])
            match = {"match_path": place.get("path"), "match_line": place.get("line"), "match_text": text}
            match |= {f"match_{name}": place[name] for name in ("page", "slide", "sheet") if name in place}
            added[own["a"]] = match | {"score": own["score"], "differs": "; ".join(own["differs"])}
        return added

    def _ladder(self, matched: int, count: int) -> list[int]:
        """Pairs at even steps of the score, from the best down, so that the caller sees where matches end."""
        scores = self._scores[self._best_first[: matched or None]]
        steps = np.searchsorted(-scores, -np.linspace(scores[0], scores[-1], count)).clip(max=len(scores) - 1)
        return self._best_first[list(dict.fromkeys(steps.tolist()))].tolist()

    def _example(self, n: int, detail: Detail) -> Record:
        own = self.entry(n, detail)
        return own | {"a": self.view.example(own["a"], detail), "b": self.other.example(int(self._closest[n]), detail)}
