"""The labels of a classify call and their examples, inline or from a labelled table."""

from dataclasses import dataclass, field

from ...errors import InputError
from .. import limits
from ..readers.content import ReadOptions
from ..readers.tabular.names import fold
from ..wording import counted, excerpt, listed
from .call import ToolCall
from .opening import open_second, read_paths
from .refusals import TOO_MANY_LABELS


@dataclass
class LabelSet:
    """What the caller teaches: the labels, and for each example its text and its label's place."""

    labels: list[str]
    is_closed: bool
    """Whether the caller listed the labels, so that examples cannot add to them."""
    texts: list[str] = field(default_factory=list[str])
    owners: list[int] = field(default_factory=list[int])

    def __post_init__(self) -> None:
        self._places = {fold(label): n for n, label in reversed(list(enumerate(self.labels)))}
        self._places |= {label: n for n, label in enumerate(self.labels)}

    def add(self, label: str, texts: list[str]) -> bool:
        """False if the label is not one of the caller's. Letter case and spacing do not make another label."""
        place = self._places.get(label, self._places.get(fold(label)))
        if place is None and not self.is_closed and label.strip():
            place = self._places[fold(label)] = len(self.labels)
            self.labels.append(label)
            if len(self.labels) > limits.LABELS:
                raise InputError(
                    f"The examples have more labels than the limit of {limits.LABELS:,}. {TOO_MANY_LABELS}"
                )
        if place is not None:
            self.texts += texts
            self.owners += [place] * len(texts)
        return place is not None


def add_inline(call: ToolCall, label_set: LabelSet, examples: dict[str, list[str]]) -> None:
    for label, texts in examples.items():
        if not label_set.add(label, [text for text in texts if text.strip()]):
            raise InputError(
                f"`examples` has the label {excerpt(label, 60)!r}, which is not in `labels`. "
                f"Add it there, or use one of: {listed(label_set.labels, 20)}."
            )
    if blank := sum(not text.strip() for texts in examples.values() for text in texts):
        call.notes.append(f"Skipped {counted(blank, 'blank example')}.")


async def add_table(
    call: ToolCall,
    label_set: LabelSet,
    path: str,
    label_field: str,
    own_field: str | None,
    shared_field: str | None,
) -> None:
    options = ReadOptions(own_field, "rows", argument="examples_field", besides=label_field)
    labels = await read_paths(
        call, [path], "examples_path", options._replace(field=label_field, argument="label_field")
    )
    if not all(document.is_table for document in labels.documents if document.texts):
        raise InputError("`examples_path` is not a table. Give a CSV, JSON or Excel file with a label field.")
    texts = await open_second(call, [path], "examples_path", options, shared_field)

    def add() -> list[str]:
        label_of = {(labels.file(n), labels.record(n)): label for n, label in enumerate(labels.texts)}
        taught = ((label_of.get((texts.file(n), texts.record(n))), text) for n, text in enumerate(texts.texts))
        return [label for label, text in taught if label and not label_set.add(label, [text])]

    foreign = await call.in_thread(add)
    call.notes += dict.fromkeys([*texts.notes, *labels.notes])
    if foreign:
        names = listed(list(dict.fromkeys(foreign)))
        call.notes.append(f"Skipped {counted(len(foreign), 'example')} whose label is not in `labels`: {names}.")
