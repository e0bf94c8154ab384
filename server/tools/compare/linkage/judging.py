"""The answer that hands the caller some pairs to judge."""

from collections.abc import Iterator
from typing import NamedTuple

from .... import limits
from ....answers.detail import Detail
from ....answers.report import Report
from ....answers.table import csv_lines
from ....answers.text_form import INDENT
from ....answers.view import View
from ....text.terminal import printable
from ....text.wording import excerpt
from ..answer import CompareAnswer, SampledPair, TwoListsBody
from .records import Records
from .verdicts import Decisions, pair_id

HOW_TO_JUDGE = "Judge the `sample` yourself, and make the same call with `known`, from `id` to same or different."
_LEAST_CHARS = 300


class ToJudge(NamedTuple):
    id: str
    first: str
    second: str


class SampledPairs(Report):
    """The sample is the main list."""

    main = "sample"
    brief_bytes = limits.ANSWER_CHARS

    def __init__(self, view: View, pairs: list[ToJudge], *, complete: bool) -> None:
        super().__init__(view, len(pairs), complete=complete)
        self._pairs = pairs

    def entry(self, n: int, detail: Detail) -> SampledPair:
        key, first, second = self._pairs[n]
        if detail.chars is not None:
            first, second = (
                detail.cut(text) if detail.is_bare else excerpt(text, _LEAST_CHARS) for text in (first, second)
            )
        return SampledPair(id=key, a=first, b=second)

    def body(self, page: range, detail: Detail) -> TwoListsBody:
        return TwoListsBody(sample=[self.entry(n, detail) for n in page])

    def as_text(self, answer: CompareAnswer) -> Iterator[str]:
        for pair in answer.get("sample", []):
            yield pair["id"]
            yield INDENT + printable(pair["a"])
            yield INDENT + printable(pair["b"])

    def as_csv(self, answer: CompareAnswer, notes: list[str]) -> Iterator[str]:
        return csv_lines(
            [{"id": pair["id"], "a": pair["a"], "b": pair["b"], "verdict": ""} for pair in answer.get("sample", [])]
        )


def to_judge(decisions: Decisions, size: int, first: Records, second: Records) -> list[ToJudge]:
    pairs: list[ToJudge] = []
    for position in decisions.to_judge(size).tolist():
        one = first.rows[first.number_at[decisions.first[position]]]
        other = second.rows[second.number_at[decisions.second[position]]]
        pairs.append(ToJudge(pair_id(one, other), " | ".join(one), " | ".join(other)))
    return pairs
