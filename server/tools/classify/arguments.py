"""What classify_texts takes."""

import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ....errors import InputError
from ... import limits
from ...pipeline.argument_types import NUMBER, Examples, Flag, Text, Texts
from ...pipeline.arguments import Cosine, HtmlArguments, argument
from ...text.wording import excerpt, well_formed

_DESCRIPTION = """\
Give each text the best of your labels. Use it to triage, route, tag or count tickets, feedback, rows or files. Pass \
`paths` and do not read or paste files; for a table set brief=true. That gives counts, `misfits` that suit no label, \
and `table`, a CSV file with every row's label. Names alone sort by subject, unchecked; tone or urgency needs \
examples. Before you quote counts, call with sample=100, label those rows yourself, and call again with them in \
`known`: they teach the rest, and give `accuracy`. Every text gets a label unless you set min_score."""

_MOST_SAMPLED = 10_000
SEPARATOR = ";"
"""Between the tags of one item."""
_SHAPE = 'Give an object from index to label, such as {"17": "negative"}.'
_LONGEST_INDEX = 18


def _as_strings(value: Any) -> dict[str, str]:
    """Take what callers really send: JSON text, numbers as indices or labels, lists of tags, and null for none."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value, strict=False)
    if not isinstance(value, dict):
        raise InputError(f"`known` is not an object. {_SHAPE}")
    return {well_formed(str(index)): well_formed(_label_value(label)) for index, label in value.items()}


def _label_value(label: Any) -> str:
    if label is None:
        return ""
    if isinstance(label, list | tuple):
        return SEPARATOR.join(map(str, label))
    if isinstance(label, dict):
        raise InputError(f"`known` has an object in place of a label. {_SHAPE}")
    if isinstance(label, bool):
        return json.dumps(label)
    return str(label)


Known = Annotated[dict[str, str], BeforeValidator(_as_strings)]


class ClassifyArguments(HtmlArguments):
    command = "classify"
    description = _DESCRIPTION

    texts: Texts | None = argument("Texts to label, if they are in no file.", max_length=limits.INLINE_TEXTS)
    labels: Texts | None = argument("Names or descriptions.", max_length=limits.LABELS)
    examples: Examples | None = argument('Such as {"bug": ["It crashes"]}.')
    examples_path: Text | None = argument("A table of labelled examples.", max_length=4096)
    label_field: Text | None = argument("Its label column.", max_length=2000)
    examples_field: Text | None = argument("Its text column, if not `field`.", max_length=2000)
    sample: Annotated[int, Field(ge=0, le=_MOST_SAMPLED), NUMBER] = argument("Random rows for you to label.", 0)
    known: Known | None = argument('Labels by index: {"17": "bug"}.')
    multi_label: Flag = argument('Any number of tags, as in "bug;urgent".', False)
    adapt: Flag = argument("Let many texts refine what the labels mean.", True)
    min_score: Cosine | None = argument("Below this, a text gets no label.")
    by: Text | None = argument("A column to count the labels by, or month(column).", max_length=2000)

    @property
    def has_labels(self) -> bool:
        return bool(self.labels or self.examples or self.examples_path or self.known)

    def check(self) -> None:
        super().check()
        if not self.has_labels and not self.sample:
            raise InputError("`labels` is empty or missing. Give the labels to choose from, such as bug and praise.")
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

    def other_texts(self) -> list[str]:
        known = self.known or {}
        return [*(self.labels or []), *self._example_texts(), *known.values()]

    def _example_texts(self) -> list[str]:
        examples = self.examples or {}
        return [text for texts in examples.values() for text in texts]


def known_by_index(known: dict[str, str], count: int) -> dict[int, str]:
    """`known`, in the order of the items, so that the order in which they were sent changes nothing."""
    by_index: dict[int, str] = {}
    for key, value in known.items():
        if not key.strip().isdecimal() or len(key) > _LONGEST_INDEX:
            raise InputError(f"`known` has the key {excerpt(key, 40)!r}, which is no index. {_SHAPE}")
        if int(key) >= count:
            raise InputError(
                f"`known` has the index {int(key)}, but the items are numbered from 0 to {count - 1}. "
                "Use the indices of `sample`, with the same `paths`, `field` and `where`."
            )
        by_index[int(key)] = value
    return dict(sorted(by_index.items()))
