"""The errors and warnings among a log's templates. They are rare, so no summary by size would show them."""

from ..sources.passages.logs import severity
from .report import Detail, Record, View


class Problems:
    def __init__(self, view: View) -> None:
        corpus = view.corpus
        ranks = [] if corpus.counts is None else [severity(corpus.place(n)["template"]) for n in range(len(corpus))]
        self._view = view
        self._indices = sorted(
            (n for n, rank in enumerate(ranks) if rank), key=lambda n: (-ranks[n], -view.weights([n])[0])
        )

    def __len__(self) -> int:
        return len(self._indices)

    def body(self, detail: Detail) -> Record:
        shown = self._indices[: self._most(detail)]
        longer = Detail(detail.text and max(detail.text, 110))
        return {"problems": [self._view.example(index, longer) for index in shown]} if shown else {}

    def remarks(self, detail: Detail) -> list[str]:
        most = self._most(detail)
        return [f"`problems` has {most} of {len(self):,} kinds; the table has all."] if len(self) > most else []

    def _most(self, detail: Detail) -> int:
        return len(self) if detail.text is None else 12 if detail.described else 2
