"""Read the lists that are compared."""

from contextlib import suppress

from ....errors import InputError
from ...answers.view import View
from ...corpora import splits
from ...corpora.corpora import walk_paths
from ...corpora.corpus import Corpus
from ...corpora.remarks import LINES_AS_ROWS
from ...corpora.versions.code import is_code
from ...files.walk import Walk
from ...readers.content import ReadOptions
from ...readers.table import FieldError
from ..call import ToolCall
from ..opening import open_corpus, open_view
from .arguments import CompareArguments


async def open_one_list(call: ToolCall, arguments: CompareArguments) -> Corpus:
    if not arguments.paths or not arguments.across_files:
        return await open_corpus(call, arguments)
    walk = await walk_paths(call, arguments.paths, "paths")
    options = splits.for_copied_passages(_asked_options(arguments), arguments.condition)
    return await _read(call, walk, options, arguments.condition)


async def open_two_lists(call: ToolCall, arguments: CompareArguments, against: list[str]) -> tuple[Corpus, Corpus]:
    """The items of `paths` or `texts`, and those of `against`. Lists of one kind are split alike."""
    asked = _asked_options(arguments)
    second_walk = await walk_paths(call, against, "against")
    second_options = splits.for_second_list(second_walk, asked)
    if arguments.paths:
        first_walk = await walk_paths(call, arguments.paths, "paths")
        first_options = splits.for_matched_list(first_walk, asked, arguments.condition)
        first = await _read(call, first_walk, first_options, arguments.condition)
        if splits.are_alike(first_walk, second_walk):
            second_options = first_options._replace(where="")
    else:
        first = await open_corpus(call, arguments)
    return first, await _read_against(call, arguments, second_walk, second_options)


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
        new = await open_corpus(call, arguments)
    else:
        new = await _read(call, new_walk, splits.for_first_list(new_walk, options, where), where)
    old_options = splits.for_first_list(old_walk, options, where)
    return new, await _read_against(call, arguments, old_walk, old_options, where)


async def open_against_view(call: ToolCall, arguments: CompareArguments, corpus: Corpus) -> View:
    """How the caller wants the items of `against` shown."""
    for_against = arguments.model_copy(update={"columns": arguments.against_columns})
    try:
        return await open_view(call, for_against, corpus)
    except InputError as error:
        raise InputError(str(error).replace("`columns`", "`against_columns`")) from None


def _asked_options(arguments: CompareArguments) -> ReadOptions:
    return ReadOptions(arguments.field or None, arguments.split)


async def _read_against(
    call: ToolCall, arguments: CompareArguments, walk: Walk, options: ReadOptions, where: str = ""
) -> Corpus:
    """A table's text is in `against_field`, else in `field` if it has that, else in the likely one."""
    options = options._replace(argument="against_field")
    if options.field and not arguments.against_field:
        with suppress(FieldError):
            corpus = await call.corpora.read(call, walk, options, where)
            if any(document.is_table for document in corpus.documents):
                return _noted(call, corpus)
    return await _read(call, walk, options._replace(field=arguments.against_field or None), where)


async def _read(call: ToolCall, walk: Walk, options: ReadOptions, where: str) -> Corpus:
    return _noted(call, await call.corpora.read(call, walk, options, where))


def _noted(call: ToolCall, corpus: Corpus) -> Corpus:
    for note in corpus.notes:
        call.note_once(note)
    return corpus
