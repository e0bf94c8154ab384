"""The kinds of argument, as pydantic types that take what hosts and models really send."""

import json
import os
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Strict

from ..wording import well_formed


def _unpacked(value: Any, opening: str) -> Any:
    """Some hosts send an array or an object as a JSON string."""
    if isinstance(value, str) and value.lstrip().startswith(opening):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def _text(value: Any) -> Any:
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    return well_formed(value) if isinstance(value, str) else value


def _texts(value: Any) -> Any:
    value = _unpacked(value, "[")
    if isinstance(value, str | bytes | dict) or not hasattr(value, "__iter__"):
        return value
    texts = list(value)
    with suppress(TypeError, UnicodeError):
        # Nearly always they are all strings, and well formed.
        "".join(texts).encode()
        return texts
    return list(map(_text, texts))


def _one_or_more(value: Any) -> Any:
    value = _texts(_text(value))
    return [value] * bool(value) if isinstance(value, str) else value


def _joined(value: Any) -> Any:
    is_names = isinstance(value, list | tuple) and all(isinstance(part, str) for part in value)
    return _text(",".join(value) if is_names else value)


def _examples(value: Any) -> Any:
    value = _unpacked(value, "{")
    return {_text(label): _one_or_more(own) for label, own in value.items()} if isinstance(value, dict) else value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError
    return float(value) if isinstance(value, str) else value


def _flag(value: Any) -> Any:
    return {"true": True, "false": False}.get(value.lower(), value) if isinstance(value, str) else value


Text = Annotated[str, Strict(), BeforeValidator(_text)]
Texts = Annotated[list[str], BeforeValidator(_texts)]
Names = Annotated[list[str], BeforeValidator(_one_or_more)]
Fields = Annotated[str, BeforeValidator(_joined)]
Examples = Annotated[dict[str, list[str]], BeforeValidator(_examples)]
Flag = Annotated[bool, Strict(), BeforeValidator(_flag)]
NUMBER = BeforeValidator(_number)
CHOICE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
