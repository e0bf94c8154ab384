"""A condition on a log or a table that is read in parts, of which some may lack a key or its values."""

from collections.abc import Mapping, Sequence

from ...errors import InputError
from ..readers.tables import FieldError
from ..readers.tables.names import matching_fields
from ..text.refusals import ExpressionError, NoColumnError
from .columns import Cells, Columns
from .evidence import ReadColumn
from .findings import FindingsInParts

_MAX_NOTES = 3


class ConditionInParts:
    """Call `filtered` for each part, and then `finish`."""

    def __init__(self, where: str, read_column: ReadColumn | None = None) -> None:
        self._where = where
        self._findings = FindingsInParts(read_column)
        self._names: dict[str, None] = {}
        """Those of all parts so far."""
        self._missed: dict[str, InputError] = {}
        """The refusal for each name that some part lacked."""
        self._unmet: Columns | None = None

    def filtered(
        self, cells: Sequence[Cells], given: Mapping[str, Sequence[str]], stored: Sequence[Cells] | None = None
    ) -> list[int]:
        """The rows of one part that meet the condition. The arguments are those of `Columns`. Raises InputError."""
        names = Columns(cells, given).names
        self._names |= dict.fromkeys(names)
        blank = [""] * len(cells)
        absent = {name: blank for name in self._missed if not matching_fields(names, name)}
        while True:
            columns = Columns(cells, {**absent, **given}, stored, findings=self._findings)
            try:
                chosen = columns.expression(self._where).true_rows()
                break
            except ExpressionError as cause:
                refusal = columns.refusal("where", cause)
                if not isinstance(cause, NoColumnError) or cause.name in absent:
                    raise refusal from None
                absent[cause.name] = blank
                self._missed[cause.name] = refusal
        if not chosen:
            self._unmet = columns
        return chosen

    def finish(self) -> list[str]:
        """The notes, without their last point. Raises FieldError for a column that no part had, and InputError."""
        for name, refusal in self._missed.items():
            if not matching_fields(list(self._names), name):
                raise FieldError(str(refusal))
        for cause in self._findings.open_refusals():
            raise InputError(f"`where` cannot be used. {cause}")
        return [note.removesuffix(".") for note in self._findings.notes[:_MAX_NOTES]]

    def none_meets(self) -> str:
        """What to tell the caller if no row was chosen. Empty if there was no row at all."""
        return str(self._unmet.none_meets()) if self._unmet else ""
