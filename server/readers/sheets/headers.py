"""The signs by which a row on a sheet is the header of a table of its own, and no row of the table above it."""

from ..tabular.header import is_short_title, is_usual_name
from ..tabular.names import fold
from .sheet import Sheet, SheetRow

_SAMPLE_ROWS = 20
_MOST_TITLE_ROWS = 12
_PLACEHOLDERS = {"n/a", "na", "tbd", "tba", "tbc", "none", "null", "unknown", "pending", "new", "total", "subtotal"}


def is_names(row: SheetRow) -> bool:
    """Whether a row has several cells, and all are short titles."""
    return len(row.shown) > 1 and all(map(is_short_title, row.shown.values()))


def first_header(rows: list[SheetRow]) -> int | None:
    """The index of the first row of names that has rows below it."""
    for index, row in enumerate(rows[: min(_MOST_TITLE_ROWS, len(rows) - 1)]):
        if is_names(row):
            return index
    return None


class HeaderSigns:
    """Judges the rows of one sheet. A row is given by its index in a list of them."""

    def __init__(self, sheet: Sheet) -> None:
        self._declared: dict[int, set[int]] = {}
        """For each row, the columns in which the file says that a table begins."""
        for area in sheet.declared_tables:
            self._declared.setdefault(area.top, set()).add(area.left)

    def is_declared(self, row: SheetRow) -> bool:
        columns = self._declared.get(row.number)
        return columns is not None and len(row.shown) > 1 and not columns.isdisjoint(row.shown)

    def heads_its_rows(self, rows: list[SheetRow], index: int) -> bool:
        """Whether a row of names differs in kind from the rows below it."""
        row = rows[index]
        below = _block_below(rows, index)
        return _stands_out(row, below) or _is_over_values(row, below) or _has_usual_name(row)

    def starts_table(self, rows: list[SheetRow], header: int, title: int, index: int) -> bool:
        """Whether the row at `index` is a new header. The last one is at `header`, and its rows end before `title`."""
        row = rows[index]
        earlier = rows[header]
        above = rows[max(header + 1, title - _SAMPLE_ROWS) : title]
        below = _block_below(rows, index)
        if self.is_declared(row):
            return True
        if _shares_names(row, earlier) or (_stands_out(row, below) and _stands_out(row, above)):
            return True
        if _is_over_values(row, above) or (_is_over_values(row, below) and not _fits_under(row, earlier, above)):
            return True
        hints = [
            _has_usual_name(row),
            _is_over_phrases(row, below) and _is_over_phrases(row, above),
            _has_other_columns(row, earlier, below),
            title < index,
            rows[title].number - rows[title - 1].number > 2,
        ]
        is_about_names = any(hints[:3])
        return is_about_names and sum(hints) >= 2

    def is_table(self, rows: list[SheetRow], header: int, end: int, next_header: SheetRow) -> bool:
        """Whether the rows from `header` up to `end` are a table, and not some facts above one, such as its author."""
        names = rows[header]
        row_count = end - header - 1
        if row_count < 1 or any(name.endswith(":") for name in names.shown.values()):
            return False
        if self.is_declared(names) or len(names.shown) > 2 or len(names.shown) >= len(next_header.shown):
            return True
        return row_count > 1 and self.heads_its_rows(rows, header)


def _block_below(rows: list[SheetRow], index: int) -> list[SheetRow]:
    """The first rows after a row, up to an empty one."""
    block = rows[index + 1 : index + 2]
    for row in rows[index + 2 : index + _SAMPLE_ROWS]:
        if row.number > block[-1].number + 1:
            break
        block.append(row)
    return block


def _shares_names(row: SheetRow, header: SheetRow) -> bool:
    names = set(map(fold, row.shown.values()))
    shared = names.intersection(map(fold, header.shown.values()))
    return 2 * len(shared) >= len(names)


def _stands_out(row: SheetRow, others: list[SheetRow]) -> bool:
    bold = [other for other in others if other.is_bold]
    return row.is_bold and 2 * len(bold) < len(others)


def _has_usual_name(row: SheetRow) -> bool:
    return any(map(is_usual_name, row.shown.values()))


def _has_other_columns(row: SheetRow, header: SheetRow, below: list[SheetRow]) -> bool:
    """Whether a row and those below it all fill columns other than those of a header."""
    columns = row.shown.keys()
    return columns != header.shown.keys() and all(other.shown.keys() == columns for other in below)


def _is_over_values(row: SheetRow, others: list[SheetRow]) -> bool:
    """Whether a row has a word in a column in which the others have only numbers or dates."""
    for column, name in row.shown.items():
        cells = [other.stored.get(column) or other.shown[column] for other in others if column in other.shown]
        if cells and fold(name) not in _PLACEHOLDERS and all(map(_is_value, cells)):
            return True
    return False


def _fits_under(row: SheetRow, header: SheetRow, above: list[SheetRow]) -> bool:
    """Whether a row could go on with the table above it: it has the same columns, and those hold values and words."""
    if row.shown.keys() != header.shown.keys():
        return False
    return any(_is_value(cell) for other in above for cell in other.shown.values())


def _is_over_phrases(row: SheetRow, others: list[SheetRow]) -> bool:
    """Whether a row has a word or two in a column in which the others have only longer texts."""
    for column, name in row.shown.items():
        lengths = [len(other.shown[column].split()) for other in others if column in other.shown]
        if lengths and min(lengths) > len(name.split()) + 1:
            return True
    return False


def _is_value(cell: str) -> bool:
    return cell.lstrip("-+$€£¥(")[:1].isdigit()
