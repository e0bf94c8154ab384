"""What a walk leaves out once it has seen a file's text: keys, and code that a program wrote."""

import posixpath
from collections.abc import Iterator

from ..files import machine_made, secrets
from ..files.file import File
from ..readers.content import Content

_LEAST_KEY_CHARS = 60


class LeftOutError(Exception):
    """A file is not for a walk. The message is the reason under which it is counted."""


def screen(file: File, content: Content) -> None:
    """Raise LeftOutError if the text shows that a walk should not have this file."""
    if file.named:
        return
    if holds_private_key(content):
        raise LeftOutError(secrets.REASON)
    if _is_machine_code(file, content):
        raise LeftOutError(machine_made.REASON)


def holds_private_key(content: Content) -> bool:
    return any(secrets.holds_private_key(text) for text in _long_texts(content))


def _long_texts(content: Content) -> Iterator[str]:
    for block in content.blocks:
        yield block.text
    for table in content.tables:
        for row in table.rows():
            yield from (cell for cell in row.cells.values() if len(cell) > _LEAST_KEY_CHARS)


def _is_machine_code(file: File, content: Content) -> bool:
    if not content.is_verbatim or content.blocks[0].genre != "code":
        return False
    # A walk lets such a name through only if its glob spelled it out.
    if machine_made.is_machine_name(posixpath.basename(file.shown), is_folder=False):
        return False
    return machine_made.is_machine_code(content.blocks[0].text, file.ending)
