"""The four tools by name. Each has a folder, whose `__init__.py` shows its steps."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ..answers.report import Report
from ..pipeline.arguments import Arguments
from ..pipeline.call import ToolCall
from . import classify, cluster, compare, search
from .classify.arguments import ClassifyArguments
from .cluster.arguments import ClusterArguments
from .compare.arguments import CompareArguments
from .search.arguments import SearchArguments


@dataclass(frozen=True)
class Tool:
    """A tool as a host lists it, and the function that runs it."""

    name: str
    title: str
    arguments: type[Arguments]
    run: Callable[[ToolCall, Any], Awaitable[Report]]


TOOLS = {
    tool.name: tool
    for tool in (
        Tool("semantic_search", "Search by meaning", SearchArguments, search.search),
        Tool("compare_texts", "Compare texts", CompareArguments, compare.compare),
        Tool("cluster_texts", "Cluster texts", ClusterArguments, cluster.cluster),
        Tool("classify_texts", "Classify texts", ClassifyArguments, classify.classify),
    )
}
