"""Find a model's files, and have them fetched if they are missing or damaged."""

from pathlib import Path
from typing import NamedTuple

from .catalogue import PINNED
from .folder import DamagedModelError, digest
from .snapshots import latest_snapshots, pinned_snapshots


class Located(NamedTuple):
    """A sound copy of a model on this computer."""

    folder: Path
    digest: str


def locate(name: str, *, fetch: bool, cache_dir: str = "") -> Located | None:
    """The model with this hub name or in this folder. None if that needs a download and `fetch` is off."""
    if Path(name).is_dir():
        folder = Path(name)
        return Located(folder, digest(folder, cache_dir=cache_dir))
    pinned = PINNED.get(name)
    snapshots = pinned_snapshots(pinned) if pinned else latest_snapshots(name)
    for folder in snapshots:
        try:
            return Located(folder, digest(folder, pinned, cache_dir))
        except DamagedModelError:
            continue
    if not fetch:
        return None
    return _fetched(name)


def _fetched(name: str) -> Located:
    """Fetch what is missing. A damaged file is fetched again, once."""
    # Imported here, since the hub's client is slow to load.
    from .hub import fetch_model

    folder = fetch_model(name)
    replaced: set[Path] = set()
    while True:
        try:
            return Located(folder, digest(folder, PINNED.get(name)))
        except DamagedModelError as damage:
            if damage.path in replaced:
                raise
            replaced.add(damage.path)
            damaged_file = damage.path.relative_to(folder).as_posix()
            folder = fetch_model(name, damaged_file)
