"""What the caller of classify_texts teaches: the labels, and the texts whose labels are given."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from ...errors import InputError
from .. import limits
from ..readers.formulas import unguarded
from ..readers.tabular.names import fold
from .refusals import TOO_MANY_LABELS

SEPARATOR = ";"

# The reader gives the entries of a JSON array a line each.
_BETWEEN_TAGS = re.compile(f"[{SEPARATOR}\n]")
_JSON_STRINGS = re.compile(r'\s*\[\s*["\]]')


@dataclass(frozen=True)
class Lesson:
    """A text and its labels, by their numbers."""

    text: str
    labels: tuple[int, ...]
    item: int | None = None
    """Its index, if it is one of the items to be labelled."""


class Teaching:
    """The labels of one call, and its lessons."""

    def __init__(self, labels: list[str], *, multi_label: bool) -> None:
        self.labels = list(dict.fromkeys(labels))
        self.multi_label = multi_label
        self.lessons: list[Lesson] = []
        self._binding_labels: dict[str, set[int]] = {}
        """The labels of each example that an item with the same text is to keep."""
        self._is_closed = bool(labels)
        self._numbers = {label: number for number, label in enumerate(self.labels)}
        for number, label in enumerate(self.labels):
            self._numbers.setdefault(fold(label), number)
        self._row_of_example: dict[str, int] = {}

    def number_of(self, label: str) -> int | None:
        """A label's number, whatever its letter case. A new label is added, unless the caller listed them."""
        number = self._numbers.get(label, self._numbers.get(fold(label)))
        if number is not None or self._is_closed or not label.strip():
            return number
        if len(self.labels) == limits.LABELS:
            raise InputError(f"The examples have more labels than the limit of {limits.LABELS:,}. {TOO_MANY_LABELS}")
        self._numbers[fold(label)] = len(self.labels)
        self.labels.append(label)
        return len(self.labels) - 1

    def labels_in(self, value: str) -> list[str]:
        """The labels that one cell or one value of `known` names."""
        if not value.strip():
            return []
        if not self.multi_label or value in self._numbers:
            return [value]
        parts = _BETWEEN_TAGS.split(value)
        if _JSON_STRINGS.match(value):
            with suppress(ValueError, RecursionError):
                parts = [str(part) for part in json.loads(value)]
        return [part.strip() for part in parts if part.strip()]

    def add_example(self, text: str, labels: list[int], *, is_binding: bool = True) -> None:
        """`is_binding` says that an item with this very text keeps the labels."""
        if is_binding:
            self._binding_labels.setdefault(_as_saved(text), set()).update(labels)
        row = self._row_of_example.setdefault(text, len(self.lessons))
        if self.multi_label and row < len(self.lessons):
            # The same text under two tags is one text with both.
            self.lessons[row] = Lesson(text, (*self.lessons[row].labels, *labels))
        else:
            self.lessons.append(Lesson(text, tuple(labels)))

    def given_labels(self, texts: list[str]) -> dict[int, tuple[int, ...]]:
        """The items whose labels the caller gave, by `known` or by an example with the same text."""
        given: dict[int, tuple[int, ...]] = {}
        for index, text in enumerate(texts if self._binding_labels else ()):
            labels = self._binding_labels.get(_as_saved(text))
            # Examples that contradict each other settle nothing.
            if labels is not None and (self.multi_label or len(labels) == 1):
                given[index] = tuple(labels)
        for lesson in self.lessons:
            if lesson.item is not None:
                given[lesson.item] = lesson.labels
        return given


def _as_saved(text: str) -> str:
    """What stays the same of a text that is saved in a table and read again."""
    return " ".join(unguarded(text).split())
