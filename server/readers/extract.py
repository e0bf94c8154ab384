"""What a parser found in a packed file, in a form that is stored, so that no document is parsed twice."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from ..text.wording import well_formed
from .content import Block, Content, ReadOptions
from .tables.sheets import Sheet
from .tables.sheets.tables import tables_of


@dataclass
class Extract:
    """Holds what an earlier parse gave, or takes what the next one gives."""

    packed: bytes = b""

    def content(self, parse: Callable[[], Content], options: ReadOptions) -> Content:
        content = self._unpack() if self.packed else self._keep(parse())
        for sheet in content.sheets:
            content.tables += tables_of(sheet, options.field)
        return content

    def _unpack(self) -> Content:
        stored_blocks, stored_sheets, notes = json.loads(self.packed)
        blocks = [Block(*block) for block in stored_blocks]
        sheets = [Sheet.from_json(sheet) for sheet in stored_sheets]
        return Content(blocks, notes=notes, sheets=sheets)

    def _keep(self, content: Content) -> Content:
        content.blocks = [block._replace(text=well_formed(block.text)) for block in content.blocks]
        # Text that only bears a packed format's ending is read anew for each call's options.
        if not (content.tables or content.is_verbatim):
            sheets = [sheet.as_json() for sheet in content.sheets]
            stored = [content.blocks, sheets, content.notes]
            self.packed = json.dumps(stored, separators=(",", ":"), check_circular=False).encode()
        return content
