"""Two versions of a table. Their items are rows, and cells are compared under the same header."""

import re
from collections import Counter
from collections.abc import Sequence

from .....errors import InputError
from ....items.corpus import Corpus
from ....readers.tables.names import fold
from ....text.wording import listed
from .texts import versions_of_items
from .version import Version, Versions
from .words import WordReader

_LEAST_SENTENCE_WORDS = 3
_DECIMAL = re.compile(r"-?\d+\.\d+")
_ISO_MOMENT = re.compile(r"(?P<day>\d{4}-\d\d-\d\d)[T ](?P<minute>\d\d:\d\d)(?P<second>:\d\d(?:\.\d+)?)?")

_CODE = re.compile(r"\S*\d\S*")
_NAME_OF_A_KEY = re.compile(r"(?i:(?:^|[\W_])(?:id|key|code|sku|no|nr|number|ref|isbn|ean|uuid|#)\.?$)|[a-z]I[dD]$")
_LEAST_COUNTED_ROWS = 3
_LEAST_SHARED_KEYS = 0.5
_LEAST_SAME_CELLS = 0.5


class _Columns:
    """A table's cells by column. Headers are known by their folded names."""

    def __init__(self, corpus: Corpus, *, uses_stored_values: bool) -> None:
        self._corpus = corpus
        self._rows = [corpus.cells(index) for index in range(len(corpus))]
        if uses_stored_values:
            self._rows = [row | _stored_values(corpus, index) for index, row in enumerate(self._rows)]
        if any(len(document.sheets) > 1 for document in corpus.documents):
            sheets = [corpus.place(index).get("sheet", "") for index in range(len(corpus))]
            self._rows = [{"sheet": sheet, **row} for sheet, row in zip(sheets, self._rows, strict=True)]
        self._spellings: dict[str, dict[str, None]] = {}
        for header in dict.fromkeys(map(tuple, self._rows)):
            for name in header:
                self._spellings.setdefault(fold(name) or name, {})[name] = None
        self.names = {folded: next(iter(spellings)) for folded, spellings in self._spellings.items()}

    def cells(self, folded: str) -> list[str]:
        spellings = self._spellings[folded]
        cells = [" ".join(row.get(name, "") for name in spellings) for row in self._rows]
        return [_plain(cell) for cell in cells]

    def rename(self, folded: str, new_folded: str) -> None:
        self._spellings[new_folded] = self._spellings.pop(folded)
        self.names[new_folded] = self.names.pop(folded)

    def version(self, compared: list[list[str]]) -> Version:
        rows = list(zip(*compared, strict=True))
        return Version(self._corpus, rows, rows)


def versions_of_tables(new: Corpus, old: Corpus, *, has_field: bool) -> Versions:
    """Both corpora of rows. With `has_field`, only their texts are compared."""
    are_workbooks = _is_workbook(new) and _is_workbook(old)
    new_columns = _Columns(new, uses_stored_values=are_workbooks)
    old_columns = _Columns(old, uses_stored_values=are_workbooks)
    is_one_format = new.files[0].ending == old.files[0].ending
    renamed = _renamed_columns(new_columns, old_columns)
    for new_name, old_name in renamed.items():
        old_columns.rename(old_name, new_name)
    shared: dict[str, tuple[list[str], list[str]]] = {}
    counters: list[str] = []
    for folded, name in new_columns.names.items():
        if folded not in old_columns.names:
            continue
        new_cells = new_columns.cells(folded)
        old_cells = old_columns.cells(folded)
        if counts_rows(new_cells, old_cells) and not shared:
            counters.append(name)
        elif is_one_format:
            shared[name] = (new_cells, old_cells)
        else:
            shared[name] = (list(map(_in_any_format, new_cells)), list(map(_in_any_format, old_cells)))

    keys = _keys(shared)
    if has_field:
        versions = versions_of_items(new, old)
        for version, own_keys in zip((versions.new, versions.old), keys or (), strict=False):
            # A price that another row had before is no sign of the same row.
            version.identities = list(zip(own_keys, version.identities, strict=True))
        if len(shared) > 1:
            versions.notes.append("Only `field` was compared; leave it out to compare every column.")
    else:
        versions = _by_cells(new_columns, old_columns, shared)
        if counters:
            versions.notes.append(f"The column {counters[0]} only counts the rows, and was not compared.")
    if not are_workbooks and any(document.stored_records for document in (*new.documents, *old.documents)):
        versions.notes.append("A sheet's cells were compared as they are shown, which may be rounded.")
    if renamed:
        names = [f"{old_columns.names[name]} → {new_columns.names[name]}" for name in renamed]
        versions.notes.append(f"Columns that were renamed, and compared all the same: {listed(names)}.")
    versions.keys = keys
    return versions


def _renamed_columns(new: _Columns, old: _Columns) -> dict[str, str]:
    """From a column that only the new version has to one that only the old has, if most of their cells are the same."""
    only_old = {name: Counter(filter(None, old.cells(name))) for name in old.names if name not in new.names}
    renamed: dict[str, str] = {}
    for name in (name for name in new.names if name not in old.names):
        cells = Counter(filter(None, new.cells(name)))
        shares = {other: (cells & own).total() / max(cells.total(), own.total(), 1) for other, own in only_old.items()}
        best = max(shares, key=shares.__getitem__, default=None)
        if best is not None and shares[best] >= _LEAST_SAME_CELLS:
            renamed[name] = best
            del only_old[best]
    return renamed


def _is_workbook(corpus: Corpus) -> bool:
    return any(document.sheets for document in corpus.documents)


def _stored_values(corpus: Corpus, index: int) -> dict[str, str]:
    """The values of a row that its sheet shows in another form, such as 10.4 as 10."""
    stored_records = corpus.document(index).stored_records
    record = corpus.record(index)
    if record is None or not stored_records:
        return {}
    return stored_records[record]


def _by_cells(new: _Columns, old: _Columns, shared: dict[str, tuple[list[str], list[str]]]) -> Versions:
    only_new = [name for folded, name in new.names.items() if folded not in old.names]
    only_old = [name for folded, name in old.names.items() if folded not in new.names]
    if not shared:
        raise InputError(
            f"The versions have no column to compare: the new has {listed(list(new.names.values()))}, and the old "
            f"{listed(list(old.names.values()))}. Name their text columns in `field` and `against_field`."
        )
    new_version = new.version([cells for cells, _ in shared.values()])
    old_version = old.version([cells for _, cells in shared.values()])
    versions = Versions(new_version, old_version, WordReader(is_verbatim=True), list(shared))
    if only_new:
        versions.notes.append(f"Columns that were added, and so not compared: {listed(only_new)}.")
    if only_old:
        versions.notes.append(f"Columns that were removed, and so not compared: {listed(only_old)}.")
    return versions


def _keys(shared: dict[str, tuple[list[str], list[str]]]) -> tuple[list[str], list[str]] | None:
    for position, (name, (new_cells, old_cells)) in enumerate(shared.items()):
        if is_key(name, new_cells, old_cells, is_first=position == 0):
            return new_cells, old_cells
    return None


def _plain(cell: str) -> str:
    """A cell without its wrapping, and without the full stop that closes a sentence."""
    words = cell.split()
    plain = " ".join(words)
    if len(words) >= _LEAST_SENTENCE_WORDS:
        return plain.removesuffix(".")
    return plain


def _in_any_format(cell: str) -> str:
    """One spelling for a value that each format writes in its own way: `2.50`, `TRUE`, `2026-11-30T00:00:00.000`."""
    if cell in ("TRUE", "True", "FALSE", "False"):
        return cell.lower()
    if _DECIMAL.fullmatch(cell):
        return _without_last_zeros(cell)
    moment = _ISO_MOMENT.fullmatch(cell)
    if moment is None:
        return cell
    second = _without_last_zeros(moment["second"] or ":00")
    time = moment["minute"] + second.removesuffix(":00")
    return moment["day"] if time == "00:00" else f"{moment['day']} {time}"


def _without_last_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number


def counts_rows(new: Sequence[str], old: Sequence[str]) -> bool:
    """Whether a column only numbers the rows, from 0 or 1, in both versions."""
    if min(len(new), len(old)) < _LEAST_COUNTED_ROWS:
        return False
    return _is_count(new) and _is_count(old)


def is_key(name: str, new: Sequence[str], old: Sequence[str], *, is_first: bool) -> bool:
    """Whether a column says which row is which. A price is a number that no two rows share too, so its name counts."""
    new_values = set(new)
    old_values = set(old)
    if len(new_values) < len(new) or len(old_values) < len(old):
        return False
    if len(new_values & old_values) < _LEAST_SHARED_KEYS * min(len(new), len(old)):
        return False
    if _NAME_OF_A_KEY.search(name):
        return True
    return is_first and all(map(_CODE.fullmatch, new_values | old_values))


def _is_count(cells: Sequence[str]) -> bool:
    if cells[0] not in ("0", "1"):
        return False
    return all(cell == str(number) for number, cell in enumerate(cells, start=int(cells[0])))
