"""compare_texts."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from ...errors import InputError
from ..answers.report import Detail, NotReady, Report
from ..context import Call, OutOfTimeError
from ..index.corpus import Corpus
from ..semantics import pairs
from ..semantics.differences import differences, facts_of
from ..semantics.vectors import shown
from .arguments import Arguments, argument
from .kinds import Number, Texts
from .steps import Items, embed_items, read_corpus

DESCRIPTION = """Measure how alike texts are in meaning. Use it to find duplicate or near-duplicate tickets, issues, \
rows or files, to check whether two texts say the same, or to spot the odd one out. If the text is in files, pass \
`paths` (files, folders, globs; `field` picks a table's column) and do not read or paste it. Returns the closest \
pairs, the furthest pair, the odd one out and, for a few texts, the whole matrix of cosines. Set `duplicates_above` \
(try 0.9) for groups of repeats. Texts that differ only in a number, a date or a negation score as near copies: read \
`differs` before you merge any. Local and free: call it repeatedly."""

_MATRIX_TEXTS = 150


@dataclass(frozen=True, kw_only=True)
class CompareArguments(Arguments):
    texts: list[str] | None = argument(Texts(), "Two or more texts, if they are in no file.")
    k: int = argument(Number(1, 100_000), "How many of the closest pairs to return.", 10)
    duplicates_above: float | None = argument(
        Number(-1, 1, whole=False), "Also return groups of texts that are linked by a cosine of at least this."
    )


async def compare(call: Call, arguments: CompareArguments) -> Report:
    entry = await read_corpus(call, arguments)
    corpus = entry.corpus
    if len(corpus.items) < 2:
        hint = ", or another `split` to compare the parts of a file" if arguments.paths else ""
        raise InputError(f"There is only one text to compare. Give at least two{hint}.")
    if len(corpus.items) > 20_000 and pairs.seconds_to_compare(len(corpus.items)) > 0.8 * call.seconds:
        raise OutOfTimeError(f"Comparing every pair of {len(corpus.items):,} items", call.seconds)
    items = await embed_items(call, entry, arguments)
    if len(items.indices) < 2:
        return NotReady(call, corpus, "pairs" if arguments.duplicates_above is None else "duplicates")
    await call.note_script(corpus)
    return await call.compute(partial(Compared, call, corpus, items, arguments), len(items.indices), heavy=True)


_WITHOUT_MATRIX = (
    *(Detail(text, matrix=False) for text in (300, 150)),
    Detail(150, inner=20, matrix=False),
    Detail(80, inner=10, highlights=3, matrix=False),
)


class Compared(Report):
    briefer = (Detail(150), Detail(80), *_WITHOUT_MATRIX)
    paged = (_WITHOUT_MATRIX[-1], Detail(24, inner=3, highlights=1, matrix=False, described=False))

    def __init__(self, call: Call, corpus: Corpus, items: Items, arguments: CompareArguments) -> None:
        found = pairs.compare(items.vectors, arguments.k, arguments.duplicates_above, call.checkpoint)
        self._indices: list[int] = items.indices.tolist()
        self._closest, self._furthest = found.closest, found.furthest
        self._groups: list[list[int]] = [items.indices[group].tolist() for group in found.duplicates]
        self._odd = self._indices[pairs.odd_one_out(items.vectors)]
        self._facts = lru_cache(4096)(facts_of)
        self._details: dict[int, dict[str, Any]] = {}
        self._checkpoint = call.checkpoint
        self.main = "pairs" if arguments.duplicates_above is None else "duplicates"
        length = len(self._closest if self.main == "pairs" else self._groups)
        super().__init__(call, corpus, length, complete=items.complete)
        self._matrix = None
        if items.complete and len(self._indices) <= _MATRIX_TEXTS:
            self._matrix = [list(map(shown, row)) for row in pairs.matrix(items.vectors).tolist()]

    def entry(self, n: int, detail: Detail) -> Any:
        return self._pair_with_differs(n) if self.main == "pairs" else self._groups[n][: detail.inner]

    def body(self, page: range, detail: Detail) -> dict[str, Any]:
        body: dict[str, Any] = {"matrix": self._matrix} if self._matrix and detail.matrix else {}
        extremes = {"most_similar": self._pair(self._closest[0]), "least_similar": self._pair(self._furthest)}
        body |= {**extremes, "odd_one_out": self._odd, **super().body(page, detail)}
        pointed = [self._odd]
        if self.main == "duplicates":
            body["duplicate_details"] = [self._group_details(self._groups[n]) for n in page]
            body["pairs"] = [self._pair_with_differs(n) for n in range(len(self._closest))[: detail.highlights]]
            # Two members show what a group repeats, where there is no room for all.
            pointed += [index for group in body["duplicates"] for index in group[: 2 if detail.highlights else None]]
        pointed += [pair[side] for pair in (*body["pairs"], *extremes.values()) for side in "ab"]
        return body | self.items(pointed, detail)

    def remarks(self, detail: Detail) -> list[str]:
        remarks = [] if self._matrix and detail.matrix else ["`matrix` is left out, as it does not fit."]
        if self.main == "duplicates":
            if detail.inner and self._groups and len(self._groups[0]) > detail.inner:
                remarks.append(f"A group shows at most {detail.inner} members; duplicate_details has its size.")
            if detail.highlights and len(self._closest) > detail.highlights:
                remarks.append(f"Only {detail.highlights} `pairs` are shown; leave out duplicates_above for all.")
        return remarks

    def _pair(self, pair: pairs.Pair) -> dict[str, Any]:
        return {"a": self._indices[pair.a], "b": self._indices[pair.b], "score": shown(pair.score)}

    def _pair_with_differs(self, n: int) -> dict[str, Any]:
        pair = self._pair(self._closest[n])
        return pair | {"differs": self._differences(pair["a"], pair["b"])}

    def _group_details(self, group: list[int]) -> dict[str, Any]:
        """`differs` is for the first member that differs from the group's first: one is enough to stop a merge."""
        if group[0] not in self._details:
            differs = next(filter(None, (self._differences(group[0], other) for other in group[1:])), [])
            self._details[group[0]] = {"size": len(group), "differs": differs}
        return self._details[group[0]]

    def _differences(self, a: int, b: int) -> list[str]:
        self._checkpoint()
        first, second = self.corpus.items[a].text, self.corpus.items[b].text
        return [] if first == second else differences(self._facts(first), self._facts(second))
