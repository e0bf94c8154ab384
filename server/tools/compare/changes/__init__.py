"""What differs between two versions of a document or a table."""

from functools import partial

import numpy as np

from .....errors import InputError
from ....answers.report import NotReady, Report
from ....html_page.pairs import pairs_content
from ....items.corpus import Corpus
from ....items.document import ItemKind
from ....items.source import CorpusSource
from ....pipeline.call import ToolCall
from ....pipeline.opening import open_view
from ....pipeline.vectors import choose_model, embed_items
from ..arguments import CompareArguments
from ..opening import check_time, open_against_view, open_versions
from .alignment import Alignment, align
from .listing import is_reordered, list_changes
from .logs import ChangedLog
from .notes import notes_on_the_outside, notes_on_the_same
from .report import Changed, pairing_of
from .revisions import Rarity, Revision, Unpaired, find_revisions, revisions_by_key
from .tables import versions_of_tables
from .texts import is_code, versions_of_code, versions_of_items, versions_of_text
from .version import Version, Versions

_MOST_MEGABYTES = 16
"""Of prose in one version. Each of its words is held in memory."""
_WORDINGS_FOR_RARITY = 2000


async def compare_versions(call: ToolCall, arguments: CompareArguments, against: list[str]) -> Report:
    new, old = await open_versions(call, arguments, against)
    if arguments.split == "templates" and new.files:
        views = (
            await open_view(call, arguments, CorpusSource(new)),
            await open_against_view(call, arguments, CorpusSource(old)),
        )
        return await call.in_thread(partial(ChangedLog, *views), items=len(new) + len(old))
    size = len(new) + len(old)
    versions = await call.in_thread(partial(_versions, arguments, new, old), items=size)
    call.notes += versions.notes + notes_on_the_outside(new, old)
    new_view = await open_view(call, arguments, CorpusSource(versions.new.corpus))
    old_view = await open_against_view(call, arguments, CorpusSource(versions.old.corpus))
    alignment = await call.in_thread(
        partial(align, versions.new.identities, versions.old.identities, moves_in_blocks=is_code(new) and is_code(old)),
        items=size,
    )
    call.notes += await call.in_thread(partial(notes_on_the_same, versions, alignment), items=size)

    revisions = await _revisions(call, arguments, versions, alignment)
    if revisions is None:
        return NotReady(new_view)
    is_sorted_anew = _is_table(new) and is_reordered(alignment)
    if is_sorted_anew:
        call.notes.append("The rows are in another order. They count as `same`, and are not listed as moved.")
    changes = await call.in_thread(partial(list_changes, alignment, revisions, lists_moves=not is_sorted_anew))
    report = Changed(new_view, old_view, versions, changes)
    report.html_content = partial(pairs_content, partial(pairing_of, report), call.check_cancelled)
    return report


def _versions(arguments: CompareArguments, new: Corpus, old: Corpus) -> Versions:
    has_field = bool(arguments.field or arguments.against_field)
    if arguments.split in ("auto", "rows") and _is_table(new) and _is_table(old):
        return versions_of_tables(new, old, has_field=has_field)
    for corpus in (new, old):
        if sum(map(len, corpus.texts)) > _MOST_MEGABYTES << 20:
            raise InputError(f"`changes` takes at most {_MOST_MEGABYTES} MB of text in a version. Name fewer files.")
    if arguments.split != "auto":
        return versions_of_items(new, old)
    if is_code(new) and is_code(old):
        return versions_of_code(new, old)
    return versions_of_text(new, old)


def _is_table(corpus: Corpus) -> bool:
    return all(document.kind is ItemKind.ROW for document in corpus.documents if document.texts)


async def _revisions(
    call: ToolCall, arguments: CompareArguments, versions: Versions, alignment: Alignment
) -> list[Revision] | None:
    """Which of the items that differ belong together. Only those are embedded. None if time ran out on that."""
    if not alignment.only_new or not alignment.only_old:
        return []
    new = _corpus_of_some(versions.new, alignment.only_new)
    old = _corpus_of_some(versions.old, alignment.only_old)
    if versions.keys is None:
        check_time(call, 2 * len(new) * len(old), f"{len(new):,} new items with {len(old):,} old ones")
    embedder = await choose_model(call, arguments, new, old)
    old_embedded = await embed_items(call, embedder, CorpusSource(old).whole, argument="against")
    new_embedded = await embed_items(call, embedder, CorpusSource(new).whole, argument="paths")
    if not new_embedded.complete or not old_embedded.complete:
        return None
    work = partial(_pair, call, versions, alignment, new_embedded.vectors, old_embedded.vectors)
    return await call.in_thread(work, items=len(new) + len(old))


def _corpus_of_some(version: Version, positions: list[int]) -> Corpus:
    return Corpus.inline([version.corpus.texts[position] for position in positions])


def _pair(
    call: ToolCall, versions: Versions, alignment: Alignment, new_vectors: np.ndarray, old_vectors: np.ndarray
) -> list[Revision]:
    if versions.keys:
        new_keys, old_keys = versions.keys
        keys_of_new = [new_keys[position] for position in alignment.only_new]
        keys_of_old = [old_keys[position] for position in alignment.only_old]
        return revisions_by_key(keys_of_new, keys_of_old, new_vectors, old_vectors)
    new_wordings = [versions.words_of(versions.new, position) for position in alignment.only_new]
    old_wordings = [versions.words_of(versions.old, position) for position in alignment.only_old]
    unchanged = list(alignment.in_place)[:_WORDINGS_FOR_RARITY]
    unchanged_wordings = [versions.words_of(versions.new, position) for position in unchanged]
    rarity = Rarity(new_wordings + old_wordings + unchanged_wordings)
    new = Unpaired(new_wordings, new_vectors, alignment.new_gaps())
    old = Unpaired(old_wordings, old_vectors, alignment.old_gaps())
    return find_revisions(new, old, rarity, call.check_cancelled)
