"""The four tools by name."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ..answers.report import Report
from . import classify, cluster, compare
from .arguments import Arguments
from .call import ToolCall
from .search import arguments as search_arguments
from .search.tool import search


@dataclass(frozen=True)
class Tool:
    """A tool as a host lists it, and the function that runs it."""

    name: str
    title: str
    description: str
    arguments: type[Arguments]
    run: Callable[[ToolCall, Any], Awaitable[Report]]


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "semantic_search",
            "Search by meaning",
            search_arguments.DESCRIPTION,
            search_arguments.SearchArguments,
            search,
        ),
        Tool("compare_texts", "Compare texts", compare.DESCRIPTION, compare.CompareArguments, compare.compare),
        Tool("cluster_texts", "Cluster texts", cluster.DESCRIPTION, cluster.ClusterArguments, cluster.cluster),
        Tool("classify_texts", "Classify texts", classify.DESCRIPTION, classify.ClassifyArguments, classify.classify),
    )
}
