"""Every expected failure. Each message names the cause and says what to do."""

import errno

OUT_OF_DESCRIPTORS = "Call again in a moment. If it keeps happening, raise the limit on open files (`ulimit -n`)."


class SemanticsError(Exception):
    """A failure whose message is meant for the caller."""


class InputError(SemanticsError):
    """The call's arguments or files cannot be used."""


class ModelError(SemanticsError):
    """The model cannot be fetched, read or started."""


class BadTextError(SemanticsError):
    """One text fails in the encoder every time. `position` counts in the list that was sent."""

    def __init__(self, position: int, cause: str) -> None:
        super().__init__(cause)
        self.position = position


def how_to_add(extra: str) -> str:
    """The advice for a missing extra. The bare name would send the installer to a registry, where we are not."""
    spec = f'"mcp-local-semantics[{extra}] @ git+URL"'
    return f"install the package again as {spec}, with the same tool (uv, pipx or pip) and URL as before"


def is_out_of_descriptors(error: object) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE)


def first_cause(error: BaseException) -> BaseException:
    """The error itself, or the first one in a group."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def first_line(error: BaseException) -> str:
    """A foreign exception in a form short enough for an answer."""
    lines = str(error).strip().splitlines()
    return f"{type(error).__name__}: {lines[0][:200]}" if lines else type(error).__name__
