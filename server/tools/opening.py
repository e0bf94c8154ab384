"""The first step of every tool: from its arguments to its items."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...errors import InputError
from ..answers.report import View
from ..corpora import splits
from ..corpora.corpora import walk_paths
from ..corpora.corpus import Corpus
from ..readers.content import ReadOptions
from ..readers.table import FieldError
from .arguments import Arguments
from .call import ToolCall

_LIKE_A_PATH = re.compile(r"[\w~./\\:*-]{1,300}\.[A-Za-z]{1,5}")


async def open_corpus(call: ToolCall, arguments: Arguments, *, searching: bool = False) -> Corpus:
    """The items of `paths` that meet `where`, or else the inline texts."""
    if arguments.paths:
        options = ReadOptions(arguments.field or None, arguments.split, searching=searching)
        corpus = await read_paths(call, arguments.paths, "paths", options, arguments.condition)
        if corpus.lacks_other_rows and getattr(arguments, "context", 0):
            call.notes.append("In a table of this size, `context` shows the nearest rows that meet `where`.")
    else:
        corpus = Corpus.inline(arguments.inline)
        call.notes += _inline_notes(arguments)
    call.notes += corpus.notes
    return corpus


async def read_paths(call: ToolCall, paths: list[str], argument: str, options: ReadOptions, where: str = "") -> Corpus:
    """The items of some paths. `argument` is their name in messages."""
    walk = await walk_paths(call, paths, argument)
    options = splits.for_first_list(walk, options, where)
    return await call.corpora.read(call, walk, options, where)


async def open_second(
    call: ToolCall, paths: list[str], argument: str, options: ReadOptions, shared_field: str | None
) -> Corpus:
    """A second table. Its text is in `options.field`, else in `shared_field` if it has that, else the likely one."""
    if shared_field and not options.field:
        with suppress(FieldError):
            corpus = await read_paths(call, paths, argument, options._replace(field=shared_field))
            if any(document.is_table for document in corpus.documents):
                return corpus
    return await read_paths(call, paths, argument, options._replace(field=options.field or None))


async def open_view(call: ToolCall, arguments: Arguments, corpus: Corpus, by: str | None = None) -> View:
    """How the caller wants the items shown and counted."""
    if by and arguments.split == "templates":
        raise InputError(
            "`by` cannot count templates, whose lines have many values. Use `where` for one value at a time."
        )
    view = View(corpus, arguments.brief, names_root=len(call.roots.folders) > 1)
    if not by and not arguments.columns:
        return view
    if not corpus.files:
        raise _needs_a_table()
    return await call.in_thread(partial(_with_columns, call, view, arguments.columns or [], by), items=len(corpus))


def _inline_notes(arguments: Arguments) -> list[str]:
    if arguments.condition:
        raise _needs_a_table()
    notes: list[str] = []
    if all(map(_LIKE_A_PATH.fullmatch, arguments.inline)):
        notes.append(f"`{arguments.inline_name}` was used as text. To read files, name them in `paths`.")
    if arguments.split != "auto":
        notes.append("`split` was not used: it applies to `paths` only.")
    return notes


def _needs_a_table() -> InputError:
    return InputError("`where`, `columns` and `by` need a table. Save the texts to a file and pass `paths`.")


def _with_columns(call: ToolCall, view: View, wanted: list[str], by: str | None) -> View:
    """The view with the cells of the columns to show, and with each item's value of `by`."""
    columns = view.corpus.columns()
    names = [name for written in wanted for name in columns.resolve([written], "columns")]
    shown = {name: columns.shown(name) for name in names}
    labels = columns.labels(by) if by else None
    call.notes += columns.notes
    return replace(view, columns=shown, by=labels)
