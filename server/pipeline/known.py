"""The arguments `sample` and `known`, by which the caller judges some items."""

import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationInfo

from ...errors import InputError
from ..text.wording import excerpt, well_formed
from .argument_types import NUMBER

_SHAPE = 'Give an object from each `id` of `sample` to your verdict, such as {"kq3x7ab2c": "yes"}.'
_NAMES = 'Give one from numbers to names, such as {"0": "Lost bags"}.'
SEPARATOR = ";"
"""Between the tags of one item."""
_MOST_SAMPLED = 10_000


def _as_strings(value: Any, field: ValidationInfo) -> dict[str, str]:
    """Take what callers really send: JSON text, numbers as indices or labels, lists of tags, and null for none."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value, strict=False)
    if not isinstance(value, dict):
        raise InputError(f"`{field.field_name}` is not an object. {_SHAPE if field.field_name == 'known' else _NAMES}")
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
SampleSize = Annotated[int, Field(ge=0, le=_MOST_SAMPLED), NUMBER]


def no_such_key(key: str) -> InputError:
    return InputError(f"`known` has the key {excerpt(key, 40)!r}, which is no id or index. {_SHAPE}")
