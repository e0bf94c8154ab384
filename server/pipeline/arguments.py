"""What all four tools take. One declaration gives the schema, the checks and the command line's option."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from ...errors import InputError
from .. import limits
from .argument_types import CHOICE, NUMBER, Fields, Flag, Names, Text
from .refusals import ignored, refusal

_MOST_BYTES_A_CHARACTER = 4
_OF_THE_ANSWER = {"names", "xlsx", "brief", "max_chars", "offset", "columns", "against_columns", "by", "html"}
_IN_SCHEMA = ("type", "items", "additionalProperties", "enum", "minimum", "maximum", "description", "default")


class _Flat(GenerateJsonSchema):
    """Writes schemas without `anyOf`, which hosts mishandle. An argument that is left out is simply not sent."""

    def nullable_schema(self, schema: Any) -> Any:
        return self.generate_inner(schema["schema"])


def argument(description: str, default: Any = None, **bounds: Any) -> Any:
    return Field(default, description=description, **bounds)


Cosine = Annotated[float, Field(ge=-1, le=1), NUMBER]


class Arguments(BaseModel):
    """The arguments that all four tools take."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    command: ClassVar[str]
    """The tool's name on the command line."""
    description: ClassVar[str]
    """The tool's, by which a model chooses it."""
    has_a_row_for_each_item: ClassVar[bool] = True
    """Whether a whole answer grows with the items, so that a streamed job must give the brief one."""
    inline_name: ClassVar[str] = "texts"

    paths: Names | None = argument(
        "Files, folders, globs or an earlier `table`. !pattern leaves out.",
        max_length=limits.INLINE_TEXTS,
    )
    field: Fields | None = argument("A table's text column, or a,b.", max_length=2000)
    split: Annotated[Literal["auto", "rows", "lines", "passages", "files", "templates"], CHOICE] = argument(
        "What one item is. For logs, templates.", "auto"
    )
    where: Text | None = argument("SQL condition: team = 'web' AND modified >= '2026-11-01'", max_length=100_000)
    columns: Names | None = argument("Columns to show with each item.", max_length=1000)
    model: Annotated[Literal["auto", "english", "multilingual"], CHOICE] = argument("auto follows the texts.", "auto")
    brief: Flag = argument("The cheapest useful answer.", False)
    offset: Annotated[int, Field(ge=0), NUMBER] = argument("For the next page.", 0)
    max_chars: Annotated[int, Field(ge=200, le=limits.ANSWER_CHARS), NUMBER] = argument("The answer's size.", 8000)

    @property
    def inline(self) -> list[str]:
        return getattr(self, self.inline_name) or []

    @property
    def condition(self) -> str:
        return (self.where or "").strip()

    @classmethod
    @cache
    def input_schema(cls) -> dict[str, Any]:
        """The schema that hosts get: the tool's particular arguments, then those of all tools."""
        properties = cls.model_json_schema(schema_generator=_Flat)["properties"]
        names = sorted(properties, key=lambda name: name in HtmlArguments.model_fields)
        return {"type": "object", "properties": {name: _for_hosts(properties[name]) for name in names}}

    @classmethod
    def read(cls, sent: Mapping[str, Any], notes: list[str]) -> Self:
        """Check what a caller sent. `notes` hears of unknown arguments. Raises InputError."""
        given = {name: value for name, value in sent.items() if value is not None}
        slips = ignored(given, list(cls.model_fields))
        try:
            arguments = cls.model_validate(given)
            arguments.check()
        except ValidationError as error:
            message = refusal(error.errors()[0], cls.input_schema()["properties"])
            raise InputError(" ".join([message, *slips])) from None
        except InputError as error:
            raise InputError(" ".join([str(error), *slips])) from None
        notes += slips
        return arguments

    def check(self) -> None:
        """Refuse arguments that do not go together."""
        name = self.inline_name
        if self.inline and self.paths:
            raise InputError(f"Both `{name}` and `paths` were given. Give only one of them.")
        if not self.inline and not self.paths:
            raise InputError(f"`{name}` is empty or missing. Give at least one text in `{name}`, or files in `paths`.")
        if self.inline and not any(map(str.strip, self.inline)):
            raise InputError(f"Every text in `{name}` is blank. Give at least one text with words in it.")
        if _is_over_the_limit([*self.inline, *self.other_texts()]):
            raise limits.too_much_inline()

    def job_description(self) -> str:
        """The arguments that say which job this is, and not how it is to be shown."""
        return self.command + self.model_dump_json(exclude=_OF_THE_ANSWER, exclude_defaults=True)

    def other_texts(self) -> list[str]:
        """Inline text beside the main list, which counts toward the limit."""
        return []


class HtmlArguments(Arguments):
    """The arguments of a tool that can write an HTML page and a workbook."""

    html: Flag = argument("Also write a page for a person to view and correct.", False)
    xlsx: Flag = argument("Also write the table as a workbook.", False)


def _for_hosts(schema: dict[str, Any]) -> dict[str, Any]:
    return {key: schema[key] for key in _IN_SCHEMA if schema.get(key) is not None}


def _is_over_the_limit(texts: list[str]) -> bool:
    chars = sum(map(len, texts))
    # Most calls are too small to need encoding.
    if _MOST_BYTES_A_CHARACTER * chars <= limits.INLINE_BYTES:
        return False
    return chars > limits.INLINE_BYTES or sum(len(text.encode()) for text in texts) > limits.INLINE_BYTES
