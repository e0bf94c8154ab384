"""What is held back once a file's text is known: its secrets, and in a walk all of a file that nobody wrote to read."""

import itertools
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ..files import machine_made, secrets
from ..files.file import File
from ..readers.content import Content
from ..readers.masking import MARK, Syntax, is_secret_cell, is_secret_column, mark_for, masked, syntax_of
from ..readers.tables import Row

_ROWS_AT_ONCE = 256
_KEY_FILE_CHARS = 20_000
_OF_A_KEY = re.compile(
    rf"{re.escape(MARK)}\w\w\]|-{{4,}}[A-Z\d ]+-{{4,}}|^[\w-]+: .*|[A-Za-z0-9+/=]{{40,}}|\s", re.MULTILINE
)
_LOGIN_COLUMN = re.compile(r"(?i)(?:login_)?(?:url|uri|web ?site)")
_JSON_STRING = re.compile(r'"([^"\\]{3,40})"')


class LeftOutError(Exception):
    """A file is not for a walk. The message is the reason under which it is counted."""


def screen(file: File, content: Content) -> None:
    """Mask the secrets. Raises LeftOutError if the text shows that a walk should not have this file."""
    _mask(content, file.ending)
    if file.named:
        return
    if _is_only_a_key(content) or _is_export_of_logins(content):
        raise LeftOutError(secrets.REASON)
    if _is_machine_code(file, content):
        raise LeftOutError(machine_made.REASON)


def masked_rows(rows: list[Row]) -> list[Row]:
    """Without any secret, it is the same list."""
    names = set(itertools.chain.from_iterable(row.cells for row in rows))
    secret_columns = set(filter(is_secret_column, names))
    cells = "\n\n".join([*(cell for row in rows for cell in row.cells.values()), *(row.raw for row in rows if row.raw)])
    if not secret_columns and masked(cells) is cells:
        return rows
    return [_masked_row(row, secret_columns) for row in rows]


def may_hold_secret(packed: bytes) -> bool:
    """For what is stored as JSON. It errs on the side of yes."""
    text = packed.decode(errors="replace").replace("\\n", "\n").replace('\\"', '"')
    if masked(text, "config") is not text:
        return True
    may_have_column = any(hint in text.lower() for hint in ("pass", "pwd", "totp", "key", "secret"))
    return may_have_column and any(map(is_secret_column, set(_JSON_STRING.findall(text))))


def has_marks(texts: list[str]) -> bool:
    return any(MARK in text for text in texts)


def _mask(content: Content, ending: str) -> None:
    for number, block in enumerate(content.blocks):
        syntax: Syntax = syntax_of(ending, is_code=block.genre == "code")
        content.blocks[number] = block._replace(text=masked(block.text, syntax))
    for number, table in enumerate(content.tables):
        outside_rows = tuple(map(masked, table.outside_rows))
        content.tables[number] = replace(table, rows=partial(_rows_of, table.rows), outside_rows=outside_rows)
    for attachment in content.attachments:
        _mask(attachment.content, posixpath.splitext(attachment.name)[1].lower())


def _rows_of(read: Callable[[], Iterator[Row]]) -> Iterator[Row]:
    rows = read()
    while some_rows := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        yield from masked_rows(some_rows)


def _masked_row(row: Row, secret_columns: set[str]) -> Row:
    cells = {
        name: mark_for(cell) if name in secret_columns and is_secret_cell(cell) else masked(cell)
        for name, cell in row.cells.items()
    }
    wording = {name: masked(text) for name, text in row.wording.items()}
    stored = {name: value for name, value in row.stored.items() if cells.get(name) == row.cells.get(name)}
    section = row.section and masked(row.section)
    return row._replace(cells=cells, wording=wording, stored=stored, raw=masked(row.raw), section=section)


def _is_only_a_key(content: Content) -> bool:
    text = content.blocks[0].text if content.is_verbatim else ""
    has_key = MARK in text and ("PRIVATE KEY" in text or "Private-Lines" in text)
    return has_key and len(text) <= _KEY_FILE_CHARS and len(_OF_A_KEY.sub("", text)) < 4


def _is_export_of_logins(content: Content) -> bool:
    headers = [table.header for table in content.tables]
    return (
        len(headers) == 1 and any(map(is_secret_column, headers[0])) and any(map(_LOGIN_COLUMN.fullmatch, headers[0]))
    )


def _is_machine_code(file: File, content: Content) -> bool:
    if not content.is_verbatim or content.blocks[0].genre != "code":
        return False
    # A walk lets such a name through only if its glob spelled it out.
    if machine_made.is_machine_name(posixpath.basename(file.shown), is_folder=False):
        return False
    return machine_made.is_machine_code(content.blocks[0].text, file.ending)
