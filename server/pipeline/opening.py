"""The first step of every tool: from its arguments to its items."""

import math
import re
from contextlib import suppress
from functools import partial

from ...errors import InputError
from ..answers.view import View
from ..files.walk import Walk
from ..items import splits
from ..items.corpora import walk_paths
from ..items.corpus import Corpus
from ..items.large_tables import LargeTables
from ..items.source import CorpusSource, ItemSource
from ..items.spool import SpooledSource
from ..readers.content import ReadOptions
from ..readers.tables import FieldError
from .arguments import Arguments
from .call import ToolCall
from .command import advice_for

_FIRST_ITEMS = 100
_LIKE_A_PATH = re.compile(r"[\w~./\\:*-]{1,300}\.[A-Za-z]{1,5}")


async def open_source(
    call: ToolCall, arguments: Arguments, *, searching: bool = False, by: str | None = None
) -> ItemSource:
    """The items of `paths` that meet `where`, or else the inline texts."""
    if not arguments.paths:
        return CorpusSource(open_inline(call, arguments))
    options = ReadOptions(arguments.field or None, arguments.split, searching=searching)
    if by and arguments.split == "templates":
        options = options._replace(by=by)
    return await source_of(
        call, arguments, await read_paths(call, arguments.paths, "paths", options, arguments.condition)
    )


async def read_paths(
    call: ToolCall, paths: list[str], argument: str, options: ReadOptions, where: str = ""
) -> Corpus | LargeTables:
    """The items of some paths. `argument` is their name in messages."""
    walk = await walk_paths(call, paths, argument)
    return await call.corpora.read(call, walk, splits.for_first_list(walk, options, where), where)


async def read_second_table(
    call: ToolCall, walk: Walk, options: ReadOptions, shared_field: str | None, where: str = ""
) -> Corpus | LargeTables:
    """A second table. Its text is in `options.field`, else in `shared_field` if it has that, else the likely one."""
    if shared_field and not options.field:
        with suppress(FieldError):
            items = await call.corpora.read(call, walk, options._replace(field=shared_field), where)
            if isinstance(items, LargeTables):
                # These meet their field only when they are read.
                await call.in_thread(partial(next, items.chunks()))
                return items
            if any(document.is_table for document in items.documents):
                return items
    return await call.corpora.read(call, walk, options._replace(field=options.field or None), where)


async def source_of(call: ToolCall, arguments: Arguments, items: Corpus | LargeTables) -> ItemSource:
    """Large tables make the call a streamed job. That takes long, so a call with a deadline is told how to run one."""
    if isinstance(items, Corpus):
        source = CorpusSource(items)
    elif math.isfinite(call.seconds):
        raise InputError(f"{items.too_large} {advice_for(arguments, call.roots)}")
    else:
        call.is_bulk = True
        with call.jobs.explaining_disk_faults():
            rows = call.open_files.enter_context(call.jobs.temporary_file())
            offsets = call.open_files.enter_context(call.jobs.temporary_file())
            source = await call.in_thread(partial(SpooledSource, items, rows, offsets, call.progress))
    call.note_once(*source.notes)
    return source


def in_memory(items: Corpus | LargeTables) -> Corpus:
    """For items that a job must hold all at once."""
    if isinstance(items, LargeTables):
        raise InputError(f"{items.too_large} Give a part of them.")
    return items


async def open_view(call: ToolCall, arguments: Arguments, source: ItemSource, by: str | None = None) -> View:
    """How the caller wants the items shown and counted. A column that is not there is refused before any long work."""
    if (by or arguments.columns) and not source.files:
        raise _needs_a_table()
    view = View(
        source,
        source.take(range(min(source.count, _FIRST_ITEMS))),
        brief=arguments.brief or (call.is_bulk and arguments.has_a_row_for_each_item),
        lists_every_entry=call.is_bulk and not arguments.brief,
        names_root=len(call.roots.folders) > 1,
        by=by,
    )
    if by or arguments.columns:
        read_columns = partial(view.with_columns, arguments.columns or [], counts_by=True)
        view = await call.in_thread(read_columns, items=source.count)
        call.note_once(*source.findings.notes)
    return view


def open_inline(call: ToolCall, arguments: Arguments) -> Corpus:
    if arguments.condition:
        raise _needs_a_table()
    if all(map(_LIKE_A_PATH.fullmatch, arguments.inline)):
        call.notes.append(f"`{arguments.inline_name}` was used as text. To read files, name them in `paths`.")
    if arguments.split != "auto":
        call.notes.append("`split` was not used: it applies to `paths` only.")
    corpus = Corpus.inline(arguments.inline)
    call.notes += corpus.notes
    return corpus


def _needs_a_table() -> InputError:
    return InputError("`where`, `columns` and `by` need a table. Save the texts to a file and pass `paths`.")
