"""Read the lists that are compared."""

from ....errors import InputError
from ...answers.view import View
from ...call import OutOfTimeError
from ...files.walk import Walk
from ...items import splits
from ...items.corpora import walk_paths
from ...items.corpus import Corpus
from ...items.document import Document
from ...items.large_tables import LargeTables
from ...items.read_notes import LINES_AS_ROWS
from ...items.source import ItemSource
from ...maths import pairs
from ...pipeline.call import ToolCall
from ...pipeline.opening import in_memory, open_inline, open_source, open_view, read_second_table, source_of
from ...readers.content import ReadOptions
from ...text.wording import listed
from .arguments import CompareArguments
from .changes.texts import is_code
from .linkage.fields import telling_columns

_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".jsonl", ".json")
_SURELY_IN_TIME = 200_000_000
_USABLE_SHARE = 0.8


async def open_one_list(call: ToolCall, arguments: CompareArguments) -> tuple[CompareArguments, ItemSource]:
    """The arguments come back with the `field` that was used."""
    if arguments.dedupe:
        arguments = await _with_all_columns(call, arguments, [])
    return arguments, await _open_one_list(call, arguments)


async def _with_all_columns(call: ToolCall, arguments: CompareArguments, against: list[str]) -> CompareArguments:
    """Without `field`, tables of records are compared by all the columns that they share, but for a column of ids."""
    if arguments.field or arguments.against_field or not arguments.paths or arguments.split not in ("auto", "rows"):
        return arguments
    tables: list[Document] = []
    for name, paths in (("paths", arguments.paths), ("against", against)):
        walk = await walk_paths(call, paths, name) if paths else None
        if walk and (len(walk.files) != 1 or walk.files[0].ending not in _TABLE_ENDINGS or walk.files[0].is_result):
            return arguments
        items = walk and await call.corpora.read(call, walk, splits.for_first_list(walk, ReadOptions(searching=True)))
        tables += items.documents if isinstance(items, Corpus) else []
    names = telling_columns([table.records for table in tables]) if len(tables) == 1 + bool(against) else []
    if len(names) < 2:
        return arguments
    call.notes.append(f"The columns {listed(names, 12)} were compared. `field` chooses others.")
    return arguments.model_copy(update={"field": ",".join(names)})


async def _open_one_list(call: ToolCall, arguments: CompareArguments) -> ItemSource:
    if not arguments.paths or not arguments.across_files:
        return await open_source(call, arguments)
    walk = await walk_paths(call, arguments.paths, "paths")
    options = splits.for_copied_passages(_asked_options(arguments), arguments.condition)
    return await source_of(call, arguments, await call.corpora.read(call, walk, options, arguments.condition))


async def open_two_lists(
    call: ToolCall, arguments: CompareArguments, against: list[str]
) -> tuple[CompareArguments, ItemSource, ItemSource]:
    """The items of `paths` or `texts`, and those of `against`. Lists of one kind are split alike."""
    arguments = await _with_all_columns(call, arguments, against)
    asked = _asked_options(arguments)
    second_walk = await walk_paths(call, against, "against")
    second_options = splits.for_second_list(second_walk, asked)
    if arguments.paths:
        first_walk = await walk_paths(call, arguments.paths, "paths")
        first_options = splits.for_matched_list(first_walk, asked, arguments.condition)
        first = await source_of(
            call, arguments, await call.corpora.read(call, first_walk, first_options, arguments.condition)
        )
        if splits.are_alike(first_walk, second_walk):
            second_options = first_options._replace(where="")
    else:
        first = await open_source(call, arguments)
    return (
        arguments,
        first,
        await source_of(call, arguments, await _read_against(call, arguments, second_walk, second_options)),
    )


async def open_versions(call: ToolCall, arguments: CompareArguments, against: list[str]) -> tuple[Corpus, Corpus]:
    """The new version and the old, both under `where`.

    Unless `split` says otherwise, the items of a table are whole rows, those of code whole files, and others lines.
    """
    old_walk = await walk_paths(call, against, "against")
    new_walk = await walk_paths(call, arguments.paths, "paths") if arguments.paths else None
    options = _asked_options(arguments)
    if arguments.split in ("auto", "rows"):
        # As for a search, the text of a row is all its cells.
        options = options._replace(split="rows", searching=new_walk is not None)
    new, old = await _read_versions(call, arguments, new_walk, old_walk, options)
    if arguments.split != "auto":
        return new, old
    if LINES_AS_ROWS in call.notes:
        # The caller did not ask for rows.
        call.notes.remove(LINES_AS_ROWS)
    if is_code(new) and is_code(old):
        # A line comes without its indentation.
        return await _read_versions(call, arguments, new_walk, old_walk, ReadOptions(split="files"))
    return new, old


async def _read_versions(
    call: ToolCall, arguments: CompareArguments, new_walk: Walk | None, old_walk: Walk, options: ReadOptions
) -> tuple[Corpus, Corpus]:
    where = arguments.condition
    if new_walk is None:
        new = open_inline(call, arguments)
    else:
        new = _held(
            call, await call.corpora.read(call, new_walk, splits.for_first_list(new_walk, options, where), where)
        )
    old_options = splits.for_first_list(old_walk, options, where)
    return new, _held(call, await _read_against(call, arguments, old_walk, old_options, where))


async def open_against_view(call: ToolCall, arguments: CompareArguments, source: ItemSource) -> View:
    """How the caller wants the items of `against` shown."""
    for_against = arguments.model_copy(update={"columns": arguments.against_columns})
    try:
        return await open_view(call, for_against, source)
    except InputError as error:
        raise InputError(str(error).replace("`columns`", "`against_columns`")) from None


def _asked_options(arguments: CompareArguments) -> ReadOptions:
    return ReadOptions(arguments.field or None, arguments.split)


async def _read_against(
    call: ToolCall, arguments: CompareArguments, walk: Walk, options: ReadOptions, where: str = ""
) -> Corpus | LargeTables:
    own_options = options._replace(field=arguments.against_field, argument="against_field")
    return await read_second_table(call, walk, own_options, arguments.field, where)


def _held(call: ToolCall, items: Corpus | LargeTables) -> Corpus:
    corpus = in_memory(items)
    call.note_once(*corpus.notes)
    return corpus


def check_time(call: ToolCall, pair_count: int, what: str) -> None:
    if pair_count <= _SURELY_IN_TIME:
        return
    if pairs.seconds_to_compare(pair_count) > _USABLE_SHARE * call.seconds:
        raise OutOfTimeError(f"Comparing {what}", call.seconds)
