"""The four tools by name. Each has a folder, whose `steps.py` shows what it does."""

from collections.abc import Awaitable
from dataclasses import dataclass
from importlib import import_module

from ..answers.report import Report
from ..pipeline.arguments import Arguments
from ..pipeline.call import ToolCall


@dataclass(frozen=True)
class Tool:
    """A tool as a host lists it. Its steps are imported at its first call, so that the list is there soon."""

    name: str
    title: str
    command: str
    """Also the name of its folder, and of the function in its steps that runs it."""

    @property
    def arguments(self) -> type[Arguments]:
        return getattr(import_module(f".{self.command}.arguments", __name__), f"{self.command.title()}Arguments")

    def run(self, call: ToolCall, arguments: Arguments) -> Awaitable[Report]:
        return getattr(import_module(f".{self.command}.steps", __name__), self.command)(call, arguments)


TOOLS = {
    tool.name: tool
    for tool in (
        Tool("semantic_search", "Search by meaning", "search"),
        Tool("compare_texts", "Compare texts", "compare"),
        Tool("cluster_texts", "Cluster texts", "cluster"),
        Tool("classify_texts", "Classify texts", "classify"),
    )
}
