"""What is new in a log, what is gone, and what comes far more or less often."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ....answers.detail import Detail
from ....answers.report import Report
from ....answers.table import csv_lines
from ....answers.text_form import counts_line, page_of, side_by_side
from ....answers.view import View
from ....items.corpus import Corpus
from ....readers.logs.levels import severity
from ....readers.logs.templates import as_in_one_log
from ....text.terminal import printable
from ..answer import CompareAnswer, ShownChange, TwoListsBody
from .listing import ChangeKind

_LEAST_FACTOR = 2
_LEAST_DEVIATIONS = 3.5
_LEAST_USUAL_KINDS = 3
_ORDER = ("added", "changed", "removed")
_SHOWN = Detail(chars=200)


class _Kind(NamedTuple):
    """A kind of event, with its first item and its count in each log."""

    change: ChangeKind
    template: str
    new: int | None
    old: int | None
    lines: int
    lines_before: int


class ChangedLog(Report):
    """The gravest first, and then the new ones. Making it blocks."""

    brief_bytes = 4000
    has_table = True

    def __init__(self, view: View, old_view: View) -> None:
        templates = [_templates_of(own.corpus) for own in (view, old_view)]
        common = as_in_one_log([*templates[0], *templates[1]])
        (new, new_items), (old, old_items) = (
            _counted(own.corpus, [common[one] for one in of_log])
            for own, of_log in zip((view, old_view), templates, strict=True)
        )
        self.growth = _usual_growth(new, old)
        kinds: list[_Kind] = []
        for template in {**new, **old}:
            change = _change(new[template], old[template], self.growth)
            if change:
                kinds.append(
                    _Kind(
                        change, template, new_items.get(template), old_items.get(template), new[template], old[template]
                    )
                )
        kinds.sort(
            key=lambda kind: (
                kind.change == "removed",
                -severity(kind.template),
                _ORDER.index(kind.change),
                -abs(kind.lines - kind.lines_before),
            )
        )
        super().__init__(view, len(kinds), complete=True)
        self.files = [*view.source.files, *old_view.source.files]
        self._old_view = old_view
        self._kinds = kinds
        self._same = len(new.keys() | old.keys()) - len(kinds)
        self._counts: dict[str, int] = {change: sum(kind.change == change for kind in kinds) for change in _ORDER}

    def entry(self, n: int, detail: Detail) -> ShownChange:
        kind = self._kinds[n]
        entry = ShownChange(
            change=kind.change, a=kind.new, b=kind.old, differs=[], count=kind.lines, count_before=kind.lines_before
        )
        if self.view.brief and kind.new is not None:
            entry["a"] = self.view.example(kind.new, detail)
        elif self.view.brief and kind.old is not None:
            entry["b"] = self._old_view.example(kind.old, detail)
        return entry

    def body(self, page: range, detail: Detail) -> TwoListsBody:
        body = TwoListsBody(same=self._same, counts=self._counts, result=[self.entry(n, detail) for n in page])
        kinds = [] if self.view.brief else self._kinds[page.start : page.stop]
        if kinds:
            body["items"] = self.view.describe([kind.new for kind in kinds if kind.new is not None], detail)
            gone = [kind.old for kind in kinds if kind.new is None and kind.old is not None]
            body["against_items"] = self._old_view.describe(gone, detail)
        return body

    def notes(self, detail: Detail) -> list[str]:
        return [
            f"Most kinds come {self.growth:.2g} times as often now; `changed` is twice or half that, beyond chance."
        ]

    def as_text(self, answer: CompareAnswer) -> Iterator[str]:
        for kind in self._kinds[page_of(answer, self.length)]:
            address = self._address(kind)
            yield side_by_side(
                kind.change,
                f"{kind.lines_before:,} → {kind.lines:,}",
                printable(address),
                printable(_SHOWN.cut(kind.template)),
            )
        yield counts_line({**self._counts, "same": self._same})

    def table(self, notes: list[str]) -> Iterator[str]:
        rows = [
            {
                "change": kind.change,
                "template": kind.template,
                "count": kind.lines,
                "count_before": kind.lines_before,
                "place": self._address(kind),
            }
            for kind in self._kinds
        ]
        return csv_lines(rows) if rows else iter(["change,template\r\n"])

    def _address(self, kind: _Kind) -> str:
        return self._old_view.address(kind.old or 0) if kind.new is None else self.view.address(kind.new)


def _templates_of(corpus: Corpus) -> list[str]:
    return [corpus.place(index)["template"] for index in range(len(corpus))]


def _counted(corpus: Corpus, templates: list[str]) -> tuple[Counter[str], dict[str, int]]:
    """Each template's lines, and its first item."""
    counts = Counter[str]()
    first_items: dict[str, int] = {}
    for index, template in enumerate(templates):
        counts[template] += corpus.place(index)["count"]
        first_items.setdefault(template, index)
    return counts, first_items


def _usual_growth(new: Counter[str], old: Counter[str]) -> float:
    """By the median kind, so that one that floods the log does not make all others seem rarer."""
    factors = [count / old[template] for template, count in new.items() if template in old]
    if len(factors) < _LEAST_USUAL_KINDS:
        return min(factors, key=lambda factor: abs(math.log(factor)), default=1)
    return statistics.median(factors)


def _change(lines: int, lines_before: int, growth: float) -> ChangeKind | None:
    if not lines or not lines_before:
        return "added" if lines else "removed"
    factor = lines / lines_before / growth
    share = growth / (1 + growth)
    both = lines + lines_before
    deviations = abs(lines - share * both) / math.sqrt(both * share * (1 - share))
    return "changed" if max(factor, 1 / factor) >= _LEAST_FACTOR and deviations >= _LEAST_DEVIATIONS else None
