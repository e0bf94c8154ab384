"""The errors and warnings among a log's templates. They are rare, so no summary by size would show them."""

import math

from ..readers.logs.levels import severity
from .paging import size_of
from .report import Detail, Record, View

_BYTES = 2000
"""Two thirds of a brief answer: they matter more than the groups."""


class Problems:
    def __init__(self, view: View) -> None:
        corpus = view.corpus
        ranks = [] if corpus.counts is None else [severity(corpus.place(n)["template"]) for n in range(len(corpus))]
        self._view, self._ranks = view, ranks
        self._indices = sorted(
            (n for n, rank in enumerate(ranks) if rank), key=lambda n: (-ranks[n], -view.weights([n])[0])
        )

    def __len__(self) -> int:
        return len(self._indices)

    def body(self, detail: Detail) -> Record:
        return {"problems": shown} if (shown := self._shown(detail)) else {}

    def remarks(self, detail: Detail) -> list[str]:
        most = len(self._shown(detail))
        return [f"`problems` has {most} of {len(self):,} kinds; the table marks all."] if len(self) > most else []

    def columns(self, index: int) -> Record:
        return {"problem": ("", "warning", "error")[self._ranks[index]]} if self._ranks else {}

    def _shown(self, detail: Detail) -> list[Record]:
        longer, shown = Detail(detail.text and max(detail.text, 100)), list[Record]()
        room = math.inf if detail.text is None else _BYTES if detail.described else _BYTES // 6
        for index in self._indices:
            entry = self._view.example(index, longer)
            room -= size_of(entry)
            if room < 0 and shown:
                break
            shown.append(entry)
        return shown
