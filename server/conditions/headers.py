"""The names of a table's columns, where its rows may come from files that spell them differently."""

from collections.abc import Iterable, Mapping

from ..readers.tabular.names import fold


def spellings_by_name(rows: Iterable[Mapping[str, str]]) -> dict[str, list[str]]:
    """For each column, how the rows spell its name. `Status` in one file and `status` in another are one column."""
    headers = dict.fromkeys(map(tuple, rows))
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for header in headers for name in header):
        alike.setdefault(fold(name), []).append(name)
    columns: dict[str, list[str]] = {}
    for spellings in alike.values():
        if len(spellings) > 1 and any(len(set(spellings).intersection(header)) > 1 for header in headers):
            # A row has two of them, so they are different columns.
            columns |= {name: [name] for name in spellings}
        else:
            columns[spellings[0]] = spellings
    return columns
