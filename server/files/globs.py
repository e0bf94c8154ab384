"""Globs, matched during a walk so that it enters only the folders that can hold a match."""

import fnmatch
import re
import unicodedata
from collections.abc import Callable
from pathlib import PurePath

from ...errors import InputError

_WILDCARD = re.compile(r"[*?[]")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_ALTERNATIVES = 64


def is_glob(named: str) -> bool:
    return bool(_WILDCARD.search(named) or _BRACES.search(named))


def composed(name: str) -> str:
    """One form for the letters that Unicode can write in two."""
    return unicodedata.normalize("NFC", name)


def _matches(name: str, part: str) -> bool:
    """Brackets are a set of characters, and also themselves, as in the route `[id]`."""
    return fnmatch.fnmatch(name, part) or ("[" in part and fnmatch.fnmatch(name, part.replace("[", "[[]")))


def split_glob(pattern: str, is_folder: Callable[[str], bool]) -> tuple[str, tuple[str, ...]]:
    """The folder that a pattern starts in, and its parts from there on."""
    parts = PurePath(pattern).parts
    fixed = 0
    # A folder such as app/[id] means itself.
    while fixed < len(parts) - 1 and (
        not _WILDCARD.search(parts[fixed]) or is_folder(str(PurePath(*parts[: fixed + 1])))
    ):
        fixed += 1
    return str(PurePath(*parts[:fixed])), parts[fixed:]


def expand_braces(pattern: str) -> list[str]:
    done, pending = list[str](), [pattern]
    while pending:
        current = pending.pop()
        if braces := _BRACES.search(current):
            choices = reversed(braces[1].split(","))
            pending += [current[: braces.start()] + choice + current[braces.end() :] for choice in choices]
        else:
            done.append(current)
        if len(done) + len(pending) > _MAX_ALTERNATIVES:
            raise InputError(f"A glob may have at most {_MAX_ALTERNATIVES} alternatives in braces. Use a wildcard.")
    return done


class Glob:
    """Matches a path one name at a time. A state is how many parts are used up; a matched folder is taken whole."""

    def __init__(self, parts: tuple[str, ...]) -> None:
        self._parts = (*map(composed, parts), "**")
        self._end = len(parts)
        self.start = self._with_skips({0})
        self._is_sweeping = not parts or "**" in parts or parts[-1] == "*"

    def step(self, states: frozenset[int], name: str) -> frozenset[int]:
        if not self._end:
            return states
        parts, name = self._parts, composed(name)
        return self._with_skips({n + (parts[n] != "**") for n in states if _matches(name, parts[n])})

    def accepts(self, states: frozenset[int]) -> bool:
        return self._end in states

    def honours_ignore(self, states: frozenset[int]) -> bool:
        """`logs/*.log` asks for those files even if they are ignored. `*`, `**` and a matched folder do not."""
        return self._is_sweeping or self.accepts(states) or all(self._parts[n] == "*" for n in states)

    def spells_out(self, name: str) -> bool:
        """Whether the pattern asks for this very name, or for its kind, as `*.lock` does."""
        return name in self._parts or any(
            part.endswith(("lock", ".map", ".min.js")) and _matches(name, part) for part in self._parts
        )

    def names_hidden(self, name: str) -> bool:
        return any(part.startswith(".") and fnmatch.fnmatch(name, part) for part in self._parts)

    def _with_skips(self, states: set[int]) -> frozenset[int]:
        for n in range(self._end):
            if n in states and self._parts[n] == "**":
                states.add(n + 1)
        return frozenset(states)
