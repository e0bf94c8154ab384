"""Run a tool as a streamed job."""

from pathlib import Path

from ...errors import InputError
from ..answers.report import Report
from ..corpora.large_tables import LargeTables, LargeTablesError
from ..tools.arguments import Arguments
from ..tools.call import ToolCall
from ..tools.classify import ClassifyArguments
from ..tools.cluster import ClusterArguments
from ..tools.compare import CompareArguments
from ..tools.search.arguments import SearchArguments
from .classify import classify
from .cluster import cluster
from .duplicates import find_duplicates
from .job import Job
from .matching import match_lists
from .search import search
from .two_lists import open_first


async def run_streamed(call: ToolCall, arguments: Arguments, large: LargeTablesError, cache_dir: Path) -> Report:
    """`large` is what the tool raised when it met the tables."""
    if isinstance(arguments, CompareArguments) and arguments.against and arguments.paths:
        first = await open_first(call, arguments, arguments.paths)
        report = await match_lists(Job(call, arguments, first, cache_dir), arguments, arguments.against)
    elif large.walk.argument == "paths":
        tables = LargeTables(large.walk, large.options, arguments.condition, call.checkpoint)
        report = await _run_on_one_list(Job(call, arguments, tables, cache_dir))
    elif large.walk.argument == "against":
        raise InputError(f"{large} To match with more, save the texts to a file and pass `paths`.")
    else:
        raise InputError(f"{large} Give a part of them.")
    # Steps that ran for the sample and for all the rows may have said the same.
    call.notes[:] = dict.fromkeys(call.notes)
    return report


async def _run_on_one_list(job: Job) -> Report:
    arguments = job.arguments
    if isinstance(arguments, SearchArguments):
        return await search(job, arguments)
    if isinstance(arguments, ClassifyArguments):
        return await classify(job, arguments)
    if isinstance(arguments, ClusterArguments):
        return await cluster(job, arguments)
    assert isinstance(arguments, CompareArguments)
    return await find_duplicates(job, arguments)
