"""The types of arguments. They take what hosts and models really send."""

import csv
import io
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Strict

from ..text.wording import well_formed

_TRUTHS = {"true": True, "false": False}


def unpacked(value: Any, opening: str) -> Any:
    """An array or an object that a host sent as a JSON string. Any other value stays as it is."""
    if isinstance(value, str) and value.lstrip().startswith(opening):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def _text(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str):
        return well_formed(value)
    return value


def _texts(value: Any) -> Any:
    value = unpacked(value, "[")
    if isinstance(value, str | bytes | dict) or not isinstance(value, Iterable):
        return value
    texts = list(value)
    with suppress(TypeError, UnicodeError):
        # Nearly always they are all strings, and well formed.
        "".join(texts).encode()
        return texts
    return [_text(text) for text in texts]


def _one_or_more(value: Any) -> Any:
    value = _texts(_text(value))
    if not isinstance(value, str):
        return value
    return [value] if value else []


def _fields(value: Any) -> Any:
    """Several names become one line of CSV, so that a name may hold a comma."""
    is_names = isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)
    if not is_names:
        return _text(value)
    if len(value) <= 1:
        return _text("".join(value))
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(value)
    return _text(line.getvalue())


def _examples(value: Any) -> Any:
    value = unpacked(value, "{")
    if not isinstance(value, dict):
        return value
    return {_text(label): _one_or_more(texts) for label, texts in value.items()}


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError
    if isinstance(value, str):
        return float(value)
    return value


def _flag(value: Any) -> Any:
    if isinstance(value, str):
        return _TRUTHS.get(value.lower(), value)
    return value


def _choice(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip().lower()
    return value


Text = Annotated[str, Strict(), BeforeValidator(_text)]
Texts = Annotated[list[str], BeforeValidator(_texts)]
Names = Annotated[list[str], BeforeValidator(_one_or_more)]
Fields = Annotated[str, BeforeValidator(_fields)]
Examples = Annotated[dict[str, list[str]], BeforeValidator(_examples)]
Flag = Annotated[bool, Strict(), BeforeValidator(_flag)]
NUMBER = BeforeValidator(_number)
CHOICE = BeforeValidator(_choice)
