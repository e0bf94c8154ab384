"""The report of classify_texts when the caller asks for items to label."""

from .. import limits
from ..wording import excerpt
from .detail import Detail
from .labels import Labelled
from .report import Report
from .table import AddedColumns
from .types.classify import ClassifyBody, SampledItem
from .view import View

_LEAST_CHARS = 600
"""A label for the first few words of a text would be a guess, so a sample is paged before it is cut further."""


class Sampled(Report):
    """The sample is the main list. The labels so far stand beside it."""

    main = "sample"
    brief_bytes = limits.ANSWER_CHARS

    def __init__(self, view: View, indices: list[int], labelled: Labelled | None, *, complete: bool) -> None:
        super().__init__(view, len(indices), complete=complete)
        self.indices = indices
        self.labelled = labelled

    def entry(self, n: int, detail: Detail) -> SampledItem:
        index = self.indices[n]
        text = self.corpus.texts[index]
        if detail.is_bare:
            text = detail.cut(text)
        elif detail.chars is not None:
            text = excerpt(text, _LEAST_CHARS)
        return SampledItem(index=index, text=text)

    def body(self, page: range, detail: Detail) -> ClassifyBody:
        body = ClassifyBody(counts={})
        if self.labelled and detail.chars is None:
            body = self.labelled.body(range(self.labelled.length), detail)
        elif self.labelled:
            body = ClassifyBody(**self.labelled.tally(detail))
        body["sample"] = [self.entry(n, detail) for n in page]
        return body

    def remarks(self, detail: Detail) -> list[str]:
        remarks = self.labelled.remarks(detail) if self.labelled else []
        if self.view.brief and any(len(self.corpus.texts[index]) > _LEAST_CHARS for index in self.indices):
            remarks.append('Texts that end in "…" are cut.')
        if self.labelled and detail.chars is not None and not self.view.brief:
            remarks.append("`result` is left out, to make room.")
        return remarks

    def added_columns(self) -> AddedColumns | None:
        if self.labelled is None:
            return None
        return self.labelled.added_columns()
