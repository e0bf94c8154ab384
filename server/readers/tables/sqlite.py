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
        # These hold the inner workings of a full-text index.
        shadows = {row[1] for row in database.execute("PRAGMA table_list") if row[2] == b"shadow"}
        content = Content()
        for name in [name.decode() for (name,) in database.execute(_NAMES) if name not in shadows]:
            try:
                database.execute(f"{_all_of(name)} LIMIT 0")
            except sqlite3.OperationalError as error:
                content.notes.append(f"skipped {name} ({error})")
            else:
                content.tables.append(Table(partial(_rows, source.path, name), sheet=name))
    return content


def _all_of(name: str) -> str:
    quoted = name.replace('"', '""')
    return f'SELECT * FROM "{quoted}"'


def _rows(path: str, name: str) -> Iterator[Row]:
    """One statement reads them all, so they are of one moment. Lines count as in the same table's CSV file."""
    with _opened(path) as database:
        cursor = database.execute(_all_of(name))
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
        raise NotNowError(f"could not be read ({error}); if another program has it locked, try again") from None
