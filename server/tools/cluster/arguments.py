"""What cluster_texts takes."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ... import limits
from ...pipeline.argument_types import NUMBER, Text, Texts
from ...pipeline.arguments import HtmlArguments, argument
from ...pipeline.known import Known

_DESCRIPTION = """\
Group texts by topic when you have no labels yet. Use it to learn what tickets, reviews, answers or files are about. \
Pass `paths` and do not read or paste files; for a table set brief=true. Groups come largest first, with names \
and examples, under a few `themes` if they are many, and `table` is a CSV file with each row's group. To look \
closer, call again with paths=[that table], the same `field` and where="group = 0". To learn what went wrong in a \
log and how often, set split=templates and brief=true: `problems` lists each kind of error with its count."""


def _unless_auto(value: Any) -> Any:
    return None if value == "auto" else value


GroupCount = Annotated[Annotated[int, Field(ge=1), NUMBER] | None, BeforeValidator(_unless_auto)]


class ClusterArguments(HtmlArguments):
    command = "cluster"
    description = _DESCRIPTION

    texts: Texts | None = argument("Texts to group, if they are in no file.", max_length=limits.INLINE_TEXTS)
    groups: GroupCount = argument("How many groups. Chosen if left out.")
    names: Known | None = argument('Your names for the table and page: {"0": "Lost bags", "theme 0": "…"}.')
    by: Text | None = argument("Count by a column, by a,b or by month(column). A log has `time`.", max_length=2000)
