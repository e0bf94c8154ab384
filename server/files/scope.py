"""What all the parts of one walk share."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from .. import limits
from ..text.wording import counted, listed
from .patterns import Exclusions
from .roots import Roots

_MAX_ENTRIES = 5 * limits.ITEMS

EXCLUDED = "left out by !"
PLACEHOLDER = "only in the cloud"

_MAX_PROBLEMS = 5


class Skipped(NamedTuple):
    """A file or a folder that a walk met and left out."""

    shown: str
    real: str
    reason: str


@dataclass
class Omissions:
    skipped: Counter[str] = field(default_factory=Counter[str])
    """How many files or folders were skipped, by reason."""
    placeholders: list[str] = field(default_factory=list[str])
    """The shown paths of what a cloud drive has not fetched."""
    problems: list[str] = field(default_factory=list[str])
    """Whole sentences, mostly about an entry of `paths` that gave nothing."""

    entries: list[Skipped] = field(default_factory=list[Skipped])

    def skip(self, shown: str, reason: str, real: str = "") -> None:
        if real:
            self.entries.append(Skipped(shown, real, reason))
        if reason == PLACEHOLDER:
            self.placeholders.append(shown)
        else:
            self.skipped[reason] += 1

    def notes(self, also_skipped: Counter[str]) -> list[str]:
        problems = list(dict.fromkeys(self.problems))
        notes = problems[:_MAX_PROBLEMS]
        if len(problems) > _MAX_PROBLEMS:
            notes.append(f"{counted(len(problems) - _MAX_PROBLEMS, 'more path')} gave nothing.")
        if self.placeholders:
            names = listed(sorted(set(self.placeholders)))
            notes.append(f"Skipped, since a cloud drive has not downloaded them: {names}. Name a file to fetch it.")
        skipped = self.skipped + also_skipped
        if skipped:
            reasons = [f"{count:,} {reason}" for reason, count in sorted(skipped.items())]
            notes.append(f"Skipped files or folders: {', '.join(reasons)}.")
        return notes


@dataclass
class Scope:
    roots: Roots
    is_binary: Callable[[str], bool]
    """Whether a file's name alone shows that it holds no text. The readers know that."""
    exclusions: Exclusions | None = None
    check_cancelled: Callable[[], None] = lambda: None
    omissions: Omissions = field(default_factory=Omissions)
    entries_left: int = field(default_factory=lambda: _MAX_ENTRIES)
    """How many more entries of folders may be listed."""
