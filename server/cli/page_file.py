"""`--html PATH`: the result page, where the user wants it."""

import os
from collections.abc import Iterable
from pathlib import Path

from ...errors import InputError
from ...workers import drafts

_ENDINGS = (".html", ".htm")
_MARK = b'<meta name="generator" content="local-semantics"'
_HEAD_BYTES = 2000


def checked_page_path(named: str) -> Path:
    """The path, once it is sure that a page may be written there. This is known before the job takes its time."""
    path = Path(os.path.abspath(os.path.expanduser(named)))
    if path.suffix.lower() not in _ENDINGS or path.is_dir():
        raise InputError(f"--html takes the file to write, such as --html page.html, and not {named}.")
    if not path.parent.is_dir():
        raise InputError(f"--html: there is no folder {path.parent}. Make it, or give another path.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"--html: the folder {path.parent} cannot be written to. Give another path.")
    if path.exists() and not _is_a_result_page(path):
        raise InputError(f"--html: {named} exists, and is no result page. Remove it, or give another path.")
    return path


def write_page(path: Path, pieces: Iterable[str]) -> None:
    """Write it whole or not at all, for its owner only."""
    try:
        with drafts.draft_in(path.parent) as draft:
            draft.write_bytes("".join(pieces).encode())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"--html: {path} cannot be written ({error.strerror}). Give another path.") from None


def _is_a_result_page(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return not head or _MARK in head
