"""The tables and views of a SQLite file, which is only read. Another program may write to it meanwhile."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from ..content import Content, NotNowError, Source, UnreadableError
from . import Row, Table
from .names import unique_names
from .sheets import value_text

_LOCK_SECONDS = 10
_NAMES = r"SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'"


def read(source: Source) -> Content:
    if not source.path:
        raise UnreadableError("is a database; save it to a file, and name that")
    with _opened(source.path) as database:
        names = [name.decode() for (name,) in database.execute(_NAMES)]
    return Content(tables=[Table(partial(_rows, source.path, name), sheet=name) for name in names])


def _rows(path: str, name: str) -> Iterator[Row]:
    """One statement reads them all, so they are of one moment. Lines count as in the same table's CSV file."""
    quoted = name.replace('"', '""')
    with _opened(path) as database:
        cursor = database.execute(f'SELECT * FROM "{quoted}"')
        names = unique_names([column[0] for column in cursor.description])
        for line, values in enumerate(cursor, 2):
            yield Row({name: value_text(value).strip() for name, value in zip(names, values, strict=True)}, line, line)


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True, timeout=_LOCK_SECONDS)) as database:
            database.text_factory = bytes
            database.execute("PRAGMA trusted_schema = OFF")
            yield database
    except sqlite3.Error as error:
        raise NotNowError(f"could not be read ({error}); name one table after a #, or try again") from None
