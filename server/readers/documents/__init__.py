"""Documents that no reader opens. Unlike other binary files, each is named, with what to do."""

from contextlib import suppress

from .. import text
from ..content import BinaryError, Content, Source, UnreadableError
from ..formats import SAVE_AS


def read(source: Source) -> Content:
    # Some of these endings are also given to plain text.
    with suppress(BinaryError):
        return text.read(source._replace(ending=""))
    raise UnreadableError(f"is in a format that is not supported; save it as {SAVE_AS[source.ending]}")
