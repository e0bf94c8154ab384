"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ENDING = ".draft"


@contextmanager
def atomic_file(folder: Path) -> Iterator[Path]:
    """An owner-only file, to be written and then moved into place. If it was not moved, it is removed."""
    import tempfile

    descriptor, unfinished = tempfile.mkstemp(dir=folder, suffix=ENDING)
    os.close(descriptor)
    try:
        yield Path(unfinished)
    finally:
        Path(unfinished).unlink(missing_ok=True)
