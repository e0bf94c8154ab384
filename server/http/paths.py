"""The server's own paths mean nothing to a remote client, and are none of its business."""

import os
import re
from typing import Any

_PATH = re.compile(r"""(?<![\w:/.])(?:/|[A-Za-z]:\\|\\\\)[^\s'"(),]+(?: [^\s'"(),/\\]*[/\\][^\s'"(),]*)*""")
_LOCAL_FIELDS = ("log", "sends_text_to")


def shown_name(model: str) -> str:
    return os.path.basename(model) if os.path.isabs(model) else model


def without_paths(message: str) -> str:
    return _PATH.sub("…", message)


def remote_status(status: dict[str, Any]) -> dict[str, Any]:
    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: cleaned(own) for name, own in value.items() if name not in _LOCAL_FIELDS}
        return without_paths(value) if isinstance(value, str) else value

    return cleaned(status | {"model": shown_name(status["model"])})
