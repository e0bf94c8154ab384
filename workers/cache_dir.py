"""The cache folder: where it is when no setting says, and making folders in it."""

import os
from pathlib import Path


def absolute(path: str | Path) -> Path:
    expanded = os.path.expanduser(str(path).strip())
    return Path(os.path.abspath(expanded))


def default_cache_dir() -> Path:
    # Not at the top, since the engine and its workers are told the folder.
    import platformdirs

    return absolute(platformdirs.user_cache_dir("mcp-local-semantics", appauthor=False))


def make_folders(*folders: Path) -> None:
    """Make each for its owner only. `mkdir` would give that mode to the last alone, so name the cache folder first."""
    for folder in folders:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
