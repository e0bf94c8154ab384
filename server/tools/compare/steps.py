"""compare_texts: the close pairs of one list, the partners of its items in a second, or the changes between two."""

from ...answers.report import Report
from ...pipeline.call import ToolCall
from .arguments import CompareArguments
from .changes import compare_versions
from .duplicates import compare_within
from .matching import match_lists


async def compare(call: ToolCall, arguments: CompareArguments) -> Report:
    call.notes += arguments.unused()
    if not arguments.against:
        return await compare_within(call, arguments)
    if arguments.changes:
        return await compare_versions(call, arguments, arguments.against)
    return await match_lists(call, arguments, arguments.against)
