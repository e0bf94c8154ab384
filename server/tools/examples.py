"""The labels of a classify call and their examples, inline or from a labelled table."""

from dataclasses import dataclass, field

from ...errors import InputError
from .. import limits
from ..context import Call
from ..index.corpora import Entry
from ..sources.document import ReadOptions
from ..sources.readers.table import FieldError, fold
from ..wording import counted, excerpt, listed

TOO_MANY_LABELS = "Classify in two steps: broad labels first, then the narrow ones of each."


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


def add_inline(call: Call, lesson: LabelSet, examples: dict[str, list[str]]) -> None:
    for label, texts in examples.items():
        if not lesson.add(label, [text for text in texts if text.strip()]):
            raise InputError(
                f"`examples` has the label {excerpt(label, 60)!r}, which is not in `labels`. "
                f"Add it there, or use one of: {listed(lesson.labels, 20)}."
            )
    if blank := sum(not text.strip() for texts in examples.values() for text in texts):
        call.notes.append(f"Skipped {counted(blank, 'blank example')}.")


async def add_table(
    call: Call, lesson: LabelSet, path: str, label_field: str, own_field: str | None, shared_field: str | None
) -> None:
    """The text is in `own_field`, else in the call's `field` if the table has it, else in the only likely one."""

    async def column(name: str | None, argument: str) -> Entry:
        return await call.files([path], lambda _: ReadOptions(name, "rows", "lines", argument, besides=label_field))

    labels = (await column(label_field, "label_field")).corpus
    if any(item.row is None for item in labels.items):
        raise InputError("`examples_path` is not a table. Give a CSV, TSV, JSON Lines or JSON file with a label field.")
    try:
        texts = (await column(own_field or shared_field, "examples_field")).corpus
    except FieldError:
        if own_field or not shared_field:
            raise
        texts = (await column(None, "examples_field")).corpus
    label_of = {(item.file, item.row): item.text for item in labels.items}
    foreign = [
        label
        for item in texts.items
        if (label := label_of.get((item.file, item.row))) and not lesson.add(label, [item.text])
    ]
    call.notes += dict.fromkeys([*texts.notes, *labels.notes])
    if foreign:
        names = listed(list(dict.fromkeys(foreign)))
        call.notes.append(f"Skipped {counted(len(foreign), 'example')} whose label is not in `labels`: {names}.")
