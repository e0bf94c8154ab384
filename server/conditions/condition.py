"""The names that callers used before `Columns` and `ConditionInParts`."""

from collections.abc import Sequence

from ...errors import InputError
from . import refusals
from .columns import Columns


class NoColumnError(InputError):
    column = ""


class Rows(Columns):
    def __init__(self, cells: Sequence[dict[str, str]], **given: Sequence[str]) -> None:
        super().__init__(cells, given)

    def find(self, wanted: str, argument: str) -> str:
        return self.resolve([wanted], argument)[0]

    def values(self, by: str) -> list[str]:
        return self.labels(by)

    def refusal(self, argument: str, cause: refusals.ExpressionError) -> InputError:
        error = super().refusal(argument, cause)
        if isinstance(cause, refusals.NoColumnError):
            error = NoColumnError(str(error))
            error.column = cause.name
        return error
