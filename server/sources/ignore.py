""".gitignore rules. Verdicts are remembered, since matching costs far more than listing a folder."""

import os
from functools import lru_cache

import pathspec

from ...workers.memo import WordMemo
from .files import Stamp, read_bytes, stamp_of

_MAX_FILE_BYTES = 1 << 20

Rules = tuple[tuple[int, WordMemo[str, bool | None]], ...]
"""Innermost first: where paths below each .gitignore's folder begin, and that file's verdicts."""


def with_folder(rules: Rules, folder: str) -> Rules:
    """`rules`, and those of the .gitignore in `folder` if it has one."""
    path = os.path.join(folder, ".gitignore")
    try:
        return ((len(os.path.join(folder, "")), _verdicts(path, stamp_of(os.lstat(path)))), *rules)
    except OSError:
        return rules


def above(folder: str, top: str | None) -> Rules:
    """The rules that `folder` inherits, up to its repository or to `top`. None if it is itself ignored, yet named."""
    parents: list[str] = []
    current = folder
    while current != top and not os.path.exists(os.path.join(current, ".git")):
        if os.path.dirname(current) == current:
            return ()
        current = os.path.dirname(current)
        parents.append(current)
    rules: Rules = ()
    for parent in reversed(parents):
        rules = with_folder(rules, parent)
    return () if is_ignored(rules, folder + os.sep) else rules


def is_ignored(rules: Rules, path: str) -> bool:
    """A folder's path ends with a separator."""
    for start, verdicts in rules:
        if (verdict := verdicts[path[start:]]) is not None:
            return verdict
    return False


@lru_cache(maxsize=256)
def _verdicts(path: str, _stamp: Stamp) -> WordMemo[str, bool | None]:
    lines = read_bytes(path, _MAX_FILE_BYTES).decode("utf-8-sig", "replace").splitlines()
    spec = pathspec.GitIgnoreSpec.from_lines(filter(_is_pattern, lines))
    return WordMemo(lambda relative: spec.check_file(relative).include)


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot parse."""
    try:
        pathspec.GitIgnoreSpec.from_lines([line])
    except Exception:
        return False
    return True
