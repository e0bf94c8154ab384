"""What a caller with a deadline is told of a job that is too large for one call."""

from ..files.roots import Roots
from ..tools.arguments import Arguments
from ..tools.command import command_for

_MOST_CHARS = 3000


def advice_for(tool: str, arguments: Arguments, roots: Roots) -> str:
    """How to do the job all the same."""
    command = command_for(tool, arguments, roots)
    if len(command) > _MOST_CHARS or arguments.inline:
        return "Narrow it with `where`, or give the same arguments to the `local-semantics` command in a shell."
    return f"Narrow it with `where`, or do the whole job in a shell, with no limit:\n{command}"
