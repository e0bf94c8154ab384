"""Cells that stand for no value, and signs in their full-width form."""

# These mean "no value" in a column of any type.
_SURE_MARKS = frozenset(("n/a", "#n/a", "null", "(null)", "nan", "<na>", "\\n"))
# Among words, these may be values: NA is a region, and None a category.
_LIKELY_MARKS = frozenset("na n.a. n.a none nil nat - -- – — ? . #div/0! #value! #ref! #num! undefined".split())
# MySQL's date that is none.
_LIKELY_MARKS |= {"0000-00-00", "0000-00-00 00:00:00"}
_LONGEST_MARK = 19
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NARROW |= str.maketrans("\u3000\u00a0\u202f\u2009−’￥￡٫٬", "    -'¥£.,")


def is_sure_mark(cell: str) -> bool:
    return len(cell) <= _LONGEST_MARK and cell.lower() in _SURE_MARKS


def is_mark(cell: str) -> bool:
    return len(cell) <= _LONGEST_MARK and (cell.lower() in _LIKELY_MARKS or is_sure_mark(cell))


def narrowed(cell: str) -> str:
    """The cell without space around it, and with ASCII in place of full-width signs and special spaces."""
    if not cell.isascii():
        cell = cell.translate(_NARROW)
    return cell.strip()
