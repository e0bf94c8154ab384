"""What a parser found in a packed file, in a form that is stored, so that no document is parsed twice."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ..wording import well_formed
from . import read_content
from .cells import Record
from .content import Block, Content, ReadOptions, Source
from .delimited import read_grid


@dataclass
class Extract:
    packed: bytes = b""

    def content(self, source: Callable[[], Source], options: ReadOptions) -> Content:
        if self.packed:
            blocks, grids, notes = json.loads(self.packed)
            found = Content([Block(*block) for block in blocks], notes=notes, grids=grids)
        else:
            found = read_content(source())
            found.blocks = [block._replace(text=well_formed(block.text)) for block in found.blocks]
            if not (found.tables or found.is_verbatim):
                self.packed = json.dumps([found.blocks, found.grids, found.notes], separators=(",", ":")).encode()
        found.tables += [
            read_grid(partial(_records, rows), options.field, name or None) for name, rows in found.grids.items()
        ]
        return found


def _records(rows: list[list[str]]) -> Iterator[Record]:
    return (Record(cells, number, number) for number, cells in enumerate(rows, 1) if "".join(cells).strip())
