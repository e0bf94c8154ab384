"""What an operator works on. Each operand can give its SQL in the type that it meets, or refuses to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...text.refusals import MismatchError
from ...text.wording import excerpt, listed
from ..typed_column import TypedColumn
from ..types import Type, Value, quoted
from . import instants
from .constants import constant_value


class Zones(NamedTuple):
    """What is known of the time zones of an operand's instants."""

    are_given: bool = False
    several_in: tuple[TypedColumn, ...] = ()
    lacking_in: tuple[TypedColumn, ...] = ()


class Operand:
    @property
    def type(self) -> Type | None:
        """None if it takes the type of what it meets."""
        return None

    @property
    def columns(self) -> tuple[TypedColumn, ...]:
        """The columns that it is computed from."""
        return ()

    def sql(self, wanted: Type) -> str:
        """Raises MismatchError."""
        raise NotImplementedError

    def is_empty(self) -> str:
        """SQL for whether it has no value."""
        return f"(coalesce({self.sql(self.type or Type.TEXT)}, '') = '')"

    @property
    def zones(self) -> Zones:
        return Zones()


class Null(Operand):
    def sql(self, wanted: Type) -> str:
        return "NULL"


@dataclass(frozen=True)
class Constant(Operand):
    """A literal, which is converted by what it meets."""

    text: str
    is_quoted: bool
    beside: TypedColumn | None = None
    """The column in whose way it is read: with its decimal mark, or its order of day and month."""

    def value(self, wanted: Type) -> Value | None:
        """None if it is no such value. Raises UnclearError."""
        return constant_value(self.text, self.is_quoted, wanted, self.beside)

    def sql(self, wanted: Type) -> str:
        value = self.value(wanted)
        if value is None and self.text:
            raise MismatchError(f"{self} cannot be compared as {wanted.value}. {_EXAMPLES[wanted]}")
        return quoted(value)

    def is_empty(self) -> str:
        return "0" if self.text else "1"

    @property
    def zones(self) -> Zones:
        instant = str(self.value(Type.INSTANT))
        return Zones(are_given=len(instant) > instants.CLOCK_CHARS)

    def __str__(self) -> str:
        text = excerpt(self.text, 60)
        return quoted(text) if self.is_quoted else text


_EXAMPLES = {
    Type.NUMBER: "Write a number, such as 1250.5.",
    Type.TRUTH: "Each side of AND and OR is a whole condition; for several values, write column IN ('a', 'b').",
    Type.INSTANT: "Write it as '2026-11-30' or '2026-11-30 14:00'. For the time of day alone, compare time(column).",
    Type.TIME: "Write it as '09:30', in single quotes.",
    Type.MONTH: "month() gives text such as '2026-11'. For its number, write extract(month FROM column).",
    Type.VERSION: "Write it as '1.10.2', in single quotes.",
}


# How a computed value of one type is read as another.
_CONVERSIONS = {
    (Type.NUMBER, Type.TEXT): "CAST({} AS TEXT)",
    (Type.NUMBER, Type.TRUTH): "({} != 0)",
    (Type.TRUTH, Type.TEXT): "CAST({} AS TEXT)",
    (Type.TRUTH, Type.NUMBER): "{}",
    (Type.INSTANT, Type.TEXT): "_instant_as_text({})",
    (Type.INSTANT, Type.MONTH): "substr({}, 1, 7)",
    (Type.TIME, Type.TEXT): "_time_as_text({})",
    (Type.MONTH, Type.TEXT): "{}",
    (Type.MONTH, Type.INSTANT): "_instant_in({})",
    (Type.TEXT, Type.NUMBER): "_number_in({})",
    (Type.TEXT, Type.INSTANT): "_instant_in({})",
    (Type.TEXT, Type.MONTH): "substr(_instant_in({}), 1, 7)",
    (Type.TEXT, Type.TIME): "_time_in({})",
    (Type.TEXT, Type.VERSION): "_version_key({})",
}


@dataclass
class Computed(Operand):
    """The result of an operator or a function."""

    expression: str
    result: Type
    sources: Sequence[Operand] = ()
    other_forms: dict[Type, str] = field(default_factory=dict[Type, str])
    """Its SQL in other types, where the usual conversion would lose something or there is none."""
    known_zones: Zones = field(default_factory=Zones)
    is_day: bool = False
    """It is an instant with no time of day."""
    counts_days: bool = False
    """It is the difference of two instants."""
    is_arithmetic: bool = False
    """It may carry the noise of binary fractions, as 0.1 * 3 does."""
    julian_day_of: Operand | None = None

    @property
    def type(self) -> Type:
        return self.result

    @property
    def columns(self) -> tuple[TypedColumn, ...]:
        return columns_of(self.sources)

    def sql(self, wanted: Type) -> str:
        if wanted in self.other_forms:
            return self.other_forms[wanted]
        expression = f"_settled({self.expression})" if self.is_arithmetic else self.expression
        if wanted is self.type:
            return expression
        if (self.type, wanted) in _CONVERSIONS:
            return _CONVERSIONS[self.type, wanted].format(expression)
        names = listed([column.name for column in self.columns]) or "constants"
        raise MismatchError(
            f"What is computed from {names} gives {self.type.value}, and cannot be compared as {wanted.value}. "
            + _EXAMPLES.get(self.type if self.type in (Type.MONTH, Type.TIME) else wanted, "")
        )

    @property
    def zones(self) -> Zones:
        return self.known_zones


@dataclass
class Interval(Operand):
    """A length of time, such as INTERVAL '7 days'."""

    months: int
    seconds: float

    def sql(self, wanted: Type) -> str:
        if wanted is not Type.TIME or self.months:
            raise MismatchError("An interval is added to a date, as in opened + INTERVAL '7 days' < closed.")
        return quoted(self.seconds)


def columns_of(operands: Sequence[Operand]) -> tuple[TypedColumn, ...]:
    columns = (column for operand in operands for column in operand.columns)
    return tuple(dict.fromkeys(columns))
