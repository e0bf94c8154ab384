"""The JSON bodies of the /v1 routes: reading one, and turning a failed call into a refusal."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ...errors import InputError, SemanticsError
from .. import limits
from .paths import without_paths
from .responses import RefusalError

Body = TypeVar("Body", bound=BaseModel)

Advice = Mapping[str | None, str]
"""What to do about a bad value of each field. None stands for the whole body."""


def read_body(shape: type[Body], content: bytes, advice: Advice) -> Body:
    try:
        return shape.model_validate_json(content)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
    if not problem["loc"]:
        raise invalid(None, f"The body: {problem['msg']}. {advice[None]}")
    field, *inner = map(str, problem["loc"])
    place = field + "".join(f"[{part}]" for part in inner)
    raise invalid(field, f"{place}: {problem['msg']}. {advice[field]}")


def checked_size(field: str, texts: Iterable[str]) -> int:
    """The texts' size in bytes, if it is within the limit."""
    size = sum(len(text.encode()) for text in texts)
    if size > limits.INLINE_BYTES:
        raise invalid(field, f"`{field}` is over the limit of {limits.INLINE_BYTES >> 20} MB. Send less at a time.")
    return size


def invalid(field: str | None, message: str) -> RefusalError:
    return RefusalError(400, "invalid_value", message, field)


@contextmanager
def failures_as_refusals(field: str | None) -> Iterator[None]:
    """Turn a call's failure into a refusal. `field` is the one at fault if the input is bad, where that is known."""
    try:
        yield
    except InputError as error:
        raise invalid(field, str(error)) from error
    except SemanticsError as error:
        raise RefusalError(503, "encoder_unavailable", without_paths(str(error))) from error
