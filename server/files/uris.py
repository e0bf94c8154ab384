"""File URIs, as hosts spell them."""

import os
import re
from urllib.parse import unquote, urlsplit

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_DRIVE = re.compile("[A-Za-z]:")


def path_of_uri(uri: str, *, windows: bool = os.name == "nt") -> str | None:
    """The path that a file URI or a bare absolute path means here. None for anything else."""
    if not uri.lower().startswith("file:"):
        is_absolute = _WINDOWS_PATH.match(uri) if windows else uri.startswith("/")
        return uri if is_absolute else None
    # Some hosts leave these two signs as they stand in a name.
    parts = urlsplit(uri.replace("#", "%23").replace("?", "%3F"))
    path = unquote(parts.path, errors="surrogateescape")
    host = unquote(parts.netloc)
    if host.lower() == "localhost":
        host = ""
    if windows:
        return _windows_path(host, path)
    return None if host else path


def _windows_path(host: str, path: str) -> str:
    if _DRIVE.fullmatch(host):
        path = host + path
    elif host:
        path = f"//{host}{path}"
    elif _DRIVE.match(path, 1):
        path = path.removeprefix("/")
    return path.replace("/", "\\")
