"""Where the cache is when no setting says."""

import os
from pathlib import Path

import platformdirs


def absolute(path: str | Path) -> Path:
    expanded = os.path.expanduser(str(path).strip())
    return Path(os.path.abspath(expanded))


def default_cache_dir() -> Path:
    return absolute(platformdirs.user_cache_dir("mcp-local-semantics", appauthor=False))
