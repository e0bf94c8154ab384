"""compare_texts: the close pairs of one list, the partners of its items in a second, or the changes between two."""

from ...answers.report import Report
from ..call import ToolCall
from .arguments import CompareArguments
from .changes import compare_versions
from .one_list import compare_within
from .two_lists import match_lists

__all__ = ["DESCRIPTION", "CompareArguments", "compare"]

DESCRIPTION = """Use it to find duplicates, match two lists or see what changed. Pass `paths`; paste no files. For \
a table set brief=true. Repeats: call without duplicates_above to see cut_offs, then with a safe one, and keep the \
rows of `table` (a CSV file) whose duplicate_of is empty. Texts that differ in a number, unit, negation or must/may \
score as copies, so read `differs`. Copied code: across_files=true. To match A to B (products, names, tickets to a \
FAQ) give B in `against`: `table` is the join; sort and cut it by `confidence`. Two versions of a contract or table, \
in any formats: changes=true, the new in `paths` and the old in `against`."""


async def compare(call: ToolCall, arguments: CompareArguments) -> Report:
    call.notes += arguments.unused()
    if not arguments.against:
        return await compare_within(call, arguments)
    if arguments.changes:
        return await compare_versions(call, arguments, arguments.against)
    return await match_lists(call, arguments, arguments.against)
