"""What compare_texts takes."""

from typing import Annotated

from pydantic import Field

from ....errors import InputError
from ... import limits
from ...pipeline.argument_types import NUMBER, Fields, Flag, Names, Texts
from ...pipeline.arguments import Cosine, HtmlArguments, argument
from ...pipeline.known import Known, SampleSize
from ...text.wording import listed

_DESCRIPTION = """\
Use it to remove duplicates, match two lists or see what changed. Pass `paths`; paste no files. For a table set \
brief=true, and name all telling columns in `field`. Repeats: dedupe=true, then keep the rows of `table` (a CSV file) \
whose duplicate_of is empty. Copied code: across_files=true. To match A to B (people, products, tickets to a FAQ) \
give B in `against`: `table` is the join, and a row with no partner gets none. To check either, judge a `sample` and \
pass it as `known`. Two versions of a contract, table or log, in any formats: changes=true, the new in `paths` and the \
old in `against`."""


class CompareArguments(HtmlArguments):
    command = "compare"
    description = _DESCRIPTION

    texts: Texts | None = argument("Texts to compare, if they are in no file.", max_length=limits.INLINE_TEXTS)
    k: Annotated[int, Field(ge=1, le=100_000), NUMBER] = argument(
        "How many closest pairs. With `against`: partners for each item.", 10
    )
    duplicates_above: Cosine | None = argument("List the texts that reach this cosine with an earlier one.")
    dedupe: Flag = argument("Decide which items are the same thing.", False)
    across_files: Flag = argument("Only pairs from different files.", False)
    against: Names | None = argument("Paths of a second list, or the old version.", max_length=limits.INLINE_TEXTS)
    against_field: Fields | None = argument("The text column of `against`.", max_length=2000)
    against_columns: Names | None = argument("Its columns to show and to join.", max_length=1000)
    min_score: Cosine | None = argument("With `against`: below this cosine, an item is unmatched.")
    min_confidence: Annotated[float, Field(ge=0, le=1), NUMBER] | None = argument("0 gives every item a partner.")
    sample: SampleSize = argument("How many pairs to draw for you to judge.", 0)
    known: Known | None = argument("From a pair's `id` to same or different.")
    one_to_one: Flag = argument("Use no partner twice.", False)
    changes: Flag = argument("List what was changed, added, removed or moved.", False)

    @property
    def is_k_given(self) -> bool:
        return "k" in self.model_fields_set

    def check(self) -> None:
        super().check()
        if self.changes and not self.against:
            raise InputError("`changes` needs two versions. Give the new one in `paths` and the old one in `against`.")
        if self.against and self.duplicates_above is not None:
            raise InputError("`duplicates_above` is for one list. With `against`, give the cut-off as `min_score`.")
        if self.dedupe and (self.against or self.duplicates_above is not None):
            other = "against" if self.against else "duplicates_above"
            raise InputError(f"`dedupe` decides for one list by itself. Leave it or `{other}` out.")
        if (self.sample or self.known) and (self.changes or not (self.dedupe or self.against)):
            raise InputError("`sample` and `known` are for pairs that are decided. Set `dedupe`, or give `against`.")
        if self.across_files and not self.paths:
            raise InputError("`across_files` needs files. Name at least two in `paths`.")

    def unused(self) -> list[str]:
        """Notes on the arguments that this job does not read."""
        if self.changes:
            names = self._given("k", "min_score", "min_confidence", "one_to_one", "across_files")
            return [f"`changes` lists every difference, and does not use {names}."] if names else []
        if self.against and self.across_files:
            return ["`across_files` is for one list. To leave a file out of `against`, add !NAME there."]
        if self.against:
            return []
        names = self._given("min_score", "against_field", "against_columns", "one_to_one")
        if self.min_confidence is not None and not self.dedupe:
            return ["Only `dedupe` and `against` use `min_confidence`."]
        return [f"Only `against` uses {names}; did you mean `duplicates_above`?"] if names else []

    def _given(self, *names: str) -> str:
        given = [name for name in names if name in self.model_fields_set and getattr(self, name) is not False]
        return listed([f"`{name}`" for name in given])
