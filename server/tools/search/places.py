"""Find the item at a place, for `at` and `like`."""

import os
from functools import partial
from typing import NamedTuple

import numpy as np

from ....errors import InputError
from ...files.descent import why_left_out
from ...files.file import File
from ...files.walk import Walk
from ...items import splits
from ...items.corpora import walk_paths
from ...items.corpus import Corpus
from ...items.large_tables import LargeTables
from ...items.places import Address, address_of, nearest_to, opened_at, parse_address, starts_at
from ...items.units import units_of
from ...pipeline.call import ToolCall
from ...readers.content import ReadOptions
from ...text.wording import excerpt, listed
from .arguments import SearchArguments

NOT_CHOSEN = "The item at `at` does not meet `where`, or is a repeat of a template. Leave `paths` out."


class Spot(NamedTuple):
    """An item of a file, or the passages of one paragraph."""

    corpus: Corpus
    owner: int
    """The number of its document in the corpus."""
    positions: range
    """In that document."""
    is_stale: bool = False
    first_index: int = 0
    """That of the corpus's first item, if it has only the rows around this one."""

    @property
    def text(self) -> str:
        texts = self.corpus.documents[self.owner].texts
        return "\n".join(texts[self.positions.start : self.positions.stop])

    def widened(self) -> "Spot":
        """With all the passages of its unit."""
        units = units_of(self.corpus.documents[self.owner])
        if units is None:
            return self
        shown = units.excerpt(units.around(self.positions.start))
        return self._replace(positions=units.whole.positions_in(shown.span))

    def offsets_in(self, corpus: Corpus) -> np.ndarray:
        """Where a corpus has it. It may lack its file, or `where` may have left it out."""
        if corpus is self.corpus:
            return np.flatnonzero((corpus.owners == self.owner) & np.isin(corpus.positions, self.positions))
        path = self.corpus.files[self.owner].real
        lines = self.corpus.documents[self.owner].places["line"][self.positions.start : self.positions.stop]
        owners = [owner for owner, file in enumerate(corpus.files) if file.real == path]
        offsets = np.flatnonzero(np.isin(corpus.owners, owners))
        return offsets[np.array([corpus.first_line(offset) in lines for offset in offsets.tolist()], bool)]


async def find_spot(call: ToolCall, arguments: SearchArguments, name: str, items: Corpus | LargeTables | None) -> Spot:
    """The item that the argument `name` points at: among the call's items if they have its file, else in that file."""
    address = _parsed(getattr(arguments, name), name)
    spot = None
    if items is not None:
        spot = await call.in_thread(partial(_spot_in, call, items, address, name))
    if spot is None:
        alone = await _read_alone(call, arguments, address, name)
        spot = await call.in_thread(partial(_spot_in_file, call, alone, 0, address, None, name))
    return await call.in_thread(partial(_checked_for_staleness, call, spot, address))


def _parsed(written: str, name: str) -> Address:
    address = parse_address(written)
    if address is None:
        raise InputError(f"`{name}` is {excerpt(written, 100)!r}. Give a path and a line, such as plan.md:12.")
    if address.last_line is not None and address.last_line < address.line:
        raise InputError(f"`{name}` ends before it begins. Give the first line first, such as plan.md:12-30.")
    return address


def _spot_in(call: ToolCall, corpus: Corpus | LargeTables, address: Address, name: str) -> Spot | None:
    """None if the corpus lacks the file."""
    path = address.path.removeprefix("./").replace(os.sep, "/")
    owners = [owner for owner, file in enumerate(corpus.files) if _is_called(file, path)]
    if not owners:
        owners = [owner for owner, file in enumerate(corpus.files) if _has_sheet(file, path)]
    if not owners:
        return None
    file = corpus.files[owners[0]]
    if len({corpus.files[owner].root for owner in owners}) > 1:
        call.notes.append(f"{file.shown} is in several roots; this is the one in {file.root}. Name another in full.")
    sheet = path[len(file.shown) + 1 :] if path.startswith(f"{file.shown}#") else None
    return _spot_in_file(call, corpus, owners[0], address, sheet, name)


def _is_called(file: File, path: str) -> bool:
    return path in (file.shown, file.real.replace(os.sep, "/"))


def _has_sheet(file: File, path: str) -> bool:
    """Whether a path may be a sheet of this file."""
    if file.sheet is not None:
        return path == f"{file.shown}#{file.sheet}"
    return path.startswith(f"{file.shown}#")


async def screen_as_a_walk(call: ToolCall, walk: Walk) -> None:
    """For the walk of one file. Unless an answer has shown that file, it must be one that a search would take."""
    file = walk.files[0]
    earlier = call.recent_hits.last_in(file)
    if file.is_result or (earlier and earlier.file.named):
        return
    reason = await call.in_thread(partial(why_left_out, file, call.roots))
    if reason:
        raise InputError(f"A search skips {file.shown} ({reason}). To read it all the same, name it in `paths`.")
    # So what it holds is screened too.
    walk.files[0] = file._replace(named=False)


async def _read_alone(call: ToolCall, arguments: SearchArguments, address: Address, name: str) -> Corpus | LargeTables:
    """Read the one file of a place."""
    walk = await walk_paths(call, [address.path], name)
    if not walk.is_one_file:
        problem = walk.problems[0] if walk.problems else f"{excerpt(address.path, 200)} is not a file."
        raise InputError(f"`{name}` cannot be opened. {problem}")
    file = walk.files[0]
    earlier = call.recent_hits.last_in(file)
    await screen_as_a_walk(call, walk)
    if earlier is None and await call.corpora.was_edited(walk.files[0]):
        call.notes.append(f"{file.shown} has changed since it was last read, so this place may be stale.")
    options = ReadOptions(arguments.field or None, arguments.split, searching=True)
    corpus = await call.corpora.read(call, walk, splits.for_first_list(walk, options))
    call.notes += corpus.notes
    return corpus


def _spot_in_file(
    call: ToolCall, items: Corpus | LargeTables, owner: int, address: Address, sheet: str | None, name: str
) -> Spot:
    if isinstance(items, Corpus):
        return _spot_in_document(call, items, owner, address, sheet)
    if name == "at":
        call.notes.append("In a table of this size, `index` and `total` count only this file's rows, up to about here.")
    corpus, first_index = items.around(owner, address.line)
    return _spot_in_document(call, corpus, 0, address, sheet)._replace(first_index=first_index)


def _spot_in_document(call: ToolCall, corpus: Corpus, owner: int, address: Address, sheet: str | None) -> Spot:
    path = corpus.files[owner].shown
    document = corpus.documents[owner]
    starts = starts_at(document, address.line, sheet)
    if not starts and address.last_line is not None:
        # A range may begin with blank lines.
        later = [line for line in document.places.get("line", ()) if address.line < line <= address.last_line]
        starts = starts_at(document, min(later), sheet) if later else []
    if not starts and corpus.lacks_other_rows and corpus.chosen is not None:
        raise InputError(NOT_CHOSEN)
    if not document.texts:
        raise InputError(f"{path} gave no text: {document.skipped or listed(document.notes) or 'it is empty'}.")
    if not starts:
        nearest = address_of(path, document, nearest_to(document, address.line))
        raise InputError(f"Nothing is at {address}. If the file has changed, search again. The nearest is {nearest}.")
    if len(starts) > 1:
        choices = [address_of(path, document, start) for start in starts]
        raise InputError(f"Several sheets have something at {address}. Give one of: {listed(choices)}.")
    on_line = document.sharing_a_line(starts[0])
    if address.ordinal is not None:
        if address.ordinal > len(on_line):
            raise InputError(f"Nothing is at {address}. If the file has changed, search again.")
        return Spot(corpus, owner, on_line[address.ordinal - 1 : address.ordinal])
    positions = opened_at(document, starts[0])
    if positions != on_line and address.last_line is None and not document.gaps:
        call.notes.append(f"That line has {len(on_line):,} items. This is the first, and `next` leads on.")
    return Spot(corpus, owner, positions)


def _checked_for_staleness(call: ToolCall, spot: Spot, address: Address) -> Spot:
    """Say so if the file has changed since an answer gave this place, and another text may be there."""
    file = spot.corpus.files[spot.owner]
    document = spot.corpus.documents[spot.owner]
    sheet = document.place(spot.positions.start).get("sheet")
    earlier = call.recent_hits.at(file, sheet, address)
    if earlier is None:
        elsewhere = call.recent_hits.last_in(file)
        if elsewhere is not None and elsewhere.file.stamp != file.stamp:
            call.notes.append(f"{file.shown} has changed since an answer showed it, so this place may be stale.")
        return spot
    if earlier.file.stamp == file.stamp:
        return spot
    holders = [position for position, text in enumerate(document.texts) if earlier.is_text(text)]
    if any(position in spot.positions for position in holders):
        return spot
    fate = "The text that was there has changed or is gone"
    if holders:
        fate = f"The text that was there is now at {address_of(file.shown, document, holders[0])}"
    call.notes.insert(0, f"{address} is stale: the file has changed. {fate}; this is what is there now.")
    return spot._replace(is_stale=True)
