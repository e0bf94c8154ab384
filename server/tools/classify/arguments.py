"""What classify_texts takes."""

from ....errors import InputError
from ... import limits
from ...pipeline.argument_types import Examples, Flag, Text, Texts
from ...pipeline.arguments import Cosine, HtmlArguments, argument
from ...pipeline.known import Known, SampleSize

_DESCRIPTION = """\
Give each text the best of your `labels`, or `find` all on one subject. Use it to triage, tag or count tickets, \
feedback, rows or files. Pass `paths` and do not read or paste files; for a table set brief=true. That gives counts \
and `table`, a CSV file with every row's label. Names alone are unchecked. Before you quote a count, call with \
sample=100 (40 with `find`), label those rows yourself, and call again with `known`, from each row's `id` to its \
label: counts are then estimates of the truth, with ranges. A label "other" takes the rest."""


class ClassifyArguments(HtmlArguments):
    command = "classify"
    description = _DESCRIPTION

    texts: Texts | None = argument("Texts to label, if they are in no file.", max_length=limits.INLINE_TEXTS)
    labels: Texts | None = argument("Names or descriptions.", max_length=limits.LABELS)
    examples: Examples | None = argument('Such as {"bug": ["It crashes"]}.')
    examples_path: Text | None = argument("A table of labelled examples.", max_length=4096)
    label_field: Text | None = argument("Its label column.", max_length=2000)
    examples_field: Text | None = argument("Its text column, if not `field`.", max_length=2000)
    find: Text | None = argument("A subject, in place of `labels`.", max_length=2000)
    sample: SampleSize = argument("How many rows to draw for you to label.", 0)
    known: Known | None = argument("From `id` to label. With `find`, yes or no.")
    multi_label: Flag = argument('Any number of tags, as in "bug;urgent".', False)
    adapt: Flag = argument("Let many texts refine what the labels mean.", True)
    min_score: Cosine | None = argument("Below this, a text gets no label.")
    by: Text | None = argument("Count by a column, by a,b or by month(column), week or day.", max_length=2000)

    @property
    def has_labels(self) -> bool:
        return bool(self.find or self.labels or self.examples or self.examples_path or self.known)

    def check(self) -> None:
        super().check()
        if not self.has_labels and not self.sample:
            raise InputError("`labels` is empty or missing. Give the labels to choose from, or use `find`.")
        if self.find is not None:
            self._check_find()
        for index, label in enumerate(self.labels or []):
            if not label.strip():
                raise InputError(f"`labels[{index}]` is blank. Give a name or a description for every label.")
        if bool(self.examples_path) != bool(self.label_field):
            raise InputError("`examples_path` and `label_field` go together. Give the table and its label column.")
        for name, count in (("examples", len(self._example_texts())), ("known", len(self.known or {}))):
            if count > limits.INLINE_TEXTS:
                raise InputError(
                    f"`{name}` is over the limit of {limits.INLINE_TEXTS:,}. "
                    "Save them as a table and pass `examples_path`."
                )

    def _check_find(self) -> None:
        if not (self.find or "").strip():
            raise InputError("`find` is blank. Give the subject in plain words, such as lost luggage.")
        for name in ("labels", "multi_label", "min_score"):
            if getattr(self, name) not in (None, [], False):
                raise InputError(f"`find` does not go with `{name}`. Leave one of them out.")

    def other_texts(self) -> list[str]:
        known = self.known or {}
        return [*(self.labels or []), *self._example_texts(), *known.values()]

    def _example_texts(self) -> list[str]:
        examples = self.examples or {}
        return [text for texts in examples.values() for text in texts]
