"""The shell command that does the same job as a call."""

import json
import os
import shlex
import subprocess
from typing import Any

from ..files.roots import Roots
from .arguments import Arguments

_NOT_OPTIONS = ("query", "paths", "max_chars", "offset")
_PATH_OPTIONS = ("against", "examples_path")
_PAGE_FILE = "page.html"
_MOST_CHARS = 3000


def advice_for(arguments: Arguments, roots: Roots) -> str:
    """How to do a job all the same that is too large for one call."""
    command = command_for(arguments, roots)
    if len(command) > _MOST_CHARS or arguments.inline:
        return "Narrow it with `where`, or give the same arguments to the `local-semantics` command in a shell."
    return f"Narrow it with `where`, or do the whole job in a shell, with no limit:\n{command}"


def command_for(arguments: Arguments, roots: Roots, *more_words: str) -> str:
    """It works from any folder, and is quoted for this system's shell. `more_words` are further options."""
    given = arguments.model_dump(exclude_unset=True, exclude_none=True)
    words = ["local-semantics", arguments.command]
    positional = [_absolute(path, roots) for path in given.get("paths", [])]
    if "query" in given:
        positional.insert(0, given["query"])
    options: list[str] = []
    for name, value in given.items():
        if name not in _NOT_OPTIONS:
            options += _option(name, value, roots)
    options += more_words
    if any(word.startswith("-") for word in positional):
        words += [*options, "--", *positional]
    else:
        words += [*positional, *options]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _option(name: str, value: Any, roots: Roots) -> list[str]:
    if name == "html":
        return ["--html", _PAGE_FILE] if value else []
    flag = "label" if name == "labels" else name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    words: list[str] = []
    for entry in value if isinstance(value, list) else [value]:
        text = json.dumps(entry, ensure_ascii=False) if isinstance(entry, dict) else str(entry)
        if name in _PATH_OPTIONS:
            text = _absolute(text, roots)
        words += [f"--{flag}={text}"] if text.startswith("-") else [f"--{flag}", text]
    return words


def _absolute(path: str, roots: Roots) -> str:
    """A path that means the same from any folder."""
    if path == "-" or path.startswith(("!", "~")) or not roots.folders:
        return path
    joined = [os.path.join(root, path) for root in roots.folders]
    existing = [candidate for candidate in joined if os.path.exists(candidate)]
    return (existing or joined)[0]
