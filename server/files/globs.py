"""Globs, matched during a walk so that it enters only the folders that can hold a match."""

import fnmatch
import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import PurePath

from ...errors import InputError
from .real_paths import composed

States = frozenset[int]
"""The ways in which a path can have matched so far, each as the number of the pattern's parts that are used up."""

_WILDCARD = re.compile(r"[*?[]")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_FLAGS = re.IGNORECASE if os.name == "nt" else re.NOFLAG
_MAX_ALTERNATIVES = 64
_MACHINE_MADE_ENDINGS = ("lock", ".map", ".min.js")


def is_glob(named: str) -> bool:
    return bool(_WILDCARD.search(named) or _BRACES.search(named))


def split_glob(pattern: str, is_folder: Callable[[str], bool]) -> tuple[str, tuple[str, ...]]:
    """The folder that a pattern starts in, and its parts from there on."""
    parts = PurePath(pattern).parts
    start = PurePath()
    for place, part in enumerate(parts[:-1]):
        # A folder such as app/[id] means itself.
        if _WILDCARD.search(part) and not is_folder(str(start / part)):
            return str(start), parts[place:]
        start /= part
    return str(start), parts[-1:]


def expand_braces(pattern: str) -> list[str]:
    """The patterns `a.py` and `a.md` for `a.{py,md}`."""
    expanded: list[str] = []
    waiting = [pattern]
    while waiting:
        current = waiting.pop()
        braces = _BRACES.search(current)
        if braces:
            before = current[: braces.start()]
            after = current[braces.end() :]
            choices = braces[1].split(",")
            waiting += [before + choice + after for choice in reversed(choices)]
        else:
            expanded.append(current)
        if len(expanded) + len(waiting) > _MAX_ALTERNATIVES:
            raise InputError(f"A glob may have at most {_MAX_ALTERNATIVES} alternatives in braces. Use a wildcard.")
    return expanded


class Glob:
    """A pattern that is matched one name at a time. A folder that matches is taken whole."""

    def __init__(self, parts: tuple[str, ...]) -> None:
        self._parts = (*map(composed, parts), "**")
        self._end = len(parts)
        self._is_sweeping = not parts or "**" in parts or parts[-1] == "*"
        self._reach = [self._with_skips(state) for state in range(self._end + 1)]
        self.start = self._reach[0]

    def step(self, states: States, name: str) -> States:
        """The states after one more name. There are none if no path that goes on from there can match."""
        if not self._end:
            return states
        name = composed(name)
        after: States = frozenset()
        for state in states:
            part = self._parts[state]
            if part == "**":
                after |= self._reach[state]
            elif _matches(name, part):
                after |= self._reach[state + 1]
        return after

    def accepts(self, states: States) -> bool:
        return self._end in states

    def honours_ignore(self, states: States) -> bool:
        """Whether ignored entries are skipped. `logs/*.log` asks for them; `*`, `**` and a matched folder do not."""
        if self._is_sweeping or self.accepts(states):
            return True
        return all(self._parts[state] == "*" for state in states)

    def spells_out(self, name: str) -> bool:
        """Whether the pattern asks for this very name, or for its kind, as `*.lock` does."""
        if name in self._parts:
            return True
        return any(part.endswith(_MACHINE_MADE_ENDINGS) and _matches(name, part) for part in self._parts)

    def names_hidden(self, name: str) -> bool:
        """Whether the pattern asks for a hidden name, by a part that begins with a point too."""
        return any(part.startswith(".") and fnmatch.fnmatch(name, part) for part in self._parts)

    def _with_skips(self, state: int) -> States:
        """The state, and those that follow where a `**` stands for no folder at all."""
        last = state
        while last < self._end and self._parts[last] == "**":
            last += 1
        return frozenset(range(state, last + 1))


def _matches(name: str, part: str) -> bool:
    return _regex_of(part).match(name) is not None


@lru_cache(maxsize=256)
def _regex_of(part: str) -> re.Pattern[str]:
    """What one part matches. Brackets are a set of characters, and also themselves, as in `[id]`."""
    spellings = dict.fromkeys((part, part.replace("[", "[[]")))
    return re.compile("|".join(map(fnmatch.translate, spellings)), _FLAGS)
