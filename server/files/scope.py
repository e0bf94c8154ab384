"""What all the parts of one walk share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .. import limits
from .exclusions import Exclusions
from .omissions import Omissions
from .roots import Roots

_MAX_ENTRIES = 5 * limits.ITEMS


@dataclass
class Scope:
    roots: Roots
    is_binary: Callable[[str], bool]
    """Whether a file's name alone shows that it holds no text. The readers know that."""
    exclusions: Exclusions | None = None
    checkpoint: Callable[[], None] = lambda: None
    omissions: Omissions = field(default_factory=Omissions)
    entries_left: int = field(default_factory=lambda: _MAX_ENTRIES)
    """How many more entries of folders may be listed."""
