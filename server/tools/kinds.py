"""The kinds of argument. Each has a flat JSON schema, and reads a value or says what it takes."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from ...errors import InputError
from .. import limits
from ..wording import excerpt, well_formed


class Kind(Protocol):
    def schema(self) -> dict[str, Any]: ...
    def read(self, name: str, value: Any) -> Any: ...


def _refusal(name: str, value: Any, wanted: str) -> InputError:
    got = f"a {type(value).__name__.replace('dict', 'JSON object')}" if isinstance(value, list | dict) else None
    return InputError(f"`{name}` is {got or excerpt(json.dumps(value, default=str)[:80], 60)}. Give {wanted}.")


def _unpacked(value: Any, opening: str) -> Any:
    """Some hosts send an array or an object as a JSON string."""
    if isinstance(value, str) and value.lstrip().startswith(opening):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def check_size(what: str, texts: list[str], advice: str) -> None:
    size = sum(map(len, texts))
    if 4 * size > limits.INLINE_BYTES >= size:
        size = sum(len(text.encode("utf-8", "surrogatepass")) for text in texts)
    if size > limits.INLINE_BYTES:
        raise InputError(f"{what} is over the limit of {limits.INLINE_BYTES >> 20} MB of inline text. {advice}")


@dataclass(frozen=True)
class Text:
    most: int = limits.INLINE_BYTES

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def read(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            raise _refusal(name, value, "a string")
        if len(value) > self.most:
            limit = f"{self.most >> 20} MB" if self.most >> 20 else f"{self.most:,} characters"
            raise InputError(f"`{name}` is over the limit of {limit}. Shorten it.")
        return well_formed(value)


class FieldNames(Text):
    def read(self, name: str, value: Any) -> str:
        is_names = isinstance(value, list) and all(isinstance(part, str) for part in value)
        return super().read(name, ",".join(value) if is_names else value)


@dataclass(frozen=True)
class Texts:
    most: int = limits.INLINE_TEXTS
    advice: str = "Save the texts to a file and pass `paths`, or send them in several calls."
    one_is_a_list: bool = False

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "string"}}

    def read(self, name: str, value: Any) -> list[str]:
        value = _unpacked(value, "[")
        if isinstance(value, str) and self.one_is_a_list:
            value = [value] if value else []
        if not isinstance(value, list):
            raise _refusal(name, value, 'an array of strings, such as ["first", "second"]')
        if len(value) > self.most:
            raise InputError(f"`{name}` has {len(value):,} entries, over the limit of {self.most:,}. {self.advice}")
        if set(map(type, value)) - {str}:
            index = next(index for index, text in enumerate(value) if not isinstance(text, str))
            raise _refusal(f"{name}[{index}]", value[index], "a string for every entry")
        check_size(f"`{name}`", value, self.advice)
        return [text if text.isascii() else well_formed(text) for text in value]


@dataclass(frozen=True)
class Number:
    least: int
    most: int | None = None
    whole: bool = True
    may_be_auto: bool = False

    def schema(self) -> dict[str, Any]:
        most = {} if self.most is None else {"maximum": self.most}
        return {"type": "integer" if self.whole else "number", "minimum": self.least, **most}

    def read(self, name: str, value: Any) -> float | None:
        if self.may_be_auto and value == "auto":
            return None
        number = math.nan
        if isinstance(value, int | float | str) and not isinstance(value, bool):
            with suppress(ValueError, OverflowError):
                number = float(value)
        in_range = math.isfinite(number) and self.least <= number <= (math.inf if self.most is None else self.most)
        if not in_range or (self.whole and not number.is_integer()):
            span = f"of {self.least} or more" if self.most is None else f"from {self.least} to {self.most:,}"
            raise _refusal(name, value, f"a {'whole ' * self.whole}number {span}")
        return int(number) if self.whole else number


@dataclass(frozen=True)
class Choice:
    options: tuple[str, ...]

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.options)}

    def read(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value.strip().lower() not in self.options:
            raise _refusal(name, value, "one of " + ", ".join(self.options))
        return value.strip().lower()


class Flag:
    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}

    def read(self, name: str, value: Any) -> bool:
        if not isinstance(value, bool | str) or str(value).lower() not in ("true", "false"):
            raise _refusal(name, value, "true or false")
        return str(value).lower() == "true"


class Examples:
    def schema(self) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": Texts().schema()}

    def read(self, name: str, value: Any) -> dict[str, list[str]]:
        value = _unpacked(value, "{")
        if not isinstance(value, dict):
            raise _refusal(name, value, 'an object from label to texts, such as {"bug": ["It crashes"]}')
        texts = Texts(advice="Save the examples as a table and pass `examples_path`.", one_is_a_list=True)
        examples = {well_formed(label): texts.read(f"{name}.{label[:40]}", own) for label, own in value.items()}
        texts.read(name, [text for own in examples.values() for text in own])
        return examples
