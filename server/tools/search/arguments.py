"""What semantic_search takes."""

from typing import Annotated, Literal

from pydantic import Field

from ....errors import InputError
from ... import limits
from ...pipeline.argument_types import CHOICE, NUMBER, Flag, Names, Text, Texts
from ...pipeline.arguments import Arguments, argument

_DESCRIPTION = """\
Find what answers a question, even with no words in common. Use it on code, notes, PDF and Office files, mail, logs \
and tables. Pass `paths` (["."] for the project); there is no index step. Each hit is a whole function, section or \
row, so you need not read the file. A name of code gives its definition and every use. `at` opens any place, or \
outlines a file or folder."""

Match = Literal["meaning", "hybrid", "keywords"]

_WAYS_TO_ASK = ("query", "queries", "like", "at")
_PLACE_CHARS = 5000


class SearchArguments(Arguments):
    command = "search"
    description = _DESCRIPTION

    has_a_row_for_each_item = False
    inline_name = "documents"

    query: Text | None = argument("Plain words, or a name of code.", max_length=limits.QUERY_CHARS)
    queries: Names | None = argument("Several questions or wordings.", max_length=limits.QUERIES)
    like: Text | None = argument("path:line of an item to find more like.", max_length=_PLACE_CHARS)
    at: Text | None = argument(
        "path:line or path:first-last to open. A path alone gives an outline.", max_length=_PLACE_CHARS
    )
    context: Annotated[int, Field(ge=0, le=limits.CONTEXT_ITEMS), NUMBER] = argument(
        "Items to show before and after each hit.", 0
    )
    documents: Texts | None = argument("Texts, if in no file.", max_length=limits.INLINE_TEXTS)
    k: Annotated[int, Field(ge=1), NUMBER] = argument("How many hits.", 5)
    diversity: Annotated[float, Field(ge=0, le=1), NUMBER] = argument("Higher avoids near repeats.", 0.0)
    match: Annotated[Literal["auto", "meaning", "hybrid", "keywords"], CHOICE] = argument(
        "auto suits nearly all.", "auto"
    )
    rerank: Flag | None = argument("By default on for English prose.")

    @property
    def questions(self) -> list[str]:
        """The texts of `query` or of `queries`."""
        if self.query is not None:
            return [self.query]
        return self.queries or []

    @property
    def settled_match(self) -> Match:
        if self.match != "auto":
            return self.match
        return "hybrid" if self.paths else "meaning"

    @property
    def is_by_cosine_alone(self) -> bool:
        """Whether the query's words count for nothing, not even for what is shown of a hit."""
        return self.settled_match == "meaning" and not self.paths

    @property
    def may_shortlist(self) -> bool:
        """Whether the model may read only a part of a large corpus. Asking for hybrid by name has it read all."""
        return bool(self.paths) and self.match == "auto"

    def check(self) -> None:
        self._check_what_is_asked()
        if self.at is None:
            super().check()
        elif self.documents:
            raise InputError("`at` opens a place in a file. Leave `documents` out.")

    def other_texts(self) -> list[str]:
        return self.questions

    def _check_what_is_asked(self) -> None:
        given = [name for name in _WAYS_TO_ASK if getattr(self, name) not in (None, [])]
        if not given:
            raise InputError("`query` is missing. Give the words or the question to look for.")
        if len(given) > 1:
            raise InputError(f"Both `{given[0]}` and `{given[1]}` were given. Give only one of them.")
        for number, question in enumerate(self.questions):
            name = "query" if self.query is not None else f"queries[{number}]"
            if not question.strip():
                raise InputError(f"`{name}` is blank. Give the words or the question to look for.")
            if len(question) > limits.QUERY_CHARS:
                raise InputError(f"`{name}` is over the limit of {limits.QUERY_CHARS:,} characters. Shorten it.")
