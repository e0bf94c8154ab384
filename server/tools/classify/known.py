"""Find the items that the keys of `known` stand for."""

import itertools
from dataclasses import dataclass, field
from functools import partial

from ....errors import InputError
from ...items.corpus import Corpus
from ...items.ids import ids_at, indices_of, is_id, text_part
from ...items.source import CorpusSource, ItemSource
from ...maths.sampling import were_drawn
from ...pipeline.call import ToolCall
from ...pipeline.known import no_such_key
from ...pipeline.opening import read_paths
from ...pipeline.sample_log import stamps_of
from ...readers.content import ReadOptions
from ...text.wording import counted
from .arguments import ClassifyArguments

_LONGEST_INDEX = 18
_STALE = (
    "The files have changed since the sample was drawn, so the indices in `known` now stand for other rows. "
    "Use each row's `id` as its key, or draw a new sample."
)


@dataclass
class KnownItems:
    """What the caller says of some items."""

    by_index: dict[int, str] = field(default_factory=dict[int, str])
    drawn: set[int] = field(default_factory=set[int])
    """Those of them that came from `sample`."""
    elsewhere: list[tuple[str, str]] = field(default_factory=list[tuple[str, str]])
    """The text and the label of each sampled item that `where` leaves out."""


async def resolve_known(
    call: ToolCall, arguments: ClassifyArguments, source: ItemSource, of_table: dict[str, str]
) -> KnownItems:
    """`of_table` has further labels by id, from a table of examples."""
    if not arguments.known and not of_table:
        return KnownItems()
    by_id, by_index = _by_kind_of_key(arguments.known or {})
    known = KnownItems()
    await call.in_thread(partial(_take_indices, call, arguments, source, by_index, by_id, known), items=source.count)
    found = await call.in_thread(partial(indices_of, source, of_table | by_id), items=source.count)
    for key, index in found.items():
        known.by_index[index] = by_id.get(key, of_table.get(key, ""))
        known.drawn.add(index)
    # The order in which they were sent changes nothing.
    known.by_index = dict(sorted(known.by_index.items()))
    missing = {key: label for key, label in sorted(by_id.items()) if key not in found}
    if missing and arguments.condition and not source.is_large:
        await _take_from_outside(call, arguments, missing, known)
    lost = len(missing) - len(known.elsewhere)
    if lost and not (known.by_index or known.elsewhere):
        raise InputError(
            "No key of `known` is the id of one of these items. Give the `paths` and `field` of the sample."
        )
    if lost:
        call.notes.append(f"Left out {counted(lost, 'id')} of `known` that none of these items has.")
    return known


def _by_kind_of_key(known: dict[str, str]) -> tuple[dict[str, str], dict[int, str]]:
    by_id: dict[str, str] = {}
    by_index: dict[int, str] = {}
    for written, label in known.items():
        key = written.strip().lower()
        if is_id(key):
            by_id[key] = label
        elif key.isdecimal() and len(key) <= _LONGEST_INDEX:
            by_index[int(key)] = label
        else:
            raise no_such_key(written)
    return by_id, by_index


def _take_indices(
    call: ToolCall,
    arguments: ClassifyArguments,
    source: ItemSource,
    by_index: dict[int, str],
    by_id: dict[str, str],
    known: KnownItems,
) -> None:
    """Indices that were handed out under another condition go to `by_id`, and the rest to `known`."""
    origins = call.samples.origins(source.files, by_index) if by_index else []
    ids_now = ids_at(source, [index for index in by_index if index < source.count]) if origins else {}
    for origin in origins:
        if all(_is_same_text(origin.ids[index], ids_now.get(index, "")) for index in by_index if index in origin.ids):
            known.by_index |= by_index
            known.drawn |= by_index.keys() & origin.ids.keys()
            _check_range(by_index, source.count)
            return
    unchanged = [origin for origin in origins if origin.stamps == stamps_of(source.files)]
    others = [origin for origin in unchanged if origin.where != arguments.condition]
    if len(others) == 1 and by_index.keys() <= others[0].ids.keys():
        by_id |= {others[0].ids[index]: label for index, label in by_index.items()}
        call.notes.append("The indices in `known` are taken as `sample` gave them, under another `where`.")
        return
    if others:
        raise InputError("The indices in `known` were given under another `where`. Use each row's `id` as its key.")
    if len(unchanged) < len(origins):
        raise InputError(_STALE)
    _check_range(by_index, source.count)
    known.by_index |= by_index
    indices = list(by_index)
    known.drawn |= set(itertools.compress(indices, were_drawn(source.count, indices))) if indices else set()


def _is_same_text(one_id: str, other_id: str) -> bool:
    return text_part(one_id) == text_part(other_id)


def _check_range(by_index: dict[int, str], count: int) -> None:
    if by_index and max(by_index) >= count:
        raise InputError(
            f"`known` has the index {max(by_index)}, but the items are numbered from 0 to {count - 1}. "
            "Use the `id` of each row of `sample` as its key."
        )


async def _take_from_outside(
    call: ToolCall, arguments: ClassifyArguments, missing: dict[str, str], known: KnownItems
) -> None:
    options = ReadOptions(arguments.field or None, arguments.split)
    everything = await read_paths(call, arguments.paths or [], "paths", options)
    if isinstance(everything, Corpus):
        found = await call.in_thread(partial(indices_of, CorpusSource(everything), missing), items=len(everything))
        known.elsewhere = [(everything.for_model(index), missing[key]) for key, index in sorted(found.items())]
