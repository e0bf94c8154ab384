"""How far this process's downloads are. Any thread may ask."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_MEGABYTE = 1_000_000


@dataclass
class Progress:
    """The state of one model's download."""

    name: str
    total_bytes: int
    """Grows with each file, unless the model is pinned."""
    done_bytes: int = 0

    def __str__(self) -> str:
        done = self.done_bytes // _MEGABYTE
        total = self.total_bytes // _MEGABYTE
        return f"{done} of {total} MB"

    def reach(self, done_bytes: int, total_bytes: int) -> None:
        """Move on. It never goes back, though a file may be started again."""
        self.total_bytes = max(self.total_bytes, total_bytes, done_bytes)
        self.done_bytes = max(self.done_bytes, done_bytes)


_under_way: dict[str, Progress] = {}


def progress_of(name: str) -> Progress | None:
    """The download of this model, if one is under way."""
    return _under_way.get(name)


def downloads() -> list[Progress]:
    """All downloads that are under way."""
    return list(_under_way.values())


@contextmanager
def reported(name: str, megabytes: int) -> Iterator[Progress]:
    """Show a download for as long as it runs."""
    progress = Progress(name, megabytes * _MEGABYTE)
    _under_way[name] = progress
    try:
        yield progress
    finally:
        _under_way.pop(name, None)
