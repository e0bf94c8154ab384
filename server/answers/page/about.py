"""What a page says of its own origin."""

from collections.abc import Sequence
from datetime import date

from ...files.file import File
from .data import About, Source

_LISTED_SOURCES = 200


def about_of(files: Sequence[File], model: str | None, notes: list[str], *, complete: bool) -> About:
    modified_of_path = {file.shown: file.modified for file in files}
    sources = [Source(path=path, modified=modified) for path, modified in modified_of_path.items()]
    return About(
        sources=sources[:_LISTED_SOURCES],
        source_count=len(sources),
        # With the time of day, the same call would name another file each time.
        date=date.today().isoformat(),
        model=model,
        notes=list(dict.fromkeys(notes)),
        complete=complete,
    )
