"""What a parser found in a packed file, in a form that is stored, so that no document is parsed twice."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from ..wording import well_formed
from .content import Block, Content, ReadOptions
from .grids import tables_of


@dataclass
class Extract:
    """Holds what an earlier parse gave, or takes what the next one gives."""

    packed: bytes = b""

    def content(self, parse: Callable[[], Content], options: ReadOptions) -> Content:
        content = self._unpack() if self.packed else self._keep(parse())
        if content.grids:
            content.tables += tables_of(content.grids, options)
        return content

    def _unpack(self) -> Content:
        blocks, grids, notes = json.loads(self.packed)
        return Content([Block(*block) for block in blocks], notes=notes, grids=grids)

    def _keep(self, content: Content) -> Content:
        content.blocks = [block._replace(text=well_formed(block.text)) for block in content.blocks]
        # Text that only bears a packed format's ending is read anew for each call's options.
        if not (content.tables or content.is_verbatim):
            stored = [content.blocks, content.grids, content.notes]
            self.packed = json.dumps(stored, separators=(",", ":")).encode()
        return content
