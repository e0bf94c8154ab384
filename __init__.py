"""Search, compare, cluster and classify text by meaning, on this computer."""

from typing import TYPE_CHECKING, Any

from .errors import SemanticsError

if TYPE_CHECKING:
    from .server.api import AsyncSemantics
    from .server.blocking import Semantics
    from .server.tools.classify.answer import ClassifyAnswer
    from .server.tools.cluster.answer import ClusterAnswer
    from .server.tools.compare.answer import CompareAnswer
    from .server.tools.search.answer import SearchAnswer

__all__ = [
    "AsyncSemantics",
    "ClassifyAnswer",
    "ClusterAnswer",
    "CompareAnswer",
    "SearchAnswer",
    "Semantics",
    "SemanticsError",
]


def __getattr__(name: str) -> Any:
    """Loaded on first use, since every worker imports this package too."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    of_a_tool = f"tools.{name.removesuffix('Answer').lower()}.answer"
    module = {"AsyncSemantics": "api", "Semantics": "blocking"}.get(name, of_a_tool)
    return getattr(import_module(f".server.{module}", __name__), name)
