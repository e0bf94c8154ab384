"""Why a value or an expression is refused. Each message is the cause, with a spelling that works."""


class ExpressionError(Exception):
    """The expression cannot be used, whatever the cells hold."""


class NoColumnError(ExpressionError):
    def __init__(self, name: str, advice: str = "Write one SQLite expression, with text in single quotes.") -> None:
        super().__init__(f"no such column: {name}. {advice}")
        self.name = name


class MismatchError(ExpressionError):
    """A column or a value cannot be read as what it meets."""


class UnclearError(MismatchError):
    """A column or a value can be read in two ways."""


class MixedUnitsError(UnclearError):
    """A column's numbers are not all in one unit."""
