"""The answers as types, in one file for each tool. docs/reference says what each field means."""

from .classify import ClassifyAnswer
from .cluster import ClusterAnswer
from .compare import CompareAnswer
from .search import SearchAnswer

__all__ = ["ClassifyAnswer", "ClusterAnswer", "CompareAnswer", "SearchAnswer"]
