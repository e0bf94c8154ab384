"""The argument `known` of classify_texts: the labels that the caller gave some of the items."""

import json
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from ...errors import InputError
from ..corpora.corpus import Corpus
from ..wording import excerpt, well_formed
from .examples import not_in_labels
from .teaching import SEPARATOR, Lesson, Teaching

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


def known_by_index(known: dict[str, str], corpus: Corpus) -> dict[int, str]:
    """The same, in the order of the items, so that the order in which they were sent changes nothing."""
    by_index: dict[int, str] = {}
    for key, value in known.items():
        if not key.strip().isdecimal() or len(key) > _LONGEST_INDEX:
            raise InputError(f"`known` has the key {excerpt(key, 40)!r}, which is no index. {_SHAPE}")
        if int(key) >= len(corpus):
            raise InputError(
                f"`known` has the index {int(key)}, but the items are numbered from 0 to {len(corpus) - 1}. "
                "Use the indices of `sample`, with the same `paths`, `field` and `where`."
            )
        by_index[int(key)] = value
    return dict(sorted(by_index.items()))


def known_indices(known: dict[int, str]) -> np.ndarray:
    return np.array(list(known), np.intp)


def add_known(teaching: Teaching, known: dict[int, str], corpus: Corpus) -> None:
    for index, value in known.items():
        numbers = [_number_of(teaching, label) for label in teaching.labels_in(value)]
        teaching.lessons.append(Lesson(corpus.for_model(index), tuple(numbers), index))


def _number_of(teaching: Teaching, label: str) -> int:
    if SEPARATOR in label and not teaching.multi_label and label not in teaching.labels:
        raise InputError(
            f"`known` gives an item several labels: {excerpt(label, 60)!r}. Set `multi_label`, or give one."
        )
    number = teaching.number_of(label)
    if number is None:
        raise not_in_labels("known", label, teaching)
    return number
