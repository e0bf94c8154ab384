"""Takes the server's paths out of what a remote client sees. They mean nothing to it, and are not its business."""

import os
import re
from typing import Any

# It begins with /, C:\ or \\, and goes on past a space if the next word has a separator too.
_PATH = re.compile(r"""(?<![\w:/.])(?:/|[A-Za-z]:\\|\\\\)[^\s'"(),]+(?: [^\s'"(),/\\]*[/\\][^\s'"(),]*)*""")
_LOCAL_FIELDS = ("log", "sends_text_to")


def shown_name(model: str) -> str:
    """A model's name on the hub, or the last part of its folder."""
    return os.path.basename(model) if os.path.isabs(model) else model


def without_paths(message: str) -> str:
    return _PATH.sub("…", message)


def remote_status(status: dict[str, Any]) -> dict[str, Any]:
    """The status, or a part of it, as a remote client may see it."""
    shown: dict[str, Any] = {}
    for name, value in status.items():
        if name == "model":
            shown[name] = shown_name(value)
        elif name not in _LOCAL_FIELDS:
            shown[name] = _remote_value(value)
    return shown


def _remote_value(value: Any) -> Any:
    if isinstance(value, dict):
        return remote_status(value)
    if isinstance(value, list):
        return [_remote_value(element) for element in value]
    if isinstance(value, str):
        return without_paths(value)
    return value
