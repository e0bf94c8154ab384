"""Search, compare, cluster and classify text by meaning, on this computer."""

from typing import TYPE_CHECKING, Any

from .errors import SemanticsError

if TYPE_CHECKING:
    from .server.answers.types import ClassifyAnswer, ClusterAnswer, CompareAnswer, SearchAnswer
    from .server.api import AsyncSemantics
    from .server.blocking import Semantics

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

    module = {"AsyncSemantics": "api", "Semantics": "blocking"}.get(name, "answers.types")
    return getattr(import_module(f".server.{module}", __name__), name)
