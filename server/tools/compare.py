"""compare_texts."""

from functools import partial
from typing import Annotated

from pydantic import Field

from ...errors import InputError
from .. import limits
from ..answers.comparison import Compared
from ..answers.matches import Matched
from ..answers.report import NotReady, Report, View
from ..call import OutOfTimeError
from ..readers.content import ReadOptions
from ..semantics import pairs
from ..semantics.vectors import in_ten_thousandths
from .arguments import Arguments, Cosine, argument
from .call import ToolCall
from .kinds import NUMBER, Fields, Names, Texts
from .opening import open_corpus, open_second, open_view
from .vectors import Embedded, choose_model, embed_items

DESCRIPTION = """Measure how alike texts are in meaning. Use it to find duplicates, match one list to another, or spot \
the odd one out. Pass `paths` and do not read or paste files; for a table set brief=true. To remove repeats, first \
call without duplicates_above: cut_offs shows how many rows would go at several, with the weakest pair of each. Then \
call with the one that is safe: `table` is a CSV file of all rows and columns; keep those whose duplicate_of is empty. \
Texts that differ only in a number, date, negation or emoji score as copies, so read `differs`. For "which of A does B \
already have" (tickets and a FAQ, test and training set), give B in `against`, then choose min_score from the answer; \
`table` has every row's match."""

_MATRIX_TEXTS = 150
_SURELY_IN_TIME = 200_000_000


class CompareArguments(Arguments):
    texts: Texts | None = argument("Texts to compare, if they are in no file.", max_length=limits.INLINE_TEXTS)
    k: Annotated[int, Field(ge=1, le=100_000), NUMBER] = argument("How many closest pairs.", 10)
    duplicates_above: Cosine | None = argument("List the texts that reach this cosine with an earlier one.")
    against: Names | None = argument(
        "Paths of a second list. Each item gets its closest there.", max_length=limits.INLINE_TEXTS
    )
    against_field: Fields | None = argument("The text column of `against`.", max_length=2000)
    min_score: Cosine | None = argument("With `against`: below this, an item is unmatched.")

    def check(self) -> None:
        super().check()
        if self.against and self.duplicates_above is not None:
            raise InputError("`duplicates_above` is for one list. With `against`, give the cut-off as `min_score`.")


async def compare(call: ToolCall, arguments: CompareArguments) -> Report:
    corpus = await open_corpus(call, arguments)
    view = await open_view(call, arguments, corpus)
    if arguments.against:
        return await _match(call, arguments, view, arguments.against)
    if arguments.min_score is not None or arguments.against_field:
        call.notes.append("`min_score` and `against_field` need `against`; did you mean `duplicates_above`?")
    count = len(view.corpus)
    if count < 2:
        hint = ", or another `split` to compare the parts of a file" if arguments.paths else ""
        raise InputError(f"There is only one text to compare. Give at least two{hint}.")
    _check_time(call, count * count // 2, f"every pair of {count:,} items")
    embedder = await choose_model(call, arguments, corpus)
    items = await embed_items(call, embedder, view.corpus)
    if len(items.indices) < 2:
        return NotReady(view, "pairs" if arguments.duplicates_above is None else "duplicates")
    return await call.in_thread(partial(_compare, call, arguments, view, items), items=len(items.indices))


def _compare(call: ToolCall, arguments: CompareArguments, view: View, items: Embedded) -> Report:
    found = pairs.compare(items.vectors, arguments.k, arguments.duplicates_above, call.checkpoint)
    matrix = pairs.matrix(items.vectors) if items.complete and len(items.indices) <= _MATRIX_TEXTS else None
    return Compared(view, items.indices, found, matrix, complete=items.complete)


async def _match(call: ToolCall, arguments: CompareArguments, view: View, against: list[str]) -> Report:
    corpus = await open_second(
        call,
        against,
        "against",
        ReadOptions(
            arguments.against_field, "templates" if arguments.split == "templates" else "auto", argument="against_field"
        ),
        arguments.field,
    )
    call.notes += [note for note in corpus.notes if note not in call.notes]
    _check_time(call, len(view.corpus) * len(corpus), f"{len(view.corpus):,} items with {len(corpus):,}")
    embedder = await choose_model(call, arguments, view.corpus, corpus)
    others = await embed_items(call, embedder, corpus, argument="against")
    items = await embed_items(call, embedder, view.corpus)
    if not (len(items.indices) and len(others.indices)):
        return NotReady(view)

    def match() -> Report:
        closest, scores = pairs.closest(items.vectors, others.vectors, call.checkpoint)
        least = None if arguments.min_score is None else in_ten_thousandths(arguments.min_score)
        other = View(corpus, view.brief, view.names_root)
        return Matched(
            view,
            other,
            items.indices,
            others.indices[closest],
            scores,
            least,
            complete=items.complete and others.complete,
        )

    if arguments.min_score is None:
        call.notes.append("Without `min_score` every item is matched, however poorly.")
    return await call.in_thread(match, items=len(items.indices) + len(others.indices))


def _check_time(call: ToolCall, count: int, what: str) -> None:
    if count > _SURELY_IN_TIME and pairs.seconds_to_compare(count) > 0.8 * call.seconds:
        raise OutOfTimeError(f"Comparing {what}", call.seconds)
